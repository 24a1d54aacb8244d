//! Brings branches up to date with their own upstream and their base.

mod branch;
mod fetch;
mod outcome;
mod queue;

use branchme_git::{Lock, Plan, Transaction};

pub use outcome::{Skip, SkipReason, SyncStatus, SyncStep, Synced, SyncedBranch};

use crate::repo::Lineage;
use crate::{BranchName, Code, Effect, Error, Operation, RemoteName, Repo, Result, State, text};

/// Fetches, and brings into the checkout's branch what its own upstream and then its base have
/// gained. It never copies the base's commits. A long-lived or shared branch only gets its upstream.
///
/// If the base was rewritten or squashed, the branch is moved on without the old commits: by a
/// rebase if it is not published, and otherwise by a merge.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SyncBranches {
    /// Whether to do every worktree, parents before children. One that is dirty, in use or would
    /// conflict is skipped. One undo takes all of it back.
    pub all: bool,
    /// How new commits are brought in.
    pub strategy: SyncStrategy,
    /// A branch to bring in instead of the base. The branch's own name asks for its remote's copy.
    pub base: Option<BranchName>,
    /// The remote to take the base from, instead of its usual one.
    pub remote: Option<RemoteName>,
}

/// How a base is brought into a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncStrategy {
    /// By a merge, which is not made if it would conflict.
    #[default]
    Merge,
    /// By a merge, whose conflicts stay in the files to be resolved.
    MergeKeepingConflicts,
    /// By a rebase, which is aborted at a conflict.
    Rebase,
    /// By a rebase, which pauses at a conflict for it to be resolved.
    RebaseKeepingConflicts,
}

impl SyncStrategy {
    /// The strategy that the two options of a sync ask for.
    pub fn of(rebase: bool, keep_conflicts: bool) -> Self {
        match (rebase, keep_conflicts) {
            (true, true) => Self::RebaseKeepingConflicts,
            (true, false) => Self::Rebase,
            (false, true) => Self::MergeKeepingConflicts,
            (false, false) => Self::Merge,
        }
    }

    fn rebases(self) -> bool {
        matches!(self, Self::Rebase | Self::RebaseKeepingConflicts)
    }

    fn keeps_conflicts(self) -> bool {
        matches!(self, Self::MergeKeepingConflicts | Self::RebaseKeepingConflicts)
    }
}

impl SyncBranches {
    /// Syncs every worktree.
    pub fn all() -> Self {
        Self { all: true, ..Self::default() }
    }

    /// The branch that the caller has named, and the remote to take it from.
    fn named(&self, lineage: &Lineage<'_>) -> Result<Option<(Option<RemoteName>, BranchName)>> {
        let (repo, Some(name)) = (lineage.repo(), &self.base) else { return Ok(None) };
        Ok(Some(match (repo.split_remote(name), self.remote.clone()) {
            (Some((remote, branch)), None) if repo.find_branch(name)?.is_none() => {
                (Some(remote), branch)
            }
            (_, None) => (lineage.usual_remote(name)?, name.clone()),
            (_, remote) => (remote, name.clone()),
        }))
    }
}

impl Operation for SyncBranches {
    const NAME: &'static str = "sync_branches";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy, Effect::Fetch];
    type Work = Synced;
    type Outcome = Synced;

    /// Without `rebase` it merges wherever the policy would not let it rebase unasked.
    fn effects(&self) -> Vec<Effect> {
        let is_wanted = |it: &Effect| *it != Effect::Destroy || self.strategy.rebases();
        Self::EFFECTS.iter().copied().filter(is_wanted).collect()
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        if !self.all {
            return Ok(vec![Lock::worktree(repo)?]);
        }
        Ok(repo.worktrees()?.into_iter().map(|worktree| Lock::Worktree(worktree.path)).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Synced>> {
        if self.all && (self.base.is_some() || self.strategy.keeps_conflicts()) {
            return Err(Error::invalid(
                "a sync of all worktrees takes no base, and keeps no conflicts",
            )
            .with_hint("Sync that one worktree by itself."));
        }
        self.remote.as_ref().map(|remote| repo.require_remote(Some(remote))).transpose()?;
        let branches =
            if self.all { queue::of_all(repo)? } else { vec![queue::of_checkout(self, repo)?] };
        let due =
            branches.iter().filter(|it| it.skip.is_none()).filter_map(|it| it.branch.as_ref());
        let due = Vec::from_iter(due);
        let verb = if self.strategy.rebases() { "rebase" } else { "sync" };
        let names = if due.is_empty() {
            "no branch".to_owned()
        } else {
            text::enumerate(due.iter().take(10), due.len())
        };
        Ok(Plan::new(format_args!("fetch, and {verb} {names}"), Synced { branches }))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Synced) -> Result<()> {
        let gone = fetch::for_branches(self, tx, &work.branches)?;
        if let Some(warning) = tx.repo().lineage()?.trunk().and_then(|trunk| trunk.warning()) {
            tx.warn(warning);
        }
        for report in work.branches.iter_mut().filter(|report| report.skip.is_none()) {
            match (branch::Pass { request: self, gone: &gone, tx, report }).run() {
                Err(error)
                    if self.all
                        && error.state() == State::Unchanged
                        && error.code() != Code::Cancelled =>
                {
                    report.skip = Some(Skip::after(&error));
                }
                result => result?,
            }
            report.is_done = true;
        }
        Ok(())
    }

    /// Each step has verified itself.
    fn verify(&self, _: &Repo, work: &Synced) -> Result<Synced> {
        let is_over = work.branches.iter().all(|it| it.is_done || it.skip.is_some());
        branchme_git::finished(&is_over.then(|| work.clone()))
    }
}
