use super::PausedMerge;
use crate::journal::Change;
use crate::repo::{Head, IndexFlag, StatusEntry, TreeChange};
use crate::{
    Effect, Lock, Operation, Plan, Repo, RepoPath, Result, Transaction, text, verify_that,
};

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
    /// With the staged files that were edited again, at which Git's abort would stop.
    type Work = (PausedMerge, Vec<RepoPath>);
    type Outcome = Aborted;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let merge = PausedMerge::require(repo)?;
        let status = repo.exact_status()?;
        let involved: Vec<&StatusEntry> =
            status.tracked_changes().filter(|entry| entry.index != '.').collect();
        let files = || involved.iter().filter(|entry| entry.submodule.is_none());
        let rewritten = files()
            .flat_map(|entry| entry.paths())
            .map(|path| TreeChange::write(path.clone(), repo));
        repo.require_clear_way(&rewritten.collect::<Vec<_>>())?;

        let edited = files()
            .filter(|entry| entry.is_staged() && entry.is_unstaged())
            .map(|entry| entry.path.clone())
            .collect();
        let scope = involved.iter().flat_map(|entry| entry.paths()).cloned();
        let scope = scope.chain(announced(repo)?);
        let summary = format!(
            "abort the merge into {} and reset {}",
            merge.branch,
            text::count(involved.len(), "file")
        );
        let merge_head = merge.merge_head;
        Ok(Plan::new(summary, (merge, edited))
            .touching([Change::head(repo, None)?, Change::checkout(repo, scope)?])
            .pinning([merge_head]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, edited): &mut Self::Work) -> Result<()> {
        let repo = tx.repo();
        if !edited.is_empty() {
            tx.run(
                repo.git(["checkout-index", "--force", "--index", "-z", "--stdin"])
                    .input(RepoPath::join_nul(&*edited)),
            )?;
        }
        let announced = announced(repo)?;
        if !announced.is_empty() {
            let forget = repo.git(["update-index", "--force-remove", "-z", "--stdin"]);
            tx.run(forget.input(RepoPath::join_nul(&announced)))?;
        }
        // A file that was only touched would stop the abort too.
        tx.attempt(repo.git([
            "update-index",
            "-q",
            "--unmerged",
            "--ignore-submodules",
            "--refresh",
        ]))?;
        tx.run(repo.git(["merge", "--abort"])).map(drop)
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

/// The paths added with `--intent-to-add`. Git's abort stops at them, so they become untracked.
fn announced(repo: &Repo) -> Result<Vec<RepoPath>> {
    let mut index = repo.index()?;
    index.retain(|_, entries| entries.iter().any(|it| it.flag == Some(IndexFlag::IntentToAdd)));
    Ok(index.into_keys().collect())
}
