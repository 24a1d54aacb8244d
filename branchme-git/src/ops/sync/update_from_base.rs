use super::Fetched;
use crate::ops::{IntegrateBranch, Integrated, MergeFetched};
use crate::{
    BranchName, Code, Effect, Error, Lock, NextStep, Operation, Plan, RemoteName, Repo, Result,
    Transaction, finished,
};

/// Fetches a base branch and merges it into the checkout's branch, whose upstream stays as it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UpdateFromBase {
    /// The branch on the remote, such as `main`.
    pub base: BranchName,
    /// The remote; `None` for the default one.
    pub remote: Option<RemoteName>,
    /// Whether a conflict stays in the checkout to be resolved. Otherwise it is aborted.
    pub keep_conflicts: bool,
}

/// A merge of a fetched base.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Updated {
    /// The branch that was merged into.
    pub branch: BranchName,
    /// The base.
    pub fetched: Fetched,
    /// How the merge went.
    pub merged: Integrated,
}

impl UpdateFromBase {
    /// Merges the default remote's `base`, and aborts on a conflict.
    pub fn new(base: BranchName) -> Self {
        Self { base, remote: None, keep_conflicts: false }
    }
}

impl Operation for UpdateFromBase {
    const NAME: &'static str = "update_from_base";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Work = Option<Updated>;
    type Outcome = Updated;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (base, remote) = (&self.base, repo.require_remote(self.remote.as_ref())?);
        repo.require_idle()?;
        let branch = repo.head()?.require_branch()?.clone();
        if branch == *base {
            return Err(Error::new(
                Code::WrongBranch,
                format_args!("the checkout is on {base} itself"),
            )
            .with_next_step(NextStep::PullInstead)
            .with_fact("branch", base));
        }
        repo.require_tracked_clean()?;
        repo.require_plain_mirror(&remote, base)?;
        Ok(Plan::new(format_args!("fetch {base} from {remote} and merge it into {branch}"), None)
            .moving([branch]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        let branch = tx.repo().head()?.require_branch()?.clone();
        let remote = tx.repo().require_remote(self.remote.as_ref())?;
        let fetched = tx.fetch_branch(&remote, &self.base)?;
        let request = IntegrateBranch::new(fetched.short_name(), branch.clone())
            .keep_conflicts(self.keep_conflicts);
        let merged = tx.compose(&MergeFetched::new(request, fetched.head))?;
        *work = Some(Updated { branch, fetched, merged });
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Self::Work) -> Result<Updated> {
        finished(work)
    }
}
