//! Judges the Git commands that overwrite or delete the files of submodules.

use super::{clone, edits, removal};
use crate::guard::denial::Judged;
use crate::guard::git_call::GitCall;
use crate::guard::owner::{Owner, Owners};

/// Judges `git submodule`.
pub(super) fn judge(owners: &Owners, owner: &Owner, git: &GitCall<'_>) -> Judged {
    let o = &git.options;
    match o.first() {
        "update" if o.has("-f --force") => {
            overwrite(owners, owner, git, o.after(1), o.has("--recursive"))
        }
        // The Git directories stay, and with them the commits and the stashes.
        "deinit" => owners
            .submodules(owner, &git.scope(o.after(1)), true)
            .iter()
            .try_for_each(|submodule| clone::remove_files(owners, submodule)),
        _ => Ok(()),
    }
}

/// Judges a forced checkout in the submodules at or below `paths`.
pub(super) fn overwrite(
    owners: &Owners,
    owner: &Owner,
    git: &GitCall<'_>,
    paths: &[&str],
    is_recursive: bool,
) -> Judged {
    for submodule in owners.submodules(owner, &git.scope(paths), is_recursive) {
        let status = submodule.repo.exact_status().unwrap_or_default();
        let edited = status
            .tracked_changes()
            .filter(|entry| !matches!((entry.index, entry.worktree), ('.', 'D') | ('D', '.')));
        let lost = Vec::from_iter(edited.map(|entry| entry.path.clone()));
        if !lost.is_empty() && !submodule.earlier.borrow().has_stashed_edits {
            return Err(edits::stash_first(&submodule, &lost));
        }
    }
    Ok(())
}

/// Judges the deletion of the submodules at or below `paths`.
pub(super) fn remove(owners: &Owners, owner: &Owner, git: &GitCall<'_>, paths: &[&str]) -> Judged {
    let submodules = owners.submodules(owner, &git.scope(paths), false);
    submodules
        .iter()
        .try_for_each(|submodule| removal::remove(owners, submodule.repo.location().as_ref()))
}
