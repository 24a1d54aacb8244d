use crate::journal::Change;
use crate::repo::Mark;
use crate::{
    BranchName, Effect, Lock, ObjectId, Operation, Plan, RemoteName, Repo, Result, Transaction,
    finished, verify_that,
};

/// Fetches a ref such as `refs/pull/7/head` into a local branch that follows it. An existing
/// branch is moved only forward.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FetchForReview {
    /// The remote that has the ref.
    pub remote: RemoteName,
    /// The ref's full name there.
    pub review_ref: String,
    /// The local branch, which no worktree may have.
    pub branch: BranchName,
}

impl FetchForReview {
    /// Fetches `review_ref` of `remote` into `branch`.
    pub fn new(remote: RemoteName, review_ref: String, branch: BranchName) -> Self {
        Self { remote, review_ref, branch }
    }
}

impl Operation for FetchForReview {
    const NAME: &'static str = super::FetchBranch::NAME;
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Work = Option<ObjectId>;
    type Outcome = ObjectId;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let Self { remote, review_ref, branch } = self;
        repo.require_remote(Some(remote))?;
        repo.require_unoccupied(branch)?;
        if repo.review_ref_of(branch)?.as_ref() != Some(review_ref)
            || repo.find_branch(branch)?.is_none()
        {
            repo.require_new_branch_name(branch)?;
        }
        Ok(Plan::new(format_args!("fetch {review_ref} from {remote} into {branch}"), None))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        let Self { remote, review_ref, branch } = self;
        let head = tx.fetch_review_ref(remote, review_ref)?;
        let old = tx.repo().find_branch(branch)?;
        if let Some(old) = old
            && !tx.repo().is_ancestor(old, head)?
        {
            tx.warn(format_args!(
                "{branch} stays at {}, which {review_ref} lacks; that is at {head}",
                old.short()
            ));
            *work = Some(old);
            return Ok(());
        }
        let section = format!("branch.{branch}");
        let mut values = tx.repo().own_config()?.section(&section);
        values.retain(|(key, _)| key != "remote" && key != "merge");
        values.extend([
            ("remote".to_owned(), remote.to_string()),
            ("merge".to_owned(), review_ref.clone()),
        ]);
        let values = Mark::Reviewed.put_in(values, head);
        let follows = Change::config(tx.repo(), section.clone(), values.clone())?;
        tx.record(vec![follows, Change::set_ref(branch.full_ref(), old, Some(head))])?;
        tx.set_config(&section, &values)?;
        tx.set_refs(&[(&branch.full_ref(), old, Some(head))])?;
        *work = Some(head);
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Self::Work) -> Result<ObjectId> {
        let (branch, head) = (&self.branch, finished(work)?);
        verify_that(
            repo.find_branch(branch)? == Some(head),
            format_args!("{branch} is at {head}"),
        )?;
        Ok(head)
    }
}
