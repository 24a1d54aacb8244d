//! Finds the command or the files in a tool's input.

use branchme_core::Session;
use branchme_core::guard::{Decision, Rules};
use serde_json::Value;

use crate::shell::CommandLine;

/// How a patch of Codex names the files that it touches.
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

pub(super) fn judge(session: &Session, tool: &str, input: &Value) -> Decision {
    let command = match &input["command"] {
        Value::Array(argv) => {
            CommandLine::new("exec").args(argv.iter().filter_map(Value::as_str)).to_string()
        }
        command => command.as_str().unwrap_or_default().to_owned(),
    };
    let written = match tool {
        "Bash" | "shell" => {
            match session.guard(&in_folder(&input["workdir"], &command), Rules::All) {
                // Codex also takes a patch through its shell.
                Decision::Allow if command.trim_start().starts_with("apply_patch") => {
                    patched_files(&command)
                }
                decision => return decision,
            }
        }
        "apply_patch" => patched_files(&command),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            ["file_path", "notebook_path"].iter().filter_map(|key| input[key].as_str()).collect()
        }
        _ => Vec::new(),
    };
    written
        .iter()
        .map(|path| session.guard_write(path, Rules::All))
        .find(|decision| *decision != Decision::Allow)
        .unwrap_or(Decision::Allow)
}

fn in_folder(folder: &Value, command: &str) -> String {
    match folder.as_str() {
        Some(folder) => {
            format!("{} || exit\n{command}", CommandLine::new("cd").args(["--", folder]))
        }
        None => command.to_owned(),
    }
}

fn patched_files(patch: &str) -> Vec<&str> {
    let named = patch.lines().filter_map(|line| {
        PATCH_HEADERS.iter().find_map(|header| line.trim_start().strip_prefix(header))
    });
    named.map(str::trim).collect()
}
