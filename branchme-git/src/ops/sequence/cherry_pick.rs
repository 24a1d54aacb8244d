use std::collections::BTreeSet;

use super::run::{incoming, run_on};
use crate::journal::Change;
use crate::repo::{Head, Paused, StatusEntry};
use crate::{
    BranchName, Code, Error, Lock, NextStep, ObjectId, Operation, Plan, Repo, RepoPath, Result,
    Revision, Transaction, text, verify_that,
};

const MOST_COMMITS: usize = 250;

/// Copies commits onto the checkout's branch, with their authors and messages. One whose changes
/// the branch has already is left out. Uncommitted edits of other files stay as they are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CherryPick {
    /// 1 to 250 commits that are no merges, in the order to copy them.
    pub commits: Vec<Revision>,
    /// Whether a conflict stays in the checkout to be resolved. Otherwise nothing is copied.
    pub keep_conflicts: bool,
}

/// A cherry-pick that is done, or paused at a conflict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picked {
    /// The branch.
    pub branch: BranchName,
    /// Its commit before.
    pub before: ObjectId,
    /// Its commit now.
    pub after: ObjectId,
    /// How many commits it has gained.
    pub copied: usize,
    /// The paths at which it is paused; empty if it is done.
    pub conflicts: Vec<RepoPath>,
}

/// A cherry-pick on its way.
#[derive(Debug)]
pub struct Work {
    commits: Vec<ObjectId>,
    picked: Picked,
    has_run: bool,
}

impl CherryPick {
    /// Copies `commits`, and aborts on a conflict.
    pub fn new(commits: impl IntoIterator<Item = Revision>) -> Self {
        Self { commits: commits.into_iter().collect(), keep_conflicts: false }
    }

    /// Sets [`Self::keep_conflicts`].
    #[must_use]
    pub fn keep_conflicts(self, keep_conflicts: bool) -> Self {
        Self { keep_conflicts, ..self }
    }

    /// The commits that `head` lacks, and those that it has.
    fn resolve(&self, repo: &Repo, head: ObjectId) -> Result<[Vec<ObjectId>; 2]> {
        if !(1..=MOST_COMMITS).contains(&self.commits.len()) {
            return Err(Error::invalid(format_args!("commits takes 1 to {MOST_COMMITS} commits")));
        }
        let [mut new, mut known] = [Vec::new(), Vec::new()];
        for revision in &self.commits {
            let commit = revision.resolve(repo)?;
            if repo.is_ancestor(commit, head)? {
                known.push(commit);
            } else if let [first, _, ..] = repo.parents(commit)?[..] {
                let hint = format_args!(
                    "Pick the commits that it merged, which git_log lists with ref {commit} and excludeRef {first}."
                );
                return Err(Error::new(Code::UnusableCommit, format_args!("{commit} is a merge"))
                    .with_hint(hint)
                    .with_fact("commit", commit));
            } else if !new.contains(&commit) {
                new.push(commit);
            }
        }
        Ok([new, known])
    }
}

impl Operation for CherryPick {
    const NAME: &'static str = "cherry_pick";
    type Work = Work;
    type Outcome = Picked;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        repo.require_idle()?;
        let position = repo.head()?;
        let (branch, head) = (position.require_branch()?.clone(), position.require_commit()?);
        let [commits, known] = self.resolve(repo, head)?;
        let incoming = incoming(repo, Paused::CherryPick, head, &commits)?;
        let scope = BTreeSet::from_iter(incoming.iter().map(|change| change.path.clone()));
        let is_in_the_way = |entry: &&StatusEntry| {
            entry.index != '.' || entry.worktree == 'A' || scope.contains(&entry.path)
        };
        let status = repo.exact_status()?;
        repo.require_none_changed(
            status.tracked_changes().filter(is_in_the_way).map(|it| &it.path),
        )?;
        repo.require_clear_way(&incoming)?;

        let named = text::enumerate(commits.iter().take(5).map(|it| it.short()), commits.len());
        let summary = match commits.is_empty() {
            true => format!("leave {branch} as it is"),
            false => format!("cherry-pick {named} onto {branch}"),
        };
        let changes = [
            Change::advance_ref(branch.full_ref(), Some(head)),
            Change::sequence(repo, Paused::CherryPick)?,
            Change::checkout(repo, scope)?,
        ];
        let warnings = known.iter().map(|it| format!("{branch} has commit {} already", it.short()));
        let picked = Picked {
            branch: branch.clone(),
            before: head,
            after: head,
            copied: 0,
            conflicts: Vec::new(),
        };
        Ok(Plan::new(summary, Work { has_run: commits.is_empty(), commits, picked })
            .touching(changes)
            .warning(warnings)
            .moving([branch.clone()]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        if work.has_run {
            return Ok(());
        }
        let pick = (tx.repo())
            .git(["cherry-pick", "--strategy=ort", "--no-rerere-autoupdate", "--allow-empty"])
            // Following a renamed folder would write to paths that the plan has not checked.
            .config("merge.directoryRenames=false")
            .args(work.commits.iter().map(ToString::to_string));
        let failure = match run_on(tx, "cherry-pick", pick) {
            Ok(conflicts) if conflicts.is_empty() || self.keep_conflicts => {
                (work.picked.conflicts, work.has_run) = (conflicts, true);
                return tx.cover_paused_paths();
            }
            Ok(conflicts) => Error::about_paths(
                Code::Conflict,
                "the cherry-pick was aborted at conflicts",
                conflicts,
            )
            .with_next_step(NextStep::KeepConflicts),
            Err(failure) => failure,
        };
        let abort = tx.repo().git(["cherry-pick", "--abort"]);
        if !tx.repo().is_picking(work.picked.before)? {
            tx.roll_back_checkout()?;
        } else if let Err(cause) = tx.abort(abort).and_then(|output| output.success()) {
            tx.warn(format_args!("the cherry-pick is still open, since {cause}"));
            return Err(failure.with_next_step(NextStep::ConcludeMerge));
        }
        Err(failure)
    }

    fn verify(&self, repo: &Repo, Work { picked, has_run, .. }: &Work) -> Result<Picked> {
        let (branch, after) = (&picked.branch, repo.require_branch(&picked.branch)?);
        let by = repo.divergence(after, picked.before)?;
        verify_that(
            *has_run && repo.paused()?.is_empty() == picked.conflicts.is_empty(),
            "the cherry-pick is over, or paused at its conflicts",
        )?;
        verify_that(
            by.behind == 0 && repo.head()? == Head::on(branch, after),
            format_args!("{branch} has only gained commits"),
        )?;
        Ok(Picked { after, copied: by.ahead, ..picked.clone() })
    }
}
