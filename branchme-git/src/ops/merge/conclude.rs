use super::{PausedMerge, Resolution};
use crate::journal::Change;
use crate::merge_queue::{Findings, Trial, check_failed};
use crate::{
    Lock, ObjectId, Operation, Plan, Repo, RepoPath, Result, Transaction, text, verify_that,
};

/// Stages the resolved files of the paused merge and commits it. Other unstaged edits remain.
///
/// A secret that neither side had needs a yes from the [`Host`](crate::Host). Where `branchme.check`
/// is set, a merge into the trunk must pass it first.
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

impl ConcludeMerge {
    fn plan_commit(repo: &Repo) -> Result<Plan<Work>> {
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
}

impl Operation for ConcludeMerge {
    const NAME: &'static str = "conclude_merge";
    type Work = Work;
    type Outcome = Concluded;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let plan = Self::plan_commit(repo)?;
        let Work { merge, resolution } = plan.work();
        let check = repo.required_check(&merge.branch, merge.merge_head)?;
        let trial = check
            .map(|it| Trial::of_resolution(merge.branch.clone(), resolution.paths.clone(), it));
        Ok(trial.into_iter().fold(plan, Plan::after))
    }

    fn plan_after(&self, repo: &Repo, findings: &Findings) -> Result<Plan<Work>> {
        let plan = Self::plan_commit(repo)?;
        let Some(output) = &findings.failure else { return Ok(plan) };
        Err(check_failed(
            &plan.work().merge.branch,
            "the check fails on the resolved merge",
            output,
        )
        .with_hint("The merge is still paused. Mend the files and stage them, then conclude it."))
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
