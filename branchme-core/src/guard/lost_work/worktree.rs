//! Judges the removal of a linked worktree, by what `remove_worktree` would ask consent for.

use branchme_worktree::Loss;
use serde_json::json;

use super::listed;
use crate::guard::denial::{Denial, Judged};
use crate::guard::git_call::GitCall;
use crate::guard::owner::{Owner, Owners};
use crate::guard::paths::UNKNOWN;
use crate::repo::{Config, Worktree};
use crate::text::quoted;
use crate::{Repo, Result};

/// Judges `git worktree remove NAME`.
pub(super) fn remove_by_git(
    owners: &Owners,
    owner: &Owner,
    git: &GitCall<'_>,
    name: &str,
) -> Judged {
    // Git refuses to remove a worktree with changes, but it goes by what `git status` displays.
    let shown = owner.repo.config().get("status.showuntrackedfiles");
    let takes_changes =
        git.options.has("-f --force") || shown.and_then(Config::parse_bool) == Some(false);
    let mut named = git.worktrees_named(owner, name).into_iter().filter(|it| !it.is_main);
    let verdict = named.try_for_each(|worktree| remove(owners, owner, worktree, takes_changes));
    verdict.map_err(|denial| if name.contains(UNKNOWN) { denial.of_unknown_path() } else { denial })
}

/// Judges the removal of `worktree`, which belongs to the repository of `owner`.
pub(super) fn remove(
    owners: &Owners,
    owner: &Owner,
    worktree: Worktree,
    takes_changes: bool,
) -> Judged {
    let root = worktree.path.clone();
    let assess = |mut worktree: Worktree| -> Result<_> {
        // Neither a lock nor the caller's being inside is work that could be lost.
        worktree.lock = None;
        let outside = Repo::open_git_dir(owner.repo.common_dir(), owners.environment())?;
        Loss::assess(&outside, &worktree)?.irreplaceable(&outside)
    };
    let (changed, ignored) = assess(worktree).map_err(|refusal| {
        Denial(format!(
            "Removing {} could lose work: {}. {}",
            quoted(&root),
            refusal.message(),
            refusal.hint()
        ))
    })?;
    let call = json!({ "worktreePath": root, "discardChanges": !changed.is_empty(), "deleteIgnored": !ignored.is_empty() });
    let lost = if takes_changes { [changed, ignored].concat() } else { ignored };
    if lost.is_empty() {
        return Ok(());
    }
    let lost = listed(&lost);
    if !owners.is_own(owner) {
        return Err(Denial(format!(
            "This would lose {lost} in {}. Commit them or move them out first, or ask the user.",
            quoted(&root)
        )));
    }
    let from = if owners.start().starts_with(&root) { " from another worktree" } else { "" };
    Err(Denial(format!(
        "This would lose {lost}. If they may go, call remove_worktree {call}{from}, which saves them for undo."
    )))
}
