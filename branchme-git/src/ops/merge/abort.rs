use super::{PausedMerge, Reset};
use crate::journal::Change;
use crate::repo::Head;
use crate::{Effect, Lock, Operation, Plan, Repo, Result, Transaction, text, verify_that};

/// Aborts the paused merge. What was resolved or staged so far is saved for undo, and edits of
/// files that the merge doesn't involve remain.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AbortMerge;

/// A merge that was aborted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Aborted {
    /// The merge as it was paused.
    pub merge: PausedMerge,
    /// Whether the checkout has no tracked changes now.
    pub is_clean: bool,
}

impl Operation for AbortMerge {
    const NAME: &'static str = "conclude_merge";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = (PausedMerge, Reset);
    type Outcome = Aborted;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let merge = PausedMerge::require(repo)?;
        let reset = Reset::plan(repo, &*repo.exact_status()?)?;
        let files = text::count(reset.count, "file");
        let summary = format!("abort the merge into {} and reset {files}", merge.branch);
        let changes = [Change::head(repo, None)?, Change::checkout(repo, reset.scope.clone())?];
        let merge_head = merge.merge_head;
        Ok(Plan::new(summary, (merge, reset)).touching(changes).pinning([merge_head]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, reset): &mut Self::Work) -> Result<()> {
        reset.clear_the_way(tx)?;
        tx.run(tx.repo().git(["merge", "--abort"])).map(drop)
    }

    fn verify(&self, repo: &Repo, (merge, _): &Self::Work) -> Result<Aborted> {
        verify_that(
            repo.head()? == Head::on(&merge.branch, merge.head),
            format_args!("{} is where it was", merge.branch),
        )?;
        let status = repo.status()?;
        verify_that(
            repo.paused()?.is_empty() && status.conflicts().is_empty(),
            "the merge is over",
        )?;
        Ok(Aborted { merge: merge.clone(), is_clean: status.tracked_changes().next().is_none() })
    }
}
