use super::{PausedMerge, Resolution};
use crate::journal::Change;
use crate::{
    Lock, ObjectId, Operation, Plan, Repo, RepoPath, Result, Transaction, text, verify_that,
};

/// Stages the resolved files of the paused merge and commits it. Other unstaged edits remain.
///
/// A secret that neither side had needs a yes from the [`Host`](crate::Host).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ConcludeMerge;

/// A merge that was committed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Concluded {
    /// The merge as it was paused.
    pub merge: PausedMerge,
    /// The merge commit.
    pub commit: ObjectId,
    /// The paths that were unmerged.
    pub resolved: Vec<RepoPath>,
}

/// A merge that is about to be committed.
#[derive(Debug)]
pub struct Work {
    merge: PausedMerge,
    resolution: Resolution,
}

impl Operation for ConcludeMerge {
    const NAME: &'static str = "conclude_merge";
    type Work = Work;
    type Outcome = Concluded;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let (merge, status) = (PausedMerge::require(repo)?, repo.exact_status()?);
        let message = repo.git_dir().join("MERGE_MSG");
        let resolution = Resolution::check(repo, &status, merge.sides(), &message)?;
        let branch = merge.branch.clone();
        let changes = [
            Change::advance_ref(branch.full_ref(), Some(merge.head)),
            Change::head(repo, None)?,
            Change::index(repo, &resolution.paths)?,
        ];
        let files = text::count(resolution.paths.len(), "resolved file");
        let summary = format!("commit the merge into {branch}, with {files}");
        let untouched = resolution.untouched(repo)?;
        let warning = (!untouched.is_empty()).then(|| {
            let files = text::enumerate(untouched.iter().take(20), untouched.len());
            format!(
                "nobody has touched {files}, so one side's change or deletion of each is dropped"
            )
        });
        resolution.reviewed(repo, &status, |resolution| {
            Plan::new(summary, Work { merge, resolution })
                .touching(changes)
                .moving([branch])
                .warning(warning)
        })
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        work.resolution.stage(tx)?;
        let repo = tx.repo();
        let commit = repo
            .git(["commit", "--quiet", "--no-edit", "--cleanup=strip"])
            .config("rerere.enabled=false");
        tx.run(tx.with_reflog_action("commit (merge)", commit)).map(drop)
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Concluded> {
        let PausedMerge { branch, head, merge_head } = &work.merge;
        let commit = repo.require_branch(branch)?;
        verify_that(
            repo.parents(commit)? == [*head, *merge_head],
            format_args!("{branch} is at the merge commit"),
        )?;
        verify_that(repo.paused()?.is_empty(), "the merge is over")?;
        Ok(Concluded { commit, merge: work.merge.clone(), resolved: work.resolution.paths.clone() })
    }
}
