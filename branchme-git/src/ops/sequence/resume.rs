use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::run::{incoming, run_on, warn_of_empty};
use crate::journal::Change;
use crate::ops::merge::Resolution;
use crate::ops::sync::{BASE_NOTE, republishing};
use crate::repo::{BaseRecord, Paused, PausedSequence, Status};
use crate::{
    Code, Error, IoContext, Lock, NextStep, ObjectId, Operation, Plan, Repo, RepoPath, Result,
    Transaction, text, verify_that,
};

/// Stages the resolved files of a paused rebase, cherry-pick or revert, commits them, and goes on
/// to the end or the next stop. Whoever began it, one undo of the last step takes all of it back.
///
/// A secret that neither side had needs a yes from the [`Host`](crate::Host).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ContinueSequence;

/// A rebase, cherry-pick or revert that has gone on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Continued {
    /// It, as it was paused.
    pub sequence: PausedSequence,
    /// The paths that were unmerged.
    pub resolved: Vec<RepoPath>,
    /// The commit that `HEAD` is at now.
    pub head: ObjectId,
    /// Where it has paused next; `None` if it is finished.
    pub next: Option<PausedSequence>,
    /// The paths that conflict there. There are none at a step such as `edit`.
    pub conflicts: Vec<RepoPath>,
}

/// A sequence that is about to go on.
#[derive(Debug)]
pub struct Work {
    sequence: PausedSequence,
    resolution: Resolution,
    scope: BTreeSet<RepoPath>,
    /// The base to record once a rebase of ours has finished.
    record: Option<BaseRecord>,
    has_run: bool,
}

/// The commits that the conflicts came from. A revert brings in its commit's parent.
fn sides(repo: &Repo, sequence: &PausedSequence) -> Result<[Option<ObjectId>; 2]> {
    let theirs = match sequence.stopped_at {
        Some(commit) if sequence.kind == Paused::Revert => repo.parents(commit)?.first().copied(),
        commit => commit,
    };
    Ok([Some(sequence.head), theirs])
}

/// The paths that the rest of `sequence` may write, and those that it has written already.
fn scope(repo: &Repo, sequence: &PausedSequence, status: &Status) -> Result<BTreeSet<RepoPath>> {
    let mut changes = incoming(repo, sequence.kind, sequence.head, &sequence.remaining)?;
    if sequence.folder.ends_with("rebase-apply") {
        // This older kind of rebase has patches, and no list of commits.
        changes.extend(repo.changes_by_commit(sequence.head, sequence.origin.require_commit()?)?);
    }
    let coming = BTreeSet::from_iter(changes.iter().map(|change| &change.path));
    let unstaged = status.tracked_changes().filter(|it| it.is_unstaged() && !it.is_conflict());
    let in_the_way = Vec::from_iter(unstaged.filter(|it| {
        it.submodule.is_none() && (sequence.kind == Paused::Rebase || coming.contains(&it.path))
    }));
    if !in_the_way.is_empty() {
        let message =
            format_args!("the {} can't go on beside edits that are not staged", sequence.kind);
        return Err(Error::about_paths(
            Code::DirtyWorktree,
            message,
            in_the_way.iter().map(|it| &it.path),
        )
        .with_next_step(NextStep::StageOrRestore)
        .with_fact("operation", sequence.kind)
        .with_fact("worktreePath", repo.location()));
    }
    repo.require_clear_way(&changes)?;

    changes.extend(repo.tree_changes(sequence.origin.commit, Some(sequence.head))?);
    let involved = status.tracked_changes().filter(|it| it.index != '.').flat_map(|it| it.paths());
    Ok(changes.into_iter().map(|change| change.path).chain(involved.cloned()).collect())
}

/// Commits the resolution of a plain pick. Git's own `--continue` would strip every line of the
/// message that begins with `#`.
fn commit_pick(tx: &Transaction<'_>, sequence: &PausedSequence) -> Result<()> {
    let repo = tx.repo();
    let commit = repo.git(["commit", "--quiet", "--cleanup=whitespace"]);
    let commit = match (sequence.kind, sequence.stopped_at) {
        (Paused::Rebase, Some(picked)) if is_at_a_pick(sequence) => {
            // A rebase runs no hook that checks a commit, for the others either.
            commit.args(["--no-verify", &format!("--reuse-message={picked}")])
        }
        (Paused::CherryPick, Some(_)) => {
            let file = repo.git_dir().join("MERGE_MSG");
            let message = text::read_at_most(&file, 64).doing("read", &file)?;
            commit.arg("--file=-").input(without_conflict_list(&message))
        }
        _ => return Ok(()),
    };
    let commit = commit.config("rerere.enabled=false");
    tx.run(tx.with_reflog_action(sequence.command(), commit)).map(drop)
}

/// Whether a rebase has stopped at a commit that is to be copied, and not squashed or edited.
fn is_at_a_pick(rebase: &PausedSequence) -> bool {
    let done = rebase.note("done").unwrap_or_default();
    let is_pick =
        done.lines().last().is_some_and(|it| it.starts_with("pick ") || it.starts_with("p "));
    // Without such a line, Git commits it just as well.
    is_pick
        && rebase.note("message").is_some_and(|message| {
            without_conflict_list(message.as_bytes()).lines().any(|line| line.starts_with(b"#"))
        })
}

