//! Managed worktrees, the bare layout, and what a new worktree is given.

mod bare;
mod carry;
mod managed;
mod provision;
mod settings;
mod setup_script;

use branchme_core::ops::bare::CloneLayout;
use branchme_tests::{Dir, Outcome, Sandbox, Value, json};

/// A bare layout of the repository `seed`, with two shared files. It gives the worktree `main`.
fn layout() -> Dir {
    let sandbox = Sandbox::new();
    let seed = sandbox.repo("seed", &[]);
    seed.commit("f", "1\n2\n3\n4\n5\n6\n7\n");
    seed.git(&["branch", "published"]);
    let root = sandbox.dir("project");
    let request = CloneLayout::new(seed.path.as_str(), root.path.as_str().parse().unwrap());
    seed.session().clone_layout(&request).unwrap();
    root.write(".shared-env/.env", "shared\n").write(".shared-env/api/keys", "not ignored\n");
    sandbox.dir("project/main")
}

fn act(action: &str, branch: &str) -> Value {
    json!({ "action": action, "branch": branch })
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

#[track_caller]
fn create(from: &Dir, branch: &str) -> Dir {
    from.sandbox
        .dir(from.ok("worktree", act("create", branch))["worktree"]["path"].as_str().unwrap())
}

fn on_new_branch(name: &str) -> Value {
    json!({ "name": name, "mode": "new-branch", "branch": name, "baseRef": "HEAD" })
}

fn link(dir: &Dir, name: &str, target: impl AsRef<std::path::Path>) {
    std::os::unix::fs::symlink(target, dir.path.join(name)).unwrap();
}

fn status(dir: &Dir) -> String {
    dir.git(&["status", "--porcelain", "--", ".", ":!api"])
}

#[track_caller]
fn says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}

/// Makes the call, and shows that an undo takes all of it back. `look` sees the state between.
#[track_caller]
fn undoable(dir: &Dir, tool: &str, arguments: Value, look: impl FnOnce(&Outcome)) {
    let before = dir.state();
    let done = dir.call(tool, arguments);
    done.ok();
    look(&done);
    dir.undo(&done);
    before.assert_same(&dir.state());
}
