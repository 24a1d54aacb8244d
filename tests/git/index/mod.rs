//! Staging, restoring, reverting and committing.

mod commit;
mod consent;
mod layouts;
mod restore;
mod revert;
mod secrets;
mod stage;

use branchme_tests::{Dir, Value, json};

/// `arguments`, with the `HEAD` and index that `repo` has now.
fn expecting(repo: &Dir, mut arguments: Value) -> Value {
    let repo = repo.session().repo().unwrap();
    arguments["expectedHead"] = json!(repo.head().unwrap().commit);
    arguments["expectedIndex"] = json!(repo.index_fingerprint().unwrap());
    arguments
}

fn files(repo: &Dir, paths: &[&str]) -> Value {
    expecting(repo, json!({ "paths": paths }))
}

fn with(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}

/// Previews a restore, and returns the arguments that apply it.
fn reviewed(repo: &Dir, arguments: Value) -> Value {
    let mut preview = repo.ok("restore_paths", with(arguments.clone(), "preview", true));
    with(with(arguments, "expectedFiles", preview["expectedFiles"].take()), "discardChanges", true)
}

fn reverting(repo: &Dir, commit: &str) -> Value {
    expecting(repo, json!({ "commit": commit }))
}

fn committing() -> Value {
    json!({ "action": "commit", "message": "feat: add it" })
}

fn status(repo: &Dir) -> String {
    repo.git(&["status", "--porcelain"])
}

fn unborn() -> Dir {
    let repo = Dir::repo();
    repo.git(&["switch", "--quiet", "--orphan", "fresh"]);
    repo
}

/// A merge that is paused at a conflict in `README.md`.
fn paused_merge() -> Dir {
    let repo = Dir::repo();
    repo.worktree("topic").commit("README.md", "theirs\n");
    repo.commit("README.md", "ours\n");
    repo.try_git(&["merge", "topic"]).unwrap_err();
    repo
}