/// Git ends a message with its conflicts, behind the user's comment character.
fn without_conflict_list(message: &[u8]) -> Vec<u8> {
    let lines = Vec::from_iter(message.lines_with_terminator());
    let is_heading = |line: &&[u8]| line.trim_end().ends_with(b" Conflicts:");
    let heading = lines.iter().rposition(is_heading).filter(|&at| {
        let mark = &lines[at][..1];
        !mark[0].is_ascii_alphanumeric() && lines[at..].iter().all(|line| line.starts_with(mark))
    });
    let scissors = lines.iter().position(|line| line.contains_str("------ >8 ------"));
    lines[..scissors.or(heading).unwrap_or(lines.len())].concat()
}

impl Work {
    fn finish(&self, tx: &mut Transaction<'_>) -> Result<()> {
        let origin = &self.sequence.origin;
        if let Some(branch) = &origin.branch {
            self.record.iter().try_for_each(|record| record.write(tx, branch))?;
            let pushed =
                (self.sequence.kind == Paused::Rebase).then(|| republishing(tx.repo(), branch));
            pushed.transpose()?.flatten().iter().for_each(|warning| tx.warn(warning));
        }
        // Edits that an autostash has put back among these files were not there at the origin.
        let status = tx.repo().status()?;
        if !status.tracked_changes().any(|entry| self.scope.contains(&entry.path)) {
            tx.cover_sequence_from(origin);
        }
        Ok(())
    }
}

impl Operation for ContinueSequence {
    const NAME: &'static str = "conclude_merge";
    type Work = Work;
    type Outcome = Continued;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let (sequence, status) = (super::require_paused(repo)?, repo.exact_status()?);
        let message = match sequence.kind {
            Paused::Rebase => sequence.folder.join("message"),
            _ => repo.git_dir().join("MERGE_MSG"),
        };
        let resolution = Resolution::check(repo, &status, sides(repo, &sequence)?, &message)?;
        let is_split =
            sequence.noted_commit("amend").is_some_and(|amended| amended != sequence.head);
        if sequence.awaits_commits() && (is_split || sequence.stopped_at.is_none()) {
            let staged = status.entries.iter().filter(|entry| entry.is_staged());
            repo.require_none_changed(staged.map(|entry| &entry.path))?;
        }
        let untouched = resolution.untouched(repo)?;
        if !untouched.is_empty() {
            let why =
                "these are binary, or deleted or renamed on one side, and no side has been chosen";
            return Err(Error::about_paths(Code::Conflict, why, untouched)
                .with_next_step(NextStep::ChooseSide)
                .with_fact("stoppedAt", sequence.stopped_at));
        }
        let scope = scope(repo, &sequence, &status)?;

        let mut changes = Vec::new();
        for branch in &sequence.branches {
            changes.push(Change::advance_ref(branch.full_ref(), repo.find_branch(branch)?));
        }
        changes
            .extend([Change::resuming(repo, &sequence)?, Change::checkout(repo, scope.clone())?]);
        let record = sequence.note(BASE_NOTE).and_then(|note| BaseRecord::parse(&note));
        if let Some((record, branch)) = record.as_ref().zip(sequence.origin.branch.as_ref()) {
            changes.push(record.change(repo, branch)?);
        }
        let files = text::count(resolution.paths.len(), "resolved file");
        let summary =
            format!("go on with the {} of {}, with {files}", sequence.kind, sequence.origin);
        let (moves, pins) = (sequence.branches.clone(), sequence.commits_to_pin());
        resolution.reviewed(repo, &status, |resolution| {
            Plan::new(summary, Work { sequence, resolution, scope, record, has_run: false })
                .touching(changes)
                .moving(moves)
                .pinning(pins)
        })
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        work.resolution.stage(tx)?;
        let (repo, sequence) = (tx.repo(), &work.sequence);
        let (command, is_empty) = (sequence.command(), repo.status()?.counts().staged == 0);
        if !is_empty {
            commit_pick(tx, sequence)?;
        }
        let dropped = sequence.stopped_at.filter(|_| {
            is_empty && (sequence.kind != Paused::Rebase || !work.resolution.paths.is_empty())
        });
        dropped.iter().for_each(|commit| warn_of_empty(tx, *commit));
        if !repo.paused()?.is_empty() {
            let mut git =
                repo.git([command, if dropped.is_some() { "--skip" } else { "--continue" }]);
            if sequence.note(BASE_NOTE).is_some() {
                git = git.config("merge.directoryRenames=false");
            }
            run_on(tx, command, git)?;
        }
        work.has_run = true;
        if repo.paused()?.is_empty() { work.finish(tx) } else { tx.cover_paused_paths() }
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Continued> {
        let (sequence, now, next) = (&work.sequence, repo.head()?, repo.paused_sequence()?);
        verify_that(
            work.has_run && (next.is_some() || now.branch == sequence.origin.branch),
            format_args!("the {} has gone on", sequence.kind),
        )?;
        Ok(Continued {
            sequence: sequence.clone(),
            resolved: work.resolution.paths.clone(),
            head: now.require_commit()?,
            next,
            conflicts: repo.status()?.conflicts(),
        })
    }
}
