use super::Fetched;
use crate::ops::{IntegrateBranch, Integrated, MergeFetched};
use crate::{BranchName, Effect, Lock, Operation, Plan, Repo, Result, Transaction, finished};

/// Fetches the upstream of the checkout's branch and fast-forwards to it. It makes no merge
/// commit, and so may move a protected branch.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PullBranch;

/// A branch that has all of its upstream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pulled {
    /// The branch.
    pub branch: BranchName,
    /// Its upstream.
    pub fetched: Fetched,
    /// Whether it moved, and where to.
    pub merged: Integrated,
}

impl Operation for PullBranch {
    const NAME: &'static str = "pull_branch";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Work = Option<Pulled>;
    type Outcome = Pulled;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        repo.require_idle()?;
        let branch = repo.head()?.require_branch()?.clone();
        let (remote, upstream) = match repo.untracked_upstream(&branch) {
            Some(untracked) => untracked,
            None => {
                let (remote, upstream) = repo.require_remote_upstream(&branch)?;
                repo.require_plain_mirror(&remote, &upstream)?;
                (remote, upstream.to_string())
            }
        };
        repo.require_tracked_clean()?;
        Ok(Plan::new(
            format_args!("fetch {upstream} from {remote} and fast-forward {branch} to it"),
            None,
        ))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        let branch = tx.repo().head()?.require_branch()?.clone();
        let fetched = match tx.repo().untracked_upstream(&branch) {
            Some((remote, name)) => Fetched {
                head: tx.fetch_review_ref(&remote, &name)?,
                branch: name.trim_start_matches("refs/").parse()?,
                tracking_ref: name,
                remote,
                update: None,
                output: String::new(),
            },
            None => {
                let (remote, upstream) = tx.repo().require_remote_upstream(&branch)?;
                tx.fetch_branch(&remote, &upstream)?
            }
        };
        let request = IntegrateBranch::new(fetched.short_name(), branch.clone());
        let merged = tx.compose(&MergeFetched::new(request, fetched.head).fast_forward_only())?;
        *work = Some(Pulled { branch, fetched, merged });
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Self::Work) -> Result<Pulled> {
        finished(work)
    }
}
