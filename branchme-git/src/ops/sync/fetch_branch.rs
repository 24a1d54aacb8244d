use super::Fetched;
use crate::{
    BranchName, Effect, Lock, Operation, Plan, RemoteName, Repo, Result, Transaction, finished,
};

/// Fetches one branch into its tracking ref: no tags, submodules or pruning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FetchBranch {
    /// The upstream of the checkout's branch.
    Upstream,
    /// This branch of this remote, or of the default one.
    Named(Option<RemoteName>, BranchName),
}

impl FetchBranch {
    fn source(&self, repo: &Repo) -> Result<(RemoteName, BranchName)> {
        match self {
            Self::Upstream => repo.require_remote_upstream(repo.head()?.require_branch()?),
            Self::Named(remote, branch) => {
                Ok((repo.require_remote(remote.as_ref())?, branch.clone()))
            }
        }
    }
}

impl Operation for FetchBranch {
    const NAME: &'static str = "fetch_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Work = Option<Fetched>;
    type Outcome = Fetched;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::remote(&self.source(repo)?.0)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (remote, branch) = self.source(repo)?;
        repo.require_plain_mirror(&remote, &branch)?;
        Ok(Plan::new(format_args!("fetch {branch} from {remote}"), None))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        let (remote, branch) = self.source(tx.repo())?;
        *work = Some(tx.fetch_branch(&remote, &branch)?);
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Self::Work) -> Result<Fetched> {
        finished(work)
    }
}
