//! Finds the command or the files in the input of a host's tool.

use branchme_core::checkpoint::Cause;
use serde_json::Value;

use crate::shell::CommandLine;

/// How a patch names the files that it touches.
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// What a shell is about to do. Codex also takes a patch through its shell.
pub(super) fn command(input: &Value) -> Vec<Cause> {
    let command = text_of(&input["command"]);
    let patch = command.trim_start().starts_with("apply_patch").then(|| patch(&command));
    [Cause::Command { command }].into_iter().chain(patch).collect()
}

/// What a shell has done.
pub(super) fn ended_command(input: &Value) -> Vec<Cause> {
    vec![Cause::CommandEnded { command: text_of(&input["command"]) }]
}

/// An edit of the file that one of `keys` names.
pub(super) fn edit(input: &Value, keys: &[&str]) -> Cause {
    let paths = keys.iter().filter_map(|key| input[key].as_str());
    Cause::Edit { paths: paths.map(str::to_owned).collect() }
}

/// An edit of each file that `patch` names.
pub(super) fn patch(patch: &str) -> Cause {
    let named = patch.lines().filter_map(|line| {
        PATCH_HEADERS.iter().find_map(|header| line.trim_start().strip_prefix(header))
    });
    Cause::Edit { paths: named.map(|path| path.trim().to_owned()).collect() }
}

/// A command may come as a script or as an argv.
fn text_of(command: &Value) -> String {
    match command {
        Value::Array(argv) => {
            CommandLine::new("exec").args(argv.iter().filter_map(Value::as_str)).to_string()
        }
        command => command.as_str().unwrap_or_default().to_owned(),
    }
}
