//! The removal of a worktree and then of its branch, for the operations that do both.

use branchme_git::journal::Change;
use branchme_git::ops::RetireBranch;
use branchme_git::{Operation, Plan, Repo, Result, Transaction, finished};

use crate::{RemoveWorktree, Removed};

/// Both steps, checked before either is taken.
#[derive(Debug)]
pub struct Removal {
    request: RemoveWorktree,
    work: <RemoveWorktree as Operation>::Work,
    retirement: Option<RetireBranch>,
    removed: Option<Removed>,
}

impl Removal {
    /// Plans `request`, and then the deletion of the branch if `retirement` gives one.
    pub fn plan(
        repo: &Repo,
        request: RemoveWorktree,
        retirement: impl FnOnce() -> Result<Option<RetireBranch>>,
    ) -> Result<Plan<Self>> {
        let (plan, retirement) = (request.plan(repo)?, retirement()?);
        let branch = retirement.as_ref().map(|retirement| retirement.branch.clone());
        // Declared now, so that recovery doesn't take the first step for the whole.
        let deletion = retirement.iter().map(|retirement| {
            Change::set_ref(retirement.branch.full_ref(), Some(retirement.expected_head), None)
        });
        Ok(plan
            .and(retirement.iter().map(|RetireBranch { branch, target, force, .. }| match force {
                true => format!("delete branch {branch}, which has work that {target} lacks"),
                false => format!("delete branch {branch}"),
            }))
            .touching(deletion)
            .moving(branch)
            .map(|work| Self { request, work, retirement, removed: None }))
    }

    /// Takes and verifies both steps.
    pub fn apply(&mut self, tx: &mut Transaction<'_>) -> Result<()> {
        self.request.apply(tx, &mut self.work)?;
        let removed = self.request.verify(tx.repo(), &self.work)?;
        if let Some(retirement) = &self.retirement {
            tx.compose(retirement).map_err(|error| error.with_fact("stage", "branch-remove"))?;
        }
        self.removed = Some(removed);
        Ok(())
    }

    /// What went, once both steps are done.
    pub fn finished(&self) -> Result<Removed> {
        finished(&self.removed)
    }

    /// Whether the branch goes too.
    pub fn deletes_branch(&self) -> bool {
        self.retirement.is_some()
    }
}
