//! What `conclude_merge` says of a rebase, cherry-pick or revert.

use super::conclude_merge::{ConcludeMergeTool, Details, Heads};
use crate::ops::{AbortSequence, ContinueSequence, Continued, SequenceAborted};
use crate::repo::{Paused, PausedSequence};
use crate::tools::prelude::*;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SequenceDetails {
    action: &'static str,
    status: Status,
    operation: Paused,
    repo_root: String,
    branch: Option<BranchName>,
    /// The commit from before it began, and the one now.
    heads: Heads,
    head: ObjectId,
    resolved_paths: Vec<shapes::PathObject>,
    /// The commit that it has paused at next, and the paths that conflict there.
    stopped_at: Option<ObjectId>,
    conflicts: Vec<RepoPath>,
}

/// `paused` is a stop without a conflict, such as an interactive rebase's `edit`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Concluded,
    ConflictKept,
    Paused,
    Aborted,
}

impl SequenceDetails {
    /// `head` is `None` if it is back at its origin.
    fn new(repo: &Repo, sequence: &PausedSequence, status: Status, head: Option<ObjectId>) -> Self {
        let before = sequence.origin.commit.unwrap_or(sequence.head);
        let head = head.unwrap_or(before);
        Self {
            action: ConcludeMergeTool::NAME,
            status,
            operation: sequence.kind,
            repo_root: repo.location().to_string(),
            branch: sequence.origin.branch.clone(),
            heads: Heads { before, after: head },
            head,
            resolved_paths: Vec::new(),
            stopped_at: None,
            conflicts: Vec::new(),
        }
    }
}

fn name(sequence: &PausedSequence) -> String {
    sequence.origin.branch.as_ref().map_or_else(|| "the detached HEAD".to_owned(), quoted)
}

impl Describe for ContinueSequence {
    fn describe(&self, repo: &Repo, done: &Continued) -> Reply {
        continued(repo, done).into_json()
    }
}

pub(super) fn continued(repo: &Repo, done: &Continued) -> Reply<Details> {
    let (kind, branch) = (done.sequence.kind, name(&done.sequence));
    let stopped_at = done.next.as_ref().and_then(|next| next.stopped_at);
    let at = stopped_at.unwrap_or(done.head).short();
    let (status, text) = match &done.next {
        None => (Status::Concluded, format!("Finished the {kind}; {branch} is at {}.", done.head)),
        Some(_) if done.conflicts.is_empty() => (
            Status::Paused,
            format!(
                "The {kind} has gone on, and paused at {at}. Call conclude_merge again to go on."
            ),
        ),
        Some(_) => {
            let conflict = shapes::kept_conflicts(kind, &done.conflicts);
            (Status::ConflictKept, format!("The next commit to conflict is {at}. {conflict}"))
        }
    };
    let details = SequenceDetails {
        resolved_paths: shapes::path_objects(&done.resolved),
        stopped_at,
        conflicts: shapes::listed(&done.conflicts),
        ..SequenceDetails::new(repo, &done.sequence, status, Some(done.head))
    };
    Reply::new(text, Details::Sequence(details))
}

impl Describe for AbortSequence {
    fn describe(&self, repo: &Repo, done: &SequenceAborted) -> Reply {
        aborted(repo, done).into_json()
    }
}

pub(super) fn aborted(
    repo: &Repo,
    SequenceAborted { sequence, is_clean, .. }: &SequenceAborted,
) -> Reply<Details> {
    let kind = sequence.kind;
    let text = format!("Aborted the {kind}; {} is where it was.", name(sequence));
    let edits = (!is_clean).then(|| format!("edits of files outside the {kind} remain"));
    Reply::new(text, Details::Sequence(SequenceDetails::new(repo, sequence, Status::Aborted, None)))
        .warning(edits)
}
