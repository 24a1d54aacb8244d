//! The worktrees that a sync takes, in their order, and those that it leaves alone.

use std::collections::BTreeSet;

use super::{Skip, SkipReason, SyncBranches, SyncedBranch};
use crate::fleet::activity;
use crate::repo::{Head, Lineage, RunningProcess, Worktree};
use crate::{BranchName, Code, Error, Repo, Result, text};

const LEFT_TO_GRAPHITE: &str = "it is part of a stack, which Graphite keeps here";

pub(super) fn of_checkout(request: &SyncBranches, repo: &Repo) -> Result<SyncedBranch> {
    repo.require_idle()?;
    let worktree = repo.worktree_at(repo.root()?)?;
    let branch = worktree.head.require_branch()?;
    worktree.head.require_commit()?;
    if request.base.is_none() && graphite_stacks(&repo.lineage()?)?.contains(branch) {
        return Err(Error::new(Code::UnsuitableStack, format_args!("{branch} was not synced: {LEFT_TO_GRAPHITE}"))
            .with_hint(r#"Call graphite {"operation": "restack"}, or update_from_base to merge one branch anyway."#)
            .with_fact("branch", branch));
    }
    Ok(SyncedBranch::new(worktree, None))
}

pub(super) fn of_all(repo: &Repo) -> Result<Vec<SyncedBranch>> {
    let mut worktrees = repo.worktrees()?;
    worktrees.retain(|worktree| !worktree.is_bare);
    // Processes are listed first, so that our own Git processes are not among them.
    let processes = activity::processes_in(&worktrees).unwrap_or_default();
    let unfinished = repo.within_each(&worktrees, |it| &it.path, |there, _| unfinished_work(there));
    let lineage = repo.lineage()?;
    let stacks = graphite_stacks(&lineage)?;

    let mut queue = Vec::new();
    for (position, (worktree, unfinished)) in worktrees.into_iter().zip(unfinished).enumerate() {
        let others = processes.get(position).filter(|_| worktree.git_dir != repo.git_dir());
        let skip = match unfinished {
            Ok(Some(what)) => Some(Skip::new(SkipReason::Dirty, what)),
            Ok(None) => obstacle(&worktree, others.and_then(|it| it.first()), &stacks),
            Err(error) => Some(Skip::after(&error)),
        };
        let depth = lineage.ancestors(&worktree.head).map_or(0, |ancestors| ancestors.len());
        queue.push((depth, SyncedBranch::new(worktree, skip)));
    }
    queue.sort_by_key(|(depth, _)| *depth);
    Ok(queue.into_iter().map(|(_, branch)| branch).collect())
}

fn unfinished_work(there: &Repo) -> Result<Option<String>> {
    if let Some(paused) = there.paused()?.first() {
        return Ok(Some(format!("a {paused} is in progress")));
    }
    let count = there.status()?.entries.len();
    Ok((count > 0).then(|| format!("it has {}", text::count(count, "uncommitted change"))))
}

fn obstacle(
    worktree: &Worktree,
    process: Option<&RunningProcess>,
    stacks: &BTreeSet<BranchName>,
) -> Option<Skip> {
    let (reason, why) = match (&worktree.head, process) {
        (Head { branch: None, .. }, _) => (SkipReason::NoBranch, "it is on no branch".to_owned()),
        (Head { commit: None, .. }, _) => (SkipReason::NoBranch, "it has no commit yet".to_owned()),
        (_, Some(it)) => {
            (SkipReason::InUse, format!("{} (process {}) works in it", it.name, it.pid))
        }
        (Head { branch: Some(branch), .. }, _) if stacks.contains(branch) => {
            (SkipReason::Graphite, LEFT_TO_GRAPHITE.to_owned())
        }
        _ => return None,
    };
    Some(Skip::new(reason, why))
}

/// The branches that sit on another task's branch or carry one, if Graphite is set up here. It
/// records their parents' commits itself, and would lose track of ours.
fn graphite_stacks(lineage: &Lineage<'_>) -> Result<BTreeSet<BranchName>> {
    let (repo, mut stacked) = (lineage.repo(), BTreeSet::new());
    if !repo.graphite_config().exists() {
        return Ok(stacked);
    }
    for found in repo.refs("refs/heads/")? {
        let Some(branch) = BranchName::from_ref(&found.name) else { continue };
        let parent = lineage.ancestors(&Head::on(&branch, found.target))?.into_iter().next();
        if let Some(parent) = parent.filter(|it| lineage.long_lived_by_name(&it.branch).is_none()) {
            stacked.extend([parent.local_name().clone(), branch]);
        }
    }
    Ok(stacked)
}
