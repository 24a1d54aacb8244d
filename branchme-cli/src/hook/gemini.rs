//! Gemini CLI. Its `SessionStart` and the reply to that are the same as Claude Code's.

use branchme_core::checkpoint::Cause;
use serde_json::{Value, json};

use super::{Adapter, Answer, Happening, tool_input};

pub(super) const ADAPTER: Adapter = Adapter {
    host: "gemini",
    way_into_worktrees: "ask the user to add {path} with /directory add, and pass it as each command's dir_path",
    read,
    write,
};

fn read<'a>(name: &str, event: &'a Value) -> Option<Happening<'a>> {
    let (tool, input) = (event["tool_name"].as_str().unwrap_or_default(), &event["tool_input"]);
    let shell = |causes| Happening::steps(causes, input["dir_path"].as_str());
    Some(match (name, tool) {
        ("BeforeAgent", _) => Happening::of(Cause::Prompt),
        ("AfterAgent", _) => Happening::of(Cause::Stop),
        ("BeforeTool", "run_shell_command") => shell(tool_input::command(input)),
        ("AfterTool", "run_shell_command") => shell(tool_input::ended_command(input)),
        ("BeforeTool", "write_file" | "replace") => {
            Happening::of(tool_input::edit(input, &["file_path"]))
        }
        ("BeforeTool", _) => Happening::Call { tool: tool.strip_prefix("mcp_branchme_")? },
        _ => return None,
    })
}

fn write(name: &str, answer: Answer) -> Value {
    let output = match answer {
        Answer::Denial(reason) => return json!({ "decision": "deny", "reason": reason }),
        Answer::Context(text) => json!({ "hookEventName": name, "additionalContext": text }),
        Answer::Arguments(arguments) => json!({ "hookEventName": name, "tool_input": arguments }),
    };
    json!({ "hookSpecificOutput": output })
}
