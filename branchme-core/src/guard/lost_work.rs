//! Rule set 2: a command that destroys is denied if it would lose something now.

use std::path::{Path, PathBuf};

use branchme_git::repo::{git_in, records};
use serde_json::json;

use super::git::GitCall;
use super::owner::{Owner, Owners, resolve};
use super::words::UNKNOWN;
use super::{Denial, Verdict};
use crate::text::{self, quoted};
use crate::{BranchName, Repo, RepoPath, Revision};

/// Which changes a command would overwrite.
#[derive(Clone, Copy, PartialEq)]
enum Overwrites {
    Files,
    Index,
    Both,
}

pub(super) fn git(owners: &Owners, owner: &Owner, git: &GitCall<'_>) -> Verdict {
    let (repo, o) = (&owner.repo, &git.options);
    match git.subcommand {
        "reset" if o.has("--hard") => {
            edits(repo, git, &[], Overwrites::Both)?;
            owner.branch().filter(|_| !o.first().is_empty()).map_or(Ok(()), |branch| commits(repo, branch.as_str(), Some(o.first())))
        }
        "checkout" | "switch" if git.switches_to(owner).is_some() || o.operands.is_empty() => {
            if o.has("-f --force --discard-changes") {
                edits(repo, git, &[], Overwrites::Both)?;
            }
            let start = o.operands.first().copied().unwrap_or("HEAD");
            o.values("-B -C --force-create").iter().try_for_each(|branch| commits(repo, branch, Some(start)))
        }
        "checkout" => {
            let is_revision = || o.first().parse::<Revision>().is_ok_and(|first| first.resolve(repo).is_ok());
            let revisions = o.separator.unwrap_or_else(|| is_revision().into());
            if o.after(revisions).is_empty() && !o.has("-f --force") {
                return Ok(());
            }
            edits(repo, git, o.after(revisions), if revisions > 0 { Overwrites::Both } else { Overwrites::Files })
        }
        "restore" => match (o.has("-S --staged"), o.has("-W --worktree")) {
            (true, true) => edits(repo, git, o.after(0), Overwrites::Both),
            (true, false) => edits(repo, git, o.after(0), Overwrites::Index),
            _ => edits(repo, git, o.after(0), Overwrites::Files),
        },
        "checkout-index" if o.has("-f --force") && !o.has("--prefix") => edits(repo, git, o.after(0), Overwrites::Files),
        "read-tree" if o.has("--reset") && o.has("-u") => edits(repo, git, &[], Overwrites::Both),
        "rm" if o.has("-f --force") && !o.has("-n --dry-run") => {
            edits(repo, git, o.after(0), if o.has("--cached") { Overwrites::Index } else { Overwrites::Both })
        }
        "clean" if !o.has("-n --dry-run") => clean(repo, git),
        "stash" if matches!(o.first(), "drop" | "clear") && repo.find_ref("refs/stash").is_ok_and(|stash| stash.is_some()) => Err(Denial(
            "The stash holds work, and all worktrees share it. Leave it, or ask the user; git_show {\"ref\": \"stash\", \"parent\": 1} shows what is in it.".to_owned(),
        )),
        "branch" if o.has("-r --remotes") => Ok(()),
        "branch" if o.has("-D") || (o.has("-d --delete") && o.has("-f --force")) => o.operands.iter().try_for_each(|branch| commits(repo, branch, None)),
        "branch" if o.has("-M -C") || (o.has("-m -c --move --copy") && o.has("-f --force")) => match o.operands[..] {
            [from, to] => commits(repo, to, Some(from)),
            _ => commits(repo, o.first(), Some("HEAD")),
        },
        "branch" if o.has("-f --force") => commits(repo, o.first(), Some(o.after(1).first().unwrap_or(&"HEAD"))),
        "update-ref" if let Some(branch) = o.first().strip_prefix("refs/heads/") => commits(repo, branch, o.after(1).first().copied().filter(|_| !o.has("-d"))),
        "worktree" if o.first() == "remove" && o.has("-f --force") => {
            o.after(1).iter().try_for_each(|name| worktree(owners, &worktree_named(owner, git, name)))
        }
        _ => Ok(()),
    }
}

/// `rm -r` of a whole worktree, or of a Git directory.
pub(super) fn remove(owners: &Owners, path: &Path) -> Verdict {
    let is_git_dir = path.ends_with(".git") && path.is_dir();
    if !is_git_dir && (path.is_symlink() || !path.join(".git").is_file()) {
        return Ok(());
    }
    let Some(owner) = owners.of(path).filter(|owner| owner.guards_work) else { return Ok(()) };
    let unpushed = || {
        owner
            .repo
            .git(["rev-list", "--max-count=1", "--all", "--not", "--remotes", "--"])
            .read()
            .unwrap_or_default()
    };
    match is_git_dir {
        true if unpushed().is_empty() => Ok(()),
        true => Err(Denial(format!(
            "{} holds commits that no remote has. Call push_branch {{}} first, or ask the user.",
            quoted(path.display())
        ))),
        false => worktree(owners, path),
    }
}

