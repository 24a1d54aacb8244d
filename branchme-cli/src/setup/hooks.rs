//! The `hooks` object, which has the same shape in both hosts.

use serde_json::{Map, Value, json};

use super::Wish;
use super::edit::{Flaw, within};
use crate::shell::CommandLine;

/// Judging takes milliseconds. Making a worktree runs the user's hooks, and keeps the host's default.
const TIMEOUT_SECONDS: u32 = 10;

fn is_ours(hook: &Value) -> bool {
    let program = hook["command"].as_str().and_then(|command| command.strip_suffix(" hook"));
    program
        .and_then(|program| program.rsplit(['/', '\\']).next())
        .is_some_and(|name| name.starts_with("branchme"))
}

pub(super) fn set(
    file: &mut Map<String, Value>,
    events: &[(&str, Option<&str>)],
    wish: &Wish,
) -> Result<(), Flaw> {
    within(file, "hooks", |hooks| {
        for (event, matcher) in events {
            let was_listed = hooks.get(*event).is_some_and(|groups| *groups == json!([]));
            let groups = hooks
                .entry(*event)
                .or_insert(json!([]))
                .as_array_mut()
                .ok_or(format!("\"hooks.{event}\" is no list"))?;
            match wish {
                Wish::Present { program } => add(
                    groups,
                    event,
                    *matcher,
                    CommandLine::new(program).args(["hook"]).to_string(),
                ),
                Wish::Absent => groups.retain_mut(keeps_others),
            }
            if groups.is_empty() && !was_listed {
                hooks.shift_remove(*event);
            }
        }
        Ok(())
    })
}

/// One that is there keeps what the user has made of it, and only learns where the program is.
fn add(groups: &mut Vec<Value>, event: &str, matcher: Option<&str>, command: String) {
    let mut hooks =
        groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten();
    if let Some(ours) = hooks.find(|hook| is_ours(hook)) {
        ours["command"] = command.into();
        return;
    }
    let mut hook = json!({ "type": "command", "command": command });
    if !event.starts_with("Worktree") {
        hook["timeout"] = TIMEOUT_SECONDS.into();
    }
    groups.push(
        matcher
            .map(|matcher| ("matcher", json!(matcher)))
            .into_iter()
            .chain([("hooks", json!([hook]))])
            .collect(),
    );
}

/// Takes ours out of `group`, and says whether the group is still wanted.
fn keeps_others(group: &mut Value) -> bool {
    let Some(hooks) = group
        .get_mut("hooks")
        .and_then(Value::as_array_mut)
        .filter(|hooks| hooks.iter().any(is_ours))
    else {
        return true;
    };
    hooks.retain(|hook| !is_ours(hook));
    !hooks.is_empty()
}
