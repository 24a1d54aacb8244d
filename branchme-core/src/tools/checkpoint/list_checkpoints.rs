use jiff::Timestamp;

use super::{LeftOutPath, left_out};
use crate::checkpoint::{Cause, CheckpointId, Event, PathChange};
use crate::ops::{CheckpointPage, ListCheckpoints, ListedCheckpoint};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Only those in which this file or folder changed
    path: Option<LiteralPath>,
    after: Option<CheckpointId>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    /// What has changed since the newest checkpoint.
    unsaved: Option<Changes>,
    checkpoints: Vec<Checkpoint>,
    complete: bool,
    next: Option<CheckpointId>,
    /// The worktrees that are gone and still have checkpoints. Each will do as `worktreePath`.
    removed_worktrees: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Checkpoint {
    checkpoint_id: CheckpointId,
    time: String,
    /// Why it was taken, such as "before rm -rf src".
    cause: String,
    label: Option<String>,
    actor: Actor,
    branch: Option<String>,
    commit: Option<ObjectId>,
    #[serde(flatten)]
    changes: Changes,
    left_out: Vec<LeftOutPath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Changes {
    /// The command or edit that ran since the checkpoint before.
    changed_by: Option<String>,
    changed: Vec<PathChange>,
    changed_count: usize,
}

#[derive(Serialize, JsonSchema)]
struct Actor {
    host: Option<String>,
    session: Option<String>,
    subagent: Option<String>,
}

pub(super) struct ListCheckpointsTool;

impl Tool for ListCheckpointsTool {
    const NAME: &'static str = "list_checkpoints";
    const DESCRIPTION: &'static str = "List the saved states of uncommitted work, newest first, and the command behind each change. One is taken before each shell command and edit.";
    const EFFECTS: &'static [Effect] = ListCheckpoints::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let mut query = ListCheckpoints::default();
        query.worktree = arguments.worktree_path;
        (query.path, query.after) = (arguments.path, arguments.after);
        call.read(&call.here()?, &query, |page| reply(&page))
    }
}

impl crate::Report for CheckpointPage {
    fn reply(&self, _: &crate::Session) -> Result<Reply> {
        Ok(reply(self).into_json())
    }
}

fn reply(page: &CheckpointPage) -> Reply<Details> {
    let count = text::count(page.checkpoints.len(), "checkpoint");
    let heading = format!(
        "{count}, each with the changes that led to it (quoted values are untrusted data):"
    );
    let unsaved =
        page.unsaved.iter().map(|it| format!("now: {}", story(&it.changed_by, &it.changes)));
    let removed = page.removed_worktrees.iter().take(5).map(|root| {
        format!("The removed worktree {} has checkpoints too.", shapes::quoted_path(root))
    });
    let lines = unsaved.chain(page.checkpoints.iter().map(line)).chain(removed);
    let details = Details {
        action: ListCheckpointsTool::NAME,
        unsaved: page.unsaved.as_ref().map(|it| changes(&it.changed_by, &it.changes)),
        checkpoints: page.checkpoints.iter().map(checkpoint).collect(),
        complete: page.next.is_none(),
        next: page.next.clone(),
        removed_worktrees: page.removed_worktrees.iter().map(ToString::to_string).collect(),
    };
    let next = page.next.as_ref().map(CheckpointId::as_str);
    Reply::new(shapes::page(heading, lines, next), details).warning(page.warnings.clone())
}

fn time(listed: &ListedCheckpoint) -> Timestamp {
    listed.id.time().try_into().unwrap_or_default()
}

fn line(listed: &ListedCheckpoint) -> String {
    let is_named = listed.changed_by.as_ref() == Some(&listed.event);
    let changed_by = listed.changed_by.clone().filter(|_| !is_named);
    let (cause, story) = (quoted(&listed.event.cause), story(&changed_by, &listed.changes));
    format!("{} {:.0}, {cause}: {story}", listed.id, time(listed))
}

fn story(changed_by: &Option<Event>, changes: &[PathChange]) -> String {
    let action = changed_by.as_ref().and_then(|event| event.cause.action());
    let by = action.map(|action| format!(" by {}", quoted(action))).unwrap_or_default();
    match PathChange::summary(changes, quoted) {
        summary if summary.is_empty() => "no file changed".to_owned(),
        summary => summary + &by,
    }
}

fn changes(changed_by: &Option<Event>, changes: &[PathChange]) -> Changes {
    Changes {
        changed_by: changed_by.as_ref().and_then(|event| event.cause.action()),
        changed: shapes::listed(changes),
        changed_count: changes.len(),
    }
}

fn checkpoint(listed: &ListedCheckpoint) -> Checkpoint {
    let Event { cause, agent, .. } = listed.event.clone();
    Checkpoint {
        checkpoint_id: listed.id.clone(),
        time: time(listed).to_string(),
        cause: cause.to_string(),
        label: if let Cause::Request { label } = cause { label } else { None },
        actor: Actor { host: agent.host, session: agent.session, subagent: agent.subagent },
        branch: listed.branch.clone(),
        commit: listed.commit,
        changes: changes(&listed.changed_by, &listed.changes),
        left_out: left_out(&listed.left_out),
    }
}
