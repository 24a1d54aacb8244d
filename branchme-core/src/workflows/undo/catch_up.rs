//! A branch that an operation only brought up to date with its remote, on its way to other work.
//!
//! Others go on from there at once. Taking it back is a nicety, which must not keep anyone from
//! the worktree or branch that the same operation removed.

use branchme_git::journal::{Change, Entry};

use crate::{BranchName, Repo, Result};

/// The branches that `entry` only caught up, and the entry without them and their checkouts.
/// `None` if it caught none up, or did nothing else.
pub(super) fn without_catch_ups(
    repo: &Repo,
    entry: &Entry,
) -> Result<Option<(Vec<BranchName>, Entry)>> {
    let removes = |change: &Change| match change {
        Change::Ref { span, .. } => span.after.is_none() && !change.is_fetch(),
        Change::Worktree { span, .. } => span.after.is_none(),
        _ => false,
    };
    let mut branches = Vec::new();
    for change in entry.changes.iter().filter(|_| entry.changes.iter().any(removes)) {
        branches.extend(caught_up(repo, change)?);
    }
    // A checkout that was left on the target counts too, though the target had nothing to fetch.
    let ends_on_it = |change: &&Change| match change {
        Change::Head { span, .. } => span.after.head.branch.as_ref().is_some_and(|branch| {
            branches.contains(branch) || !moves(entry, branch) && entry.changes.iter().any(removes)
        }),
        _ => false,
    };
    let checkouts = Vec::from_iter(entry.changes.iter().filter(ends_on_it));
    let mut rest = entry.clone();
    rest.changes.retain(|change| match change {
        Change::Ref { .. } => !change.branches().iter().any(|branch| branches.contains(branch)),
        _ => !checkouts.iter().any(|head| head.worktree() == change.worktree()),
    });
    for head in checkouts {
        if let Change::Head { span, .. } = head {
            branches.extend(span.after.head.branch.clone());
        }
    }
    branches.dedup();
    Ok((!branches.is_empty()).then_some((branches, rest)))
}

fn moves(entry: &Entry, branch: &BranchName) -> bool {
    let is_its_ref =
        |change: &Change| matches!(change, Change::Ref { name, .. } if *name == branch.full_ref());
    entry.changes.iter().any(is_its_ref)
}

/// The branch that `change` fast-forwarded to a commit which a remote's copy of it has.
fn caught_up(repo: &Repo, change: &Change) -> Result<Option<BranchName>> {
    let Change::Ref { name, span } = change else { return Ok(None) };
    let (Some(branch), Some(from), Some(to)) =
        (BranchName::from_ref(name), span.before, span.after)
    else {
        return Ok(None);
    };
    if !repo.has_commit(from)? || !repo.has_commit(to)? || !repo.is_ancestor(from, to)? {
        return Ok(None);
    }
    for remote in repo.remotes() {
        if let Some(copy) = repo.find_ref(&format!("refs/remotes/{remote}/{branch}"))?
            && repo.is_ancestor(to, copy.target)?
        {
            return Ok(Some(branch));
        }
    }
    Ok(None)
}
