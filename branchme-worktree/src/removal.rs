//! Removes a worktree and then its branch, in one journal entry. Every tool that does both does
//! it through this.

use branchme_git::journal::Change;
use branchme_git::ops::{RetireBranch, Retired};
use branchme_git::{Code, Effect, Lock, Operation, Plan, Repo, Result, Transaction, finished};

use crate::{RemoveWorktree, Removed};

/// Removes a worktree, and then deletes its branch if that can be done. One undo takes both back.
///
/// If the worktree can't go, nothing changes. If only the branch can't, the outcome says why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveWorktreeAndBranch {
    /// The worktree, if there is one.
    pub worktree: Option<RemoveWorktree>,
    /// The branch, if it is to go.
    pub branch: Option<RetireBranch>,
}

/// What became of a worktree and its branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemovedWithBranch {
    /// The worktree, if one was named.
    pub worktree: Option<Removed>,
    /// The branch's deletion or its refusal, if one was named.
    pub branch: Option<Result<Retired>>,
}

/// A planned [`RemoveWorktreeAndBranch`], which another operation can make part of its own plan.
#[derive(Debug)]
pub struct Removal {
    request: RemoveWorktreeAndBranch,
    worktree: Option<<RemoveWorktree as Operation>::Work>,
    /// Whether it is a failure if the branch stays.
    requires_deletion: bool,
    done: Option<RemovedWithBranch>,
}

impl RemoveWorktreeAndBranch {
    /// Removes `worktree`, and then `branch`.
    pub fn new(
        worktree: impl Into<Option<RemoveWorktree>>,
        branch: impl Into<Option<RetireBranch>>,
    ) -> Self {
        Self { worktree: worktree.into(), branch: branch.into() }
    }
}

/// `preferred` if its branch may go, or else the retirement into wherever that is merged.
pub(crate) fn merged_retirement(repo: &Repo, preferred: RetireBranch) -> Result<RetireBranch> {
    match preferred.judge(repo) {
        Err(refusal) if refusal.code() == Code::NotMerged => {
            let elsewhere = RetireBranch::of(repo, &preferred.branch, false);
            elsewhere.ok().filter(|retirement| retirement.judge(repo).is_ok()).ok_or(refusal)
        }
        judged => judged.map(|_| preferred),
    }
}

impl Removal {
    /// Plans the removal of `worktree`, and of the branch that `retirement` has found fit to go.
    /// If the branch is then refused after all, the operation fails.
    pub fn plan(
        repo: &Repo,
        worktree: impl Into<Option<RemoveWorktree>>,
        retirement: impl FnOnce() -> Result<Option<RetireBranch>>,
    ) -> Result<Plan<Self>> {
        let plan = Self::plan_with(repo, worktree.into(), retirement, true)?;
        let branch = plan.work().request.branch.as_ref().map(|it| it.branch.clone());
        Ok(plan.moving(branch))
    }

    fn plan_with(
        repo: &Repo,
        worktree: Option<RemoveWorktree>,
        retirement: impl FnOnce() -> Result<Option<RetireBranch>>,
        requires_deletion: bool,
    ) -> Result<Plan<Self>> {
        let (plan, branch) =
            (worktree.as_ref().map(|it| it.plan(repo)).transpose()?, retirement()?);
        let step = branch.as_ref().map(
            |RetireBranch { branch, target, force, expected_head, .. }| match (
                force,
                requires_deletion,
            ) {
                (true, true) => {
                    format!("delete branch {branch}, which has work that {target} lacks")
                }
                (false, false) => format!("delete branch {branch} if {target} has its work"),
                (false, true) => {
                    format!(
                        "delete branch {branch} at {}, merged into {target}",
                        expected_head.short()
                    )
                }
                (true, false) => format!("delete branch {branch}"),
            },
        );
        let plan = match plan {
            Some(plan) => plan.and(step).map(Some),
            None => Plan::new(step.unwrap_or_default(), None),
        };
        // It is declared now, so that recovery doesn't take the first step for the whole.
        let deletion = branch
            .as_ref()
            .map(|it| Change::set_ref(it.branch.full_ref(), Some(it.expected_head), None));
        let request = RemoveWorktreeAndBranch { worktree, branch };
        Ok(plan.touching(deletion).map(|worktree| Self {
            request,
            worktree,
            requires_deletion,
            done: None,
        }))
    }

    /// Takes and verifies both steps.
    pub fn apply(&mut self, tx: &mut Transaction<'_>) -> Result<()> {
        let mut worktree = None;
        if let Some((request, work)) = self.request.worktree.as_ref().zip(self.worktree.as_mut()) {
            request.apply(tx, work)?;
            worktree = Some(request.verify(tx.repo(), work)?);
        }
        let branch = match self.request.branch.as_ref().map(|it| tx.compose(it)) {
            Some(Err(error)) if self.requires_deletion => {
                return Err(error.with_fact("stage", "branch-remove"));
            }
            branch => branch,
        };
        self.done = Some(RemovedWithBranch { worktree, branch });
        Ok(())
    }

    /// What became of both, once the steps are done.
    pub fn finished(&self) -> Result<RemovedWithBranch> {
        finished(&self.done)
    }

    /// The worktree that went, once the steps are done.
    pub(crate) fn removed(&self) -> Result<Removed> {
        finished(&self.finished()?.worktree)
    }

    /// Whether the branch goes too.
    pub(crate) fn deletes_branch(&self) -> bool {
        self.request.branch.is_some()
    }
}

impl Operation for RemoveWorktreeAndBranch {
    const NAME: &'static str = RemoveWorktree::NAME;
    const EFFECTS: &'static [Effect] = RemoveWorktree::EFFECTS;
    type Work = Removal;
    type Outcome = RemovedWithBranch;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let mut locks = self.worktree.as_ref().map_or(Ok(Vec::new()), |it| it.locks(repo))?;
        locks.extend(self.branch.as_ref().map(|it| Lock::branch(&it.branch)));
        Ok(locks)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Removal>> {
        Removal::plan_with(repo, self.worktree.clone(), || Ok(self.branch.clone()), false)
    }

    fn apply(&self, tx: &mut Transaction<'_>, removal: &mut Removal) -> Result<()> {
        removal.apply(tx)
    }

    fn verify(&self, _: &Repo, removal: &Removal) -> Result<RemovedWithBranch> {
        removal.finished()
    }
}
