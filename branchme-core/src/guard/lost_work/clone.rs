//! Judges the deletion of a repository's main worktree, and of its Git directory.

use super::listed;
use crate::guard::denial::{Denial, Judged};
use crate::guard::owner::{Owner, Owners};
use crate::text::quoted;

/// Judges the loss of the repository's commits and stashes.
pub(super) fn remove_history(owners: &Owners, owner: &Owner) -> Judged {
    let (repo, place) = (&owner.repo, quoted(owner.repo.location()));
    if repo.find_ref("refs/stash").is_ok_and(|stash| stash.is_some()) {
        return Err(Denial(format!(
            "{place} holds stashed work. Apply it there, then commit and push it, or ask the user."
        )));
    }
    let unpushed = repo.git(["rev-list", "--max-count=1", "--all", "--not", "--remotes", "--"]);
    if unpushed.read().unwrap_or_default().is_empty() {
        return Ok(());
    }
    let push = if owners.is_own(owner) { "Call push_branch {}" } else { "Run git push there" };
    Err(Denial(format!("{place} holds commits that no remote has. {push} first, or ask the user.")))
}

/// Judges the loss of the files of a clone or a submodule.
pub(super) fn remove_files(owners: &Owners, owner: &Owner) -> Judged {
    let (repo, place) = (&owner.repo, quoted(owner.repo.location()));
    let status = repo.full_status().unwrap_or_default();
    let changed = Vec::from_iter(status.entries.iter().map(|entry| entry.path.clone()));
    if !changed.is_empty() {
        let save = if owners.is_own(owner) {
            "Call commit_changes and push_branch"
        } else {
            "Run git commit and git push"
        };
        return Err(Denial(format!(
            "This would lose {} in {place}. {save} there, or ask the user.",
            listed(&changed)
        )));
    }
    let precious = repo.sort_ignored([(repo, &*status)]).unwrap_or_default().precious;
    if precious.is_empty() {
        return Ok(());
    }
    Err(Denial(format!(
        "This would lose the ignored {} in {place}, which Git doesn't have. Move out what is worth keeping and delete by name what you made, or ask the user.",
        listed(&Vec::from_iter(precious))
    )))
}
