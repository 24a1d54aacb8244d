use super::Fetched;
use crate::journal::Change;
use crate::ops::{CreateBranch, Switched, with_chosen_upstream};
use crate::repo::Head;
use crate::{
    Base, BranchName, Effect, Lock, Operation, Plan, RemoteName, Repo, Result, Transaction,
    finished, verify_that,
};

/// Fetches a remote's branch, creates a local one that follows it, and switches to that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrackBranch {
    /// The new local branch.
    pub branch: BranchName,
    /// The remote; `None` for the default one.
    pub remote: Option<RemoteName>,
    /// The branch on the remote.
    pub remote_branch: BranchName,
}

/// A checkout on a new branch that follows a remote's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tracked {
    /// What it follows.
    pub fetched: Fetched,
    /// Where the checkout was and is.
    pub switched: Switched,
}

impl TrackBranch {
    /// Tracks the default remote's `branch` under the same name.
    pub fn new(branch: BranchName) -> Self {
        Self { remote_branch: branch.clone(), branch, remote: None }
    }
}

impl Operation for TrackBranch {
    const NAME: &'static str = "track_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Work = Option<Tracked>;
    type Outcome = Tracked;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?, Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let Self { branch, remote_branch, .. } = self;
        let remote = repo.require_remote(self.remote.as_ref())?;
        let head = repo.head()?;
        repo.policy().judge_switch(repo.root()?, head.branch.as_ref(), Some(branch))?;
        if head != Head::on(branch, None) {
            repo.require_new_branch_name(branch)?;
        }
        repo.require_idle()?;
        repo.require_tracked_clean()?;
        repo.require_plain_mirror(&remote, remote_branch)?;
        let unmapped = repo.tracking_ref(remote.as_str(), &remote_branch.full_ref()).is_none();
        let warning = unmapped.then(|| format!("remote.{remote}.fetch leaves {remote_branch} out, so plain Git won't show it as the upstream"));
        Ok(Plan::new(
            format_args!("fetch {remote_branch} from {remote} and switch to it as {branch}"),
            None,
        )
        .warning(warning))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        let remote = tx.repo().require_remote(self.remote.as_ref())?;
        let fetched = tx.fetch_branch(&remote, &self.remote_branch)?;

        // The upstream comes first: if the configuration stays locked, there is no branch without one.
        let (section, values) =
            with_chosen_upstream(tx.repo(), &self.branch, Some((&remote, &self.remote_branch)))?;
        let before = tx.repo().own_config()?.section(&section);
        tx.record(vec![Change::config(tx.repo(), section.clone(), values.clone())?])?;
        let create =
            CreateBranch::new(self.branch.clone()).from(Base::Commit(fetched.head)).following();
        match tx.set_config(&section, &values).and_then(|()| tx.compose(&create)) {
            Ok(switched) => {
                *work = Some(Tracked { fetched, switched });
                Ok(())
            }
            Err(failure) if tx.repo().find_branch(&self.branch)?.is_none() => {
                tx.set_config(&section, &before).and(Err(failure))
            }
            Err(failure) => Err(failure),
        }
    }

    fn verify(&self, repo: &Repo, work: &Self::Work) -> Result<Tracked> {
        let tracked = finished(work)?;
        let upstream = (tracked.fetched.remote.clone(), self.remote_branch.clone());
        verify_that(
            repo.remote_upstream(&self.branch) == Some(upstream),
            format_args!("{} has its upstream", self.branch),
        )?;
        Ok(tracked)
    }
}
