//! Works out, by reading, how far an operation got before its caller was killed.

use super::snapshot::differing_for_git;
use super::{Change, Entry, FileState, Position, Span};
use crate::repo::Head;
use crate::{BranchName, Code, Error, NextStep, Repo, Result};

/// How far one change of a killed operation got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completion {
    NotBegun,
    Reached,
    HalfDone,
    /// Someone else has moved it since.
    Overtaken,
}

/// Compares a change that `entry` `planned` with how it is `now`. It gives `None` where the change
/// says nothing about how far the operation got.
pub(crate) fn assess(
    repo: &Repo,
    entry: &Entry,
    planned: &Change,
    now: &Change,
) -> Result<Option<Completion>> {
    use Completion::{HalfDone, NotBegun, Overtaken, Reached};
    let reached_if = |is_there: bool, otherwise| if is_there { Reached } else { otherwise };
    Ok(Some(match (planned, now) {
        (
            Change::External { .. }
            | Change::Repository { .. }
            | Change::Edits { .. }
            | Change::WorktreeFor { .. },
            _,
        ) => {
            return Ok(None);
        }
        _ if planned.is_fetch() => return Ok(None),
        _ if planned.left_paused(repo)?.is_some() => HalfDone,
        (Change::Head { commits: true, .. }, _) if now.is_unchanged() => NotBegun,
        // What was to stay as it is, or to move in a way not known, may not have needed to.
        _ if now.is_unchanged() && planned.is_unchanged() => return Ok(None),
        _ if now.is_unchanged() => NotBegun,
        // An upstream is written before its branch, which a later namesake must not inherit.
        (Change::Config { span, .. }, _)
            if span.before.is_empty()
                && let [branch] = &planned.branches()[..]
                && repo.find_branch(branch)?.is_none() =>
        {
            HalfDone
        }
        (Change::Ref { name, span }, Change::Ref { span: now, .. }) => {
            reached_if(now.after == span.after || was_moved_by(repo, name, entry)?, Overtaken)
        }
        (Change::Head { span, .. }, Change::Head { span: now, .. })
            if !entry.accounts_for(span, &now.after.head) =>
        {
            Overtaken
        }
        (Change::Head { worktree, span, .. }, Change::Head { span: now, .. }) => {
            let (branch, is_idle) =
                (&now.after.head.branch, repo.within(worktree, Repo::paused)?.is_empty());
            if *branch == span.after.head.branch
                && now.after.merge == span.after.merge
                && (is_idle || !span.after.merge.is_empty())
            {
                Reached
            } else {
                HalfDone
            }
        }
        (Change::Checkout { span, .. }, Change::Checkout { span: now, .. }) => reached_if(
            differing_for_git(&now.after.uncommitted, &span.after.uncommitted).is_empty(),
            HalfDone,
        ),
        (
            Change::Worktree { span: Span { after: Some(planned), .. }, .. },
            Change::Worktree { span: Span { after: Some(now), .. }, .. },
        ) if planned.head != now.head => Overtaken,
        (Change::Worktree { .. }, Change::Worktree { span, .. }) => {
            reached_if(span.before.is_some() != span.after.is_some(), HalfDone)
        }
        // Git writes an index in one step, but files one by one.
        (Change::Files { span, .. }, _) if planned.is_unchanged() => {
            reached_if(now.paths().len() == span.before.len(), HalfDone)
        }
        (Change::Files { span, .. }, Change::Files { span: now, .. }) => {
            let is_reached = |(path, file): (_, &FileState)| match span.after.get(path) {
                // Git writes it, so its bytes were not known.
                Some(FileState::Indexed) => {
                    *file != FileState::Missing && span.before.get(path) != Some(file)
                }
                goal => goal == Some(file),
            };
            reached_if(now.after.iter().all(is_reached), HalfDone)
        }
        _ => reached_if(planned.is_unchanged() || planned == now, HalfDone),
    }))
}

fn was_moved_by(repo: &Repo, name: &str, entry: &Entry) -> Result<bool> {
    let last = repo.git([
        "log",
        "--walk-reflogs",
        "--max-count=1",
        "--no-show-signature",
        "--format=%gs",
        name,
        "--",
    ]);
    let printed = last.output()?.stdout;
    let message = String::from_utf8_lossy(&printed);
    // A program's `update-ref` leaves no message, and its `reset` names a full id.
    let reset_to = message.trim_end().strip_prefix("reset: moving to ");
    let is_a_programs = message.trim().is_empty()
        || message.starts_with("branch:")
        || reset_to.is_some_and(|target| target.parse::<crate::ObjectId>().is_ok());
    Ok(message.contains(entry.id.as_str()) || entry.lacks_reflog_action && is_a_programs)
}

impl Entry {
    /// Whether `head` is where this operation began or was going, or on a branch that it moves.
    fn accounts_for(&self, span: &Span<Position>, head: &Head) -> bool {
        let moves = |branch: &BranchName| {
            self.changes.iter().any(
                |change| matches!(change, Change::Ref { name, .. } if *name == branch.full_ref()),
            )
        };
        *head == span.before.head
            || *head == span.after.head
            || head.branch.as_ref().map_or(self.lacks_reflog_action, moves)
    }

    /// Whether someone else has moved a ref or `HEAD` that this unfinished operation touches.
    pub fn is_overtaken(&self, repo: &Repo) -> Result<bool> {
        for planned in self
            .changes
            .iter()
            .filter(|change| matches!(change, Change::Ref { .. } | Change::Head { .. }))
        {
            if assess(repo, self, planned, &planned.reread(repo)?)? == Some(Completion::Overtaken) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn interrupted(&self) -> Error {
        let (id, tool, summary) = (&self.id, &self.tool, &self.summary);
        Error::new(
            Code::Interrupted,
            format_args!("operation {id} ({tool}: {summary}) was interrupted half way"),
        )
        .with_next_step(NextStep::RollBack { id: id.to_string() })
        .with_fact("operationId", id)
        .with_fact("tool", tool)
    }
}
