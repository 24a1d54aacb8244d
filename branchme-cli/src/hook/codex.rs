//! Codex. Its events are Claude Code's with a `turn_id`, and a command's folder is its `workdir`.

use branchme_core::checkpoint::Stay;
use serde_json::Value;

use super::{Adapter, Happening, claude};

pub(super) const ADAPTER: Adapter = Adapter {
    host: "codex",
    way_into_worktrees: "pass {path} as each command's workdir, and name its files by their full path",
    read,
    write: claude::write,
};

fn read<'a>(name: &str, event: &'a Value) -> Option<Happening<'a>> {
    event["turn_id"].as_str()?;
    Some(match claude::read(name, event)? {
        Happening::Step { causes, workdir, .. } if event["tool_name"].is_string() => {
            Happening::Step { causes, workdir, stay: Stay::Passing }
        }
        // Codex changes a call's arguments only for a hook that also approves it, so the server
        // finds the worktree itself.
        Happening::Call { .. } => Happening::steps(Vec::new(), None),
        happening => happening,
    })
}
