use super::switch::{Switched, git_switch};
use crate::journal::Change;
use crate::repo::Head;
use crate::{Base, BranchName, Lock, Operation, Plan, Repo, Result, Transaction};

/// Creates a branch with no upstream and switches the checkout to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CreateBranch {
    /// The new branch.
    pub branch: BranchName,
    /// Where it starts. Without one it starts here, and uncommitted changes come along.
    pub base: Option<Base>,
    needs_a_branch: bool,
}

impl CreateBranch {
    /// Starts `branch` at the current commit.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, base: None, needs_a_branch: true }
    }

    /// Lets it start from a detached `HEAD`, whose commit is then pinned.
    pub(crate) fn even_if_detached(self) -> Self {
        Self { needs_a_branch: false, ..self }
    }

    /// Starts it at `base` instead, which needs a checkout without uncommitted changes.
    #[must_use]
    pub fn from(self, base: impl Into<Option<Base>>) -> Self {
        Self { base: base.into(), ..self }
    }
}

impl Operation for CreateBranch {
    const NAME: &'static str = "create_branch";
    type Work = Switched;
    type Outcome = Switched;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?, Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Switched>> {
        let (branch, root, from) = (&self.branch, repo.root()?, repo.head()?);
        repo.require_idle()?;
        if self.needs_a_branch {
            from.require_branch()?;
        }
        let detached_at = from.commit.filter(|_| from.branch.is_none());
        // A base gives the checkout's own unborn branch its first commit.
        if self.base.is_none() || from != Head::on(branch, None) {
            repo.require_new_branch_name(branch)?;
        }
        let start =
            self.base.as_ref().map(|base| repo.resolve_base(base)).transpose()?.or(from.commit);
        let switch = Switched { from, to: Head::on(branch, start) };
        let checkout = match self.base {
            Some(_) => switch.plan_checkout(repo)?.into(),
            None => vec![Change::head(repo, Some(switch.to.clone()))?],
        };
        Ok(Plan::new(format_args!("create branch {branch} and switch {root} to it"), switch)
            .touching([Change::set_ref(branch.full_ref(), None, start)])
            .touching(checkout)
            .pinning(detached_at))
    }

    fn apply(&self, tx: &mut Transaction<'_>, switch: &mut Switched) -> Result<()> {
        let start =
            switch.to.commit.filter(|_| self.base.is_some()).map(|commit| commit.to_string());
        // On an unborn branch Git refuses `--no-track`, so the setting is overridden instead.
        let create = git_switch(tx.repo()).config("branch.autoSetupMerge=false");
        tx.run(create.args(["--create", self.branch.as_str()]).args(start)).map(drop)
    }

    fn verify(&self, repo: &Repo, switch: &Switched) -> Result<Switched> {
        switch.verify(repo)
    }
}
