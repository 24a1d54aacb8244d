use crate::ops::{FetchBranch, PullBranch, Pulled, RebaseBranch, Rebased, UpdateFromBase, Updated};
use crate::{BranchName, Receipt, RemoteName, Repo, Request, Result, Session};

/// Fetches the base branch and brings it into the one that is checked out. On the base itself it
/// only fast-forwards, unless it is to rebase.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SyncWork {
    /// The branch on the remote; `None` for the default branch.
    pub base: Option<BranchName>,
    /// The remote; `None` for `origin`, or the only one.
    pub remote: Option<RemoteName>,
    /// How the base is brought in.
    pub strategy: SyncStrategy,
}

/// How a base is brought into a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncStrategy {
    /// By a merge, which is aborted at a conflict.
    #[default]
    Merge,
    /// By a merge, whose conflicts stay in the files to be resolved.
    MergeKeepingConflicts,
    /// By a rebase, which is aborted at a conflict.
    Rebase,
}

/// What a sync did: the operation that it picked, and that one's outcome.
#[derive(Clone, Debug)]
pub enum Synced {
    /// The base itself was checked out, and has caught up.
    Pulled(Pulled),
    /// The base was merged, unless that met conflicts.
    Merged(UpdateFromBase, Updated),
    /// The branch was rebased onto this remote-tracking branch.
    Rebased(RebaseBranch, Rebased, BranchName),
}

impl SyncWork {
    fn rebase(&self, session: &Session, repo: &Repo, base: BranchName) -> Result<Receipt<Synced>> {
        let fetched = session.run(&FetchBranch::Named(self.remote.clone(), base))?;
        let onto = fetched.outcome.short_name();
        // Only a rebase onto the upstream leaves behind the commits that the upstream has dropped.
        let upstream = repo.head()?.branch.and_then(|branch| repo.upstream(&branch));
        let is_upstream = upstream.is_some_and(|upstream| upstream.short_name() == onto.as_str());
        let request =
            RebaseBranch::onto((!is_upstream).then(|| onto.as_str().parse()).transpose()?);
        let mut receipt = session.run(&request)?;
        receipt.warnings.splice(..0, fetched.warnings);
        Ok(receipt.map(|rebased| Synced::Rebased(request, rebased, onto)))
    }
}

impl Request for SyncWork {
    type Outcome = Synced;

    fn run_in(&self, session: &Session) -> Result<Receipt<Synced>> {
        let repo = session.repo()?;
        let base = super::or_default(&repo, &self.base)?;
        if self.strategy == SyncStrategy::Rebase {
            return self.rebase(session, &repo, base);
        }
        if repo.head()?.branch.as_ref() == Some(&base) && self.remote.is_none() {
            return Ok(session.run(&PullBranch::default())?.map(Synced::Pulled));
        }
        let mut request = UpdateFromBase::new(base);
        request.remote = self.remote.clone();
        request.keep_conflicts = self.strategy == SyncStrategy::MergeKeepingConflicts;
        Ok(session.run(&request)?.map(|updated| Synced::Merged(request, updated)))
    }
}
