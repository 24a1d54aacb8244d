//! A host's sandbox keeps the Git directory read-only for commands. Our MCP server runs outside it.

use branchme_core::{Code, Environment, Error};

/// The variables by which Codex and Claude Code mark a sandboxed command.
const MARKS: [&str; 3] = ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "SANDBOX_RUNTIME"];

/// The hint for `error` if a sandbox has caused it, where `tool` does what the command was to do.
pub(crate) fn way_out(error: &Error, tool: Option<&str>) -> Option<String> {
    let says = |words| error.message().contains(words);
    let is_marked = || MARKS.iter().any(|name| Environment::inherited().get(name).is_some());
    let is_the_cause =
        matches!(error.code(), Code::Io | Code::JournalUnavailable | Code::GitFailed)
            && (says("Read-only file system")
                || (says("Operation not permitted") || says("Permission denied")) && is_marked());
    is_the_cause.then(|| match tool {
        Some(tool) => format!(
            "In an agent's sandbox the Git directory is read-only. Call BranchMe's MCP tool {tool} instead, which runs outside it."
        ),
        None => "In an agent's sandbox this can't write. Ask the user to run it in a terminal.".to_owned(),
    })
}
