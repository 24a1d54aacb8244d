//! Calls of `herdr_worktree`, against the stand-in.

use branchme_tests::{Dir, Value, json};

use super::Call;

pub const TOOL: &str = "herdr_worktree";

pub fn enter(repo: &Dir) {
    repo.enter_herdr(env!("CARGO_BIN_EXE_herdr-stand-in"));
}

/// Herdr chooses the place, so the journal can't know it beforehand.
pub fn create(repo: &Dir) -> Call {
    super::topic(repo);
    enter(repo);
    (TOOL, json!({ "operation": "create", "branch": "fix" }))
}

pub fn create_at_a_path(repo: &Dir) -> Call {
    let (tool, mut arguments) = create(repo);
    arguments["path"] = repo.sandbox.path("trees/fix").as_str().into();
    (tool, arguments)
}

/// Opens the worktree that `removal` names as a workspace, to remove that instead.
fn through_herdr(repo: &Dir, (_, removal): Call) -> Call {
    enter(repo);
    let opened = repo.ok(TOOL, json!({ "operation": "open", "path": removal["worktreePath"] }));
    let force = removal["discardChanges"] == Value::Bool(true);
    (TOOL, json!({ "operation": "remove", "workspace": opened["workspaceId"], "force": force }))
}

pub fn remove(repo: &Dir) -> Call {
    through_herdr(repo, super::remove_worktree(repo))
}

pub fn remove_dirty(repo: &Dir) -> Call {
    through_herdr(repo, super::remove_dirty_worktree(repo))
}
