use super::{PausedMerge, markers};
use crate::journal::Change;
use crate::secrets::{self, Review};
use crate::{
    Code, Error, IoContext, Lock, ObjectId, Operation, Plan, Repo, RepoPath, Result, Transaction,
    text, verify_that,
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

/// Refuses a secret in the message that `git merge` has prepared, and anyone may have edited.
fn require_publishable_message(repo: &Repo) -> Result<()> {
    let file = repo.git_dir().join("MERGE_MSG");
    let message = match text::read_at_most(&file, 64) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(()),
        read => read.doing("read", &file)?,
    };
    secrets::unpublishable(&String::from_utf8_lossy(&message)).map_or(Ok(()), |kind| {
        let why = format_args!("the merge's message holds what looks like a secret: {kind}");
        Err(Error::new(Code::InvalidMessage, why).with_hint(format_args!("Take it out of {file}.")))
    })
}

impl Operation for ConcludeMerge {
    const NAME: &'static str = "conclude_merge";
    type Work = Concluded;
    type Outcome = Concluded;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Concluded>> {
        let merge = PausedMerge::require(repo)?;
        let status = repo.exact_status()?;
        markers::require_no_markers(repo, &status, merge.sides())?;
        require_publishable_message(repo)?;
        let review = Review::of_staged(repo, &status, merge.sides())?;
        let (branch, resolved) = (merge.branch.clone(), status.conflicts());
        let changes = [
            Change::advance_ref(branch.full_ref(), Some(merge.head)),
            Change::head(repo, None)?,
            Change::index(repo, &resolved)?,
        ];
        let summary = format!(
            "commit the merge into {branch}, with {}",
            text::count(resolved.len(), "resolved file")
        );
        let plan = Plan::new(summary, Concluded { commit: merge.head, merge, resolved })
            .touching(changes)
            .moving([branch]);
        Ok(review.ask(
            plan,
            "Take the secrets out of those files, and stage the ones that are not unmerged again.",
        ))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Concluded) -> Result<()> {
        let repo = tx.repo();
        if !work.resolved.is_empty() {
            let stage =
                repo.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
            tx.run(stage.input(RepoPath::join_nul(&work.resolved)))?;
            // A clean filter, or an edit since the plan, may have changed what got staged.
            markers::require_no_markers(repo, &*repo.status()?, work.merge.sides())?;
        }
        let commit = repo
            .git(["commit", "--quiet", "--no-edit", "--cleanup=strip"])
            .config("rerere.enabled=false");
        tx.run(tx.with_reflog_action("commit (merge)", commit)).map(drop)
    }

    fn verify(&self, repo: &Repo, work: &Concluded) -> Result<Concluded> {
        let PausedMerge { branch, head, merge_head } = &work.merge;
        let commit = repo.require_branch(branch)?;
        verify_that(
            repo.parents(commit)? == [*head, *merge_head],
            format_args!("{branch} is at the merge commit"),
        )?;
        verify_that(repo.paused()?.is_empty(), "the merge is over")?;
        Ok(Concluded { commit, ..work.clone() })
    }
}
