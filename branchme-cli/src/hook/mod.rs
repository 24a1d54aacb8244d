//! The hook protocol of Claude Code and Codex. Stdout carries the answer alone, and silence is
//! no opinion: an "allow" would skip the user's own permission prompt.

mod tool_use;
mod worktree;

use std::io::Read;

use branchme_core::guard::Decision;
use branchme_core::{Error, Result};
use serde_json::{Value, json};

use crate::app::App;
use crate::ui;

/// An event carries the whole content of a file that is to be written.
const INPUT_LIMIT: u64 = 64 << 20;

pub(crate) fn answer(app: &App, input: impl Read) -> Result<()> {
    let mut json = Vec::new();
    let event: Value = input
        .take(INPUT_LIMIT)
        .read_to_end(&mut json)
        .and_then(|_| Ok(serde_json::from_slice(&json)?))
        .map_err(|cause| {
            Error::invalid(format_args!("the event is not JSON of at most 64 MiB: {cause}"))
        })?;
    let field = |name: &str| {
        event[name].as_str().ok_or_else(|| Error::invalid(format_args!("the event has no {name}")))
    };
    let session = match field("cwd") {
        Ok(cwd) => app.session.moved_to(app.absolute(cwd)?),
        Err(_) => app.session.clone(),
    };

    let name = field("hook_event_name")?;
    let reply = |members: &[(&str, &str)]| {
        let output: Value = [("hookEventName", name)].iter().chain(members).copied().collect();
        ui::answer_json(json!({ "hookSpecificOutput": output }));
    };
    match name {
        "PreToolUse" => {
            if let Decision::Deny { reason } =
                tool_use::judge(&session, field("tool_name")?, &event["tool_input"])
            {
                reply(&[("permissionDecision", "deny"), ("permissionDecisionReason", &reason)]);
            }
        }
        "SessionStart" if session.repo().is_ok() => {
            reply(&[("additionalContext", &session.context())])
        }
        "WorktreeCreate" => ui::answer_raw(
            app.change(|_| worktree::create(&session, field("name")?))?.into_string(),
        ),
        "WorktreeRemove" => {
            app.change(|_| worktree::remove(&session, field("worktree_path")?.parse()?))?
        }
        _ => {}
    }
    Ok(())
}