/// Git also takes the last parts of a worktree's path for its name.
pub(super) fn worktree_named(owner: &Owner, git: &GitCall<'_>, name: &str) -> PathBuf {
    let by_suffix = owner
        .repo
        .worktrees()
        .unwrap_or_default()
        .into_iter()
        .find(|worktree| worktree.path.ends_with(name));
    by_suffix
        .map_or_else(|| resolve(&git.folder, name.as_ref(), true), |worktree| worktree.path.into())
}

fn listed(paths: &[RepoPath]) -> String {
    text::enumerate(paths.iter().take(5).map(quoted), paths.len())
}

fn worktree(owners: &Owners, root: &Path) -> Verdict {
    let Some(owner) = owners.of(root).filter(|owner| owner.repo.location() == root) else {
        return Ok(());
    };
    let status = owner.repo.full_status().unwrap_or_default();
    // An ignored folder is build output; an ignored file may be someone's `.env`.
    let ignored = status.ignored.iter().filter(|path| !path.as_bytes().ends_with(b"/"));
    let lost: Vec<_> =
        status.entries.iter().map(|entry| &entry.path).chain(ignored).cloned().collect();
    if lost.is_empty() {
        return Ok(());
    }
    let call = json!({ "worktreePath": owner.repo.location(), "discardChanges": !status.entries.is_empty(), "deleteIgnored": !status.ignored.is_empty() });
    Err(Denial(format!(
        "This would lose {}. If they may go, call remove_worktree {call}, which saves them for undo.",
        listed(&lost)
    )))
}

/// Git is asked with the command's own pathspecs. One that can't be known stands for everything.
fn pathspecs<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    if paths.iter().any(|path| path.contains(UNKNOWN)) { Vec::new() } else { paths.to_vec() }
}

fn edits(repo: &Repo, git: &GitCall<'_>, paths: &[&str], overwrites: Overwrites) -> Verdict {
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
        "--untracked-files=no",
        "--ignore-submodules=all",
        "--",
    ];
    let printed =
        git_in(folder, repo.environment(), words).args(pathspecs(paths)).read().unwrap_or_default();
    let is_lost = |index: u8, file: u8| match overwrites {
        // Taking a side is how a conflict is resolved.
        _ if index == b'U' || file == b'U' || (index == file && b"AD".contains(&index)) => {
            paths.is_empty()
        }
        Overwrites::Files => !b" D".contains(&file),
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
    let tool = if overwrites == Overwrites::Index { "unstage_changes" } else { "restore_paths" };
    let call =
        json!({ "paths": Vec::from_iter(lost.iter().take(25)), "worktreePath": repo.location() });
    Err(Denial(format!(
        "This would lose uncommitted changes to {}. To keep them, call commit_changes. If they may go, call git_status {call} and then {tool}, which saves them for undo.",
        listed(&lost)
    )))
}

fn clean(repo: &Repo, git: &GitCall<'_>) -> Verdict {
    let o = &git.options;
    let flags = ["-d", "-x", "-X"].into_iter().filter(|flag| o.has(flag));
    // Forced twice, it deletes nested repositories too.
    let flags = flags.chain(std::iter::repeat_n("-f", o.count("-f --force")));
    let spared = o.values("-e --exclude").into_iter().map(|pattern| format!("--exclude={pattern}"));
    let rehearsal =
        git_in(&git.folder, repo.environment(), ["clean", "--dry-run"]).args(flags).args(spared);
    let printed = rehearsal.arg("--").args(pathspecs(o.after(0))).read().unwrap_or_default();
    let lost: Vec<_> = records(&printed, b'\n')
        .filter_map(|line| line.strip_prefix(b"Would remove "))
        .map(RepoPath::from_git)
        .collect();
    if lost.is_empty() {
        return Ok(());
    }
    Err(Denial(format!(
        "This would delete {}, which Git doesn't have. Review them with git_status {{}}, and delete by name only those that you made.",
        listed(&lost)
    )))
}

/// A move of `branch` to the revision `to`, or its deletion.
fn commits(repo: &Repo, branch: &str, to: Option<&str>) -> Verdict {
    let found = branch
        .parse::<BranchName>()
        .ok()
        .and_then(|branch| Some((repo.find_branch(&branch).ok()??, branch)));
    let Some((head, branch)) = found else { return Ok(()) };
    let target = to.and_then(|to| to.parse::<Revision>().ok()?.resolve(repo).ok());
    let Ok(Some(commit)) = repo.only_on(&branch, head, target) else { return Ok(()) };
    let instead = match to {
        Some(_) => format!(
            "To take a commit's changes back, call revert_changes with commit {commit}; to replay the branch elsewhere, rebase_branch."
        ),
        None => {
            let call = json!({ "branchName": branch, "expectedHead": head, "targetBranch": repo.default_branch().ok().flatten(), "force": false });
            format!(
                "Call retire_branch {call}, which accepts a squashed branch and can be undone; only the user can decide on force."
            )
        }
    };
    Err(Denial(format!(
        "Commit {} is only on {}, and would be lost. {instead}",
        commit.short(),
        quoted(&branch)
    )))
}
