//! Claude Code. An event's folder follows `cd`, `EnterWorktree` and an isolated subagent.

use branchme_core::checkpoint::Cause;
use serde_json::{Value, json};

use super::{Adapter, Answer, Happening, tool_input};

pub(super) const ADAPTER: Adapter = Adapter {
    host: "claude",
    way_into_worktrees: r#"call EnterWorktree {"path":{path}}"#,
    read,
    write,
};

pub(super) fn read<'a>(name: &str, event: &'a Value) -> Option<Happening<'a>> {
    let (tool, input) = (event["tool_name"].as_str().unwrap_or_default(), &event["tool_input"]);
    let shell = |causes| Happening::steps(causes, input["workdir"].as_str());
    Some(match (name, tool) {
        ("SessionStart" | "SubagentStart", _)
        | ("PostToolUse", "EnterWorktree" | "ExitWorktree") => Happening::Arrival,
        ("UserPromptSubmit", _) => Happening::of(Cause::Prompt),
        ("Stop" | "SubagentStop", _) => Happening::of(Cause::Stop),
        ("PreToolUse", "Bash" | "Monitor" | "shell") => shell(tool_input::command(input)),
        ("PostToolUse" | "PostToolUseFailure", "Bash" | "shell") => {
            shell(tool_input::ended_command(input))
        }
        ("PreToolUse", "Edit" | "MultiEdit" | "Write" | "NotebookEdit") => {
            Happening::of(tool_input::edit(input, &["file_path", "notebook_path"]))
        }
        ("PreToolUse", "apply_patch") => {
            Happening::of(tool_input::patch(input["command"].as_str()?))
        }
        // It may remove the worktree with all that is in it.
        ("PreToolUse", "ExitWorktree") => {
            Happening::of(Cause::Command { command: tool.to_owned() })
        }
        ("PreToolUse", _) => {
            let (server, tool) = tool.strip_prefix("mcp__")?.rsplit_once("__")?;
            server.contains("branchme").then_some(Happening::Call { tool })?
        }
        _ => return None,
    })
}

pub(super) fn write(name: &str, answer: Answer) -> Value {
    let output = match answer {
        Answer::Denial(reason) => {
            json!({ "hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason })
        }
        Answer::Context(text) => json!({ "hookEventName": name, "additionalContext": text }),
        // Without a decision, the user is still asked.
        Answer::Arguments(arguments) => json!({ "hookEventName": name, "updatedInput": arguments }),
    };
    json!({ "hookSpecificOutput": output })
}
