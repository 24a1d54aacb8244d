//! Runs Git's sequencer until it has finished, or needs someone.

use crate::ops::sync::names_for_moving_aside;
use crate::process::Command;
use crate::repo::{Paused, TreeChange};
use crate::{Code, ObjectId, Repo, RepoPath, Result, Transaction};

/// Runs `git`, which is a step of the subcommand `command`, and skips the commits that turn out
/// to change nothing. Gives the paths that conflict, if it stops at any.
pub(super) fn run_on(
    tx: &Transaction<'_>,
    command: &str,
    mut git: Command,
) -> Result<Vec<RepoPath>> {
    let repo = tx.repo();
    let mut skipped = Vec::new();
    loop {
        // Git would open an editor for a message that it has prepared already.
        let unattended = git.env("GIT_EDITOR", "true").config("rerere.enabled=false");
        let failure = match tx.run(tx.with_reflog_action(command, unattended)) {
            Ok(_) => return Ok(Vec::new()),
            Err(failure) if failure.code() == Code::GitFailed => failure,
            Err(failure) => return Err(failure),
        };
        let status = repo.status()?;
        let Some(sequence) = repo.paused_sequence()? else { return Err(failure) };
        let conflicts = status.conflicts();
        if !conflicts.is_empty() {
            return Ok(conflicts);
        }
        // A rebase drops such commits itself.
        let is_empty = sequence.kind != Paused::Rebase && status.counts().staged == 0;
        match sequence.stopped_at {
            Some(commit) if is_empty && !skipped.contains(&commit) => {
                warn_of_empty(tx, commit);
                skipped.push(commit);
            }
            _ => return Err(failure),
        }
        git = repo.git([command, "--skip"]);
    }
}

pub(super) fn warn_of_empty(tx: &Transaction<'_>, commit: ObjectId) {
    tx.warn(format_args!("commit {} would change nothing here, and is left out", commit.short()));
}

/// The files that taking `commits` onto `head` may write, or taking them back if `kind` says so.
pub(super) fn incoming(
    repo: &Repo,
    kind: Paused,
    head: ObjectId,
    commits: &[ObjectId],
) -> Result<Vec<TreeChange>> {
    let mut changes = Vec::new();
    for &commit in commits {
        let mut sides = [repo.parents(commit)?.first().copied(), Some(commit)];
        if kind == Paused::Revert {
            sides.reverse();
        }
        let own = repo.tree_changes(sides[0], sides[1])?;
        // Git follows a file that has another name here.
        let mut may_be_renamed = false;
        for change in &own {
            may_be_renamed |= change.outgoing.is_some() != repo.has_path(head, &change.path)?;
        }
        if may_be_renamed && let [Some(from), Some(to)] = sides {
            changes.extend(repo.forecast_pick(head, from, to)?.changes);
        }
        changes.extend(own);
    }
    changes.extend(names_for_moving_aside(repo, &changes)?);
    Ok(changes)
}
