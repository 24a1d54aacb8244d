//! Judges the Git commands that overwrite tracked files or the index.

use branchme_git::repo::{git_in, records};
use serde_json::json;

use super::{listed, pathspecs, submodules};
use crate::RepoPath;
use crate::guard::denial::{Denial, Judged};
use crate::guard::git_call::GitCall;
use crate::guard::owner::{EarlierCommands, Owner, Owners};
use crate::text::quoted;

/// Which changes a command would overwrite.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overwrites {
    Files,
    Index,
    Both,
}

/// Judges a command that overwrites `paths`, or every path if there are none.
pub(super) fn judge(
    owners: &Owners,
    owner: &Owner,
    git: &GitCall<'_>,
    paths: &[&str],
    overwrites: Overwrites,
) -> Judged {
    uncommitted(owners, owner, git, paths, overwrites)?;
    if overwrites != Overwrites::Index && git.recurses(owner) {
        submodules::overwrite(owners, owner, git, paths, true)?;
    }
    Ok(())
}

fn uncommitted(
    owners: &Owners,
    owner: &Owner,
    git: &GitCall<'_>,
    paths: &[&str],
    overwrites: Overwrites,
) -> Judged {
    let repo = &owner.repo;
    let EarlierCommands { has_added, has_unstaged, has_stashed_edits, .. } =
        *owner.earlier.borrow();
    if has_stashed_edits {
        return Ok(());
    }
    let folder = if git.folder.starts_with(repo.location()) {
        &git.folder
    } else {
        repo.location().as_std_path()
    };
    let words = [
        "status",
        "--porcelain=v1",
        "-z",
        "--no-renames",
        if has_added && overwrites == Overwrites::Both {
            "--untracked-files=all"
        } else {
            "--untracked-files=no"
        },
        "--ignore-submodules=all",
        "--",
    ];
    let printed =
        git_in(folder, repo.environment(), words).args(pathspecs(paths)).read().unwrap_or_default();
    let is_lost = |index: u8, file: u8| match overwrites {
        // Checking out one side of a named path resolves its conflict, which loses no work.
        _ if index == b'U' || file == b'U' || (index == file && b"AD".contains(&index)) => {
            paths.is_empty()
        }
        Overwrites::Files => !b" D".contains(&file) || (has_unstaged && index == b'M'),
        Overwrites::Index => !b" D".contains(&index) && file != b' ',
        Overwrites::Both => !b" D".contains(&index) || !b" D".contains(&file),
    };
    let lost = records(&printed, 0).filter_map(|record| match record {
        [index, file, b' ', path @ ..] if is_lost(*index, *file) => Some(RepoPath::from_git(path)),
        _ => None,
    });
    let lost: Vec<_> = lost.collect();
    if lost.is_empty() {
        return Ok(());
    }
    if !owners.is_own(owner) {
        return Err(stash_first(owner, &lost));
    }
    let tool = if overwrites == Overwrites::Index { "unstage_changes" } else { "restore_paths" };
    let call =
        json!({ "paths": Vec::from_iter(lost.iter().take(25)), "worktreePath": repo.location() });
    Err(Denial(format!(
        "This would lose uncommitted changes to {}. To keep them, call commit_changes. If they may go, call git_status {call} and then {tool}, which saves them for undo.",
        listed(&lost)
    )))
}

/// The denial for edits in a submodule or another repository, where the tools don't act.
pub(super) fn stash_first(owner: &Owner, lost: &[RepoPath]) -> Denial {
    let root = quoted(owner.repo.location());
    Denial(format!(
        "This would lose uncommitted changes to {} in {root}. To keep them, run git -C {root} stash first.",
        listed(lost)
    ))
}
