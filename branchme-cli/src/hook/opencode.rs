//! opencode. It has no hooks that run a command, so `setup/opencode.mts` passes its events on.

use branchme_core::checkpoint::Cause;
use serde_json::{Value, json};

use super::{Adapter, Answer, Happening, tool_input};

pub(super) const ADAPTER: Adapter = Adapter {
    host: "opencode",
    way_into_worktrees: "pass {path} as each command's workdir, and name its files by their full path",
    read,
    write,
};

fn read<'a>(name: &str, event: &'a Value) -> Option<Happening<'a>> {
    let (tool, input) = (event["tool_name"].as_str().unwrap_or_default(), &event["tool_input"]);
    let shell = |causes| Happening::steps(causes, input["workdir"].as_str());
    Some(match (name, tool) {
        ("session.created", _) => Happening::Arrival,
        ("chat.message", _) => Happening::of(Cause::Prompt),
        ("session.idle", _) => Happening::of(Cause::Stop),
        ("tool.execute.before", "bash") => shell(tool_input::command(input)),
        ("tool.execute.after", "bash") => shell(tool_input::ended_command(input)),
        ("tool.execute.before", "edit" | "multiedit" | "write") => {
            Happening::of(tool_input::edit(input, &["filePath"]))
        }
        ("tool.execute.before", "apply_patch" | "patch") => {
            Happening::of(tool_input::patch(input["patchText"].as_str()?))
        }
        ("tool.execute.before", _) => Happening::Call { tool: tool.strip_prefix("branchme_")? },
        _ => return None,
    })
}

fn write(_: &str, answer: Answer) -> Value {
    match answer {
        Answer::Denial(reason) => json!({ "denial": reason }),
        Answer::Context(text) => json!({ "context": text }),
        Answer::Arguments(arguments) => json!({ "arguments": arguments }),
    }
}
