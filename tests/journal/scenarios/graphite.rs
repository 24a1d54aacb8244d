//! Calls of `graphite`, against the real `gt`.

use branchme_tests::{Dir, Value, json};

use super::Call;

pub const TOOL: &str = "graphite";

/// Makes the stack `main <- a <- b`, and ends on `branch`. Both branches have been pushed,
/// because `gt` deletes a branch's configuration and remote-tracking ref with it.
pub fn stack(repo: &Dir, branch: &str) {
    repo.init_graphite();
    for name in ["a", "b"] {
        repo.write(&format!("{name}.txt"), "stacked\n").git(&["add", "."]);
        repo.gt(&["create", name, "--message", name]);
    }
    repo.sh("git init --quiet --bare ../origin.git; git remote add origin ../origin.git
        git push --quiet --set-upstream origin main a b");
    repo.write(".env", "SECRET=1\n").git(&["switch", "--quiet", branch]);
}

/// A partly staged file, an edited one and an untracked one.
fn edits(repo: &Dir) {
    repo.write("a.txt", "staged only\n").git(&["add", "a.txt"]);
    repo.write("a.txt", "edited again\n").write("README.md", "edited\n");
    repo.write("notes.txt", "untracked\n");
}

fn with_message(mut arguments: Value) -> Call {
    (arguments["subject"], arguments["body"]) = ("Do the work".into(), "It was due.".into());
    (TOOL, arguments)
}

pub fn checkout(repo: &Dir) -> Call {
    stack(repo, "main");
    (TOOL, json!({ "operation": "checkout", "branch": "b" }))
}

pub fn create(repo: &Dir) -> Call {
    stack(repo, "b");
    edits(repo);
    with_message(json!({ "operation": "create", "name": "c" }))
}

pub fn modify_commit(repo: &Dir) -> Call {
    stack(repo, "a");
    edits(repo);
    with_message(json!({ "operation": "modify_commit" }))
}

pub fn modify_amend(repo: &Dir) -> Call {
    stack(repo, "a");
    edits(repo);
    (TOOL, json!({ "operation": "modify_amend" }))
}

/// No other branch moves.
pub fn amend_the_top(repo: &Dir) -> Call {
    stack(repo, "b");
    edits(repo);
    (TOOL, json!({ "operation": "modify_amend" }))
}

pub fn squash(repo: &Dir) -> Call {
    stack(repo, "a");
    repo.commit("more.txt", "more\n");
    with_message(json!({ "operation": "squash" }))
}

pub fn fold(repo: &Dir) -> Call {
    stack(repo, "b");
    (TOOL, json!({ "operation": "fold" }))
}

pub fn rename(repo: &Dir) -> Call {
    stack(repo, "a");
    edits(repo);
    (TOOL, json!({ "operation": "rename", "name": "c" }))
}

pub fn move_onto(repo: &Dir) -> Call {
    stack(repo, "b");
    (TOOL, json!({ "operation": "move", "source": "b", "onto": "main" }))
}

fn restack_over(repo: &Dir, file: &str) -> Call {
    stack(repo, "main");
    repo.commit(file, "from the trunk\n");
    repo.git(&["switch", "--quiet", "b"]);
    (TOOL, json!({ "operation": "restack", "branch": "b" }))
}

pub fn restack(repo: &Dir) -> Call {
    restack_over(repo, "README.md")
}

/// It moves `a`, and halts at `b`.
pub fn halting_restack(repo: &Dir) -> Call {
    restack_over(repo, "b.txt")
}

pub fn delete(repo: &Dir) -> Call {
    stack(repo, "b");
    (TOOL, json!({ "operation": "delete", "branch": "a" }))
}

/// No other branch moves.
pub fn delete_the_top(repo: &Dir) -> Call {
    stack(repo, "main");
    (TOOL, json!({ "operation": "delete", "branch": "b" }))
}
