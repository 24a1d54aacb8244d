use super::BranchStart;
use super::switch::{Switched, git_switch};
use crate::journal::Change;
use crate::repo::Head;
use crate::{Base, BranchName, Lock, Operation, Plan, Repo, Result, Transaction};

/// Creates a branch with no upstream, records its base, and switches the checkout to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CreateBranch {
    /// The new branch.
    pub branch: BranchName,
    /// Where it starts. Without one it starts here, and uncommitted changes come along.
    pub base: Option<Base>,
    is_new_work: bool,
}

impl CreateBranch {
    /// Starts `branch` at the current commit.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, base: None, is_new_work: true }
    }

    /// For a branch that follows a remote's. It gets no base, and may be created from a detached
    /// `HEAD`, whose commit is then pinned.
    pub(crate) fn following(self) -> Self {
        Self { is_new_work: false, ..self }
    }

    /// Starts it at `base` instead, which needs a checkout without uncommitted changes.
    #[must_use]
    pub fn from(self, base: impl Into<Option<Base>>) -> Self {
        Self { base: base.into(), ..self }
    }
}

impl Operation for CreateBranch {
    const NAME: &'static str = "create_branch";
    type Work = (Switched, Option<BranchStart>);
    type Outcome = Switched;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?, Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (branch, root, from) = (&self.branch, repo.root()?, repo.head()?);
        repo.require_idle()?;
        if self.is_new_work {
            from.require_branch()?;
        }
        let detached_at = from.commit.filter(|_| from.branch.is_none());
        // A base gives the checkout's own unborn branch its first commit.
        if self.base.is_none() || from != Head::on(branch, None) {
            repo.require_new_branch_name(branch)?;
        }
        let base = self.base.clone().or(from.commit.map(|_| Base::Head));
        let commit = base.as_ref().map(|base| repo.resolve_base(base)).transpose()?;
        let start =
            base.filter(|_| self.is_new_work).map(|it| BranchStart::new(repo, branch, &it, None));
        let (start, switch) = (start.transpose()?, Switched { from, to: Head::on(branch, commit) });
        let checkout = match self.base {
            Some(_) => switch.plan_checkout(repo)?.into(),
            None => vec![Change::head(repo, Some(switch.to.clone()))?],
        };
        let summary = format_args!("create branch {branch} and switch {root} to it");
        let plan = Plan::new(summary, (switch, start.clone()))
            .touching([Change::set_ref(branch.full_ref(), None, commit)])
            .touching(checkout)
            .pinning(detached_at);
        start.iter().try_fold(plan, |plan, start| start.declare(repo, plan))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (switch, start): &mut Self::Work) -> Result<()> {
        start.iter().try_for_each(|start| start.configure(tx))?;
        let commit =
            switch.to.commit.filter(|_| self.base.is_some()).map(|commit| commit.to_string());
        // On an unborn branch Git refuses `--no-track`, so the setting is overridden instead.
        let create = git_switch(tx.repo()).config("branch.autoSetupMerge=false");
        let created = tx.run(create.args(["--create", self.branch.as_str()]).args(commit));
        if created.is_err() && tx.repo().find_branch(&self.branch)?.is_none() {
            start.iter().try_for_each(|start| start.abandon(tx))?;
        }
        created.map(drop)
    }

    fn verify(&self, repo: &Repo, (switch, _): &Self::Work) -> Result<Switched> {
        switch.verify(repo)
    }
}
