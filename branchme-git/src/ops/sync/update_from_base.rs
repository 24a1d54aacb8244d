use super::Fetched;
use crate::ops::{IntegrateBranch, Integrated, MergeFetched};
use crate::repo::{BranchCopy, BranchKind, Drift};
use crate::{
    BranchName, Code, Effect, Error, Lock, NextStep, ObjectId, Operation, Plan, RemoteName, Repo,
    Result, Transaction, finished,
};

/// Fetches a base branch and merges it into the checkout's branch, whose upstream stays as it is.
///
/// The base may be the branch's own copy on the remote. Commits that either side has rewritten
/// cause no conflict with their new versions.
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

    /// The commit to merge from, if Git's merge base lies before rewritten commits.
    fn fork_point(repo: &Repo, fetched: &Fetched) -> Result<Option<ObjectId>> {
        let (lineage, head) = (repo.lineage()?, repo.head()?);
        let (branch, commit) = (head.require_branch()?, head.require_commit()?);
        let source = (fetched.remote.clone(), fetched.branch.clone());
        if fetched.branch == *branch || lineage.own_copies(branch)?.contains(&source) {
            let (name, kind) = (fetched.short_name(), BranchKind::RemoteTracking);
            return Ok(
                match lineage.drift(
                    branch,
                    commit,
                    &BranchCopy { name, kind, tip: fetched.head },
                )? {
                    Drift::RewrittenHere(old) | Drift::RewrittenThere(old) => Some(old),
                    _ => None,
                },
            );
        }
        let base = lineage.find_on(Some(&fetched.remote), &fetched.branch)?;
        let fork =
            base.and_then(|base| base.on_its_remote()).map(|base| lineage.fork(&head, &base));
        Ok(fork.transpose()?.and_then(|fork| fork.outdated))
    }

    /// Whether a pull serves: the checkout is on the trunk, and has not rewritten what it pushed.
    fn is_for_a_pull(&self, repo: &Repo, branch: &BranchName, remote: &RemoteName) -> Result<bool> {
        let lineage = repo.lineage()?;
        if *branch != self.base || !lineage.is_trunk(branch) {
            return Ok(false);
        }
        let copy = repo.find_ref(&repo.mirror_of(remote, branch))?.map(|it| BranchCopy::of(&it));
        let drift =
            copy.zip(repo.find_branch(branch)?).map(|(copy, at)| lineage.drift(branch, at, &copy));
        let is_followed = repo.remote_upstream(branch).is_some_and(|(it, _)| it == *remote);
        Ok(is_followed && !matches!(drift.transpose()?, Some(Drift::RewrittenHere(_))))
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
        if self.is_for_a_pull(repo, &branch, &remote)? {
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
        let fork_point = Self::fork_point(tx.repo(), &fetched)?;
        let merged = tx.compose(&MergeFetched::new(request, fetched.head).from(fork_point))?;
        *work = Some(Updated { branch, fetched, merged });
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Self::Work) -> Result<Updated> {
        finished(work)
    }
}
