//! Arguments and starting states that several subjects share.

use branchme_tests::{Dir, Value, json};

pub fn named(branch: &str) -> Value {
    json!({ "branchName": branch })
}

pub fn based(branch: &str, base: &str) -> Value {
    json!({ "branchName": branch, "baseRef": base })
}

/// Merges `topic` into `main`.
pub fn merging() -> Value {
    json!({ "sourceBranch": "topic", "targetBranch": "main" })
}

pub fn keeping_conflicts() -> Value {
    with(merging(), "keepConflicts", true)
}

pub fn ending(action: &str) -> Value {
    json!({ "action": action })
}

pub fn adding(tree: &Dir, branch: &str, mode: &str) -> Value {
    json!({ "worktreePath": tree.path, "branchName": branch, "branchMode": mode })
}

pub fn removing(tree: &Dir) -> Value {
    json!({ "worktreePath": tree.path })
}

/// A removal with every consent that there is.
pub fn forcing(tree: &Dir) -> Value {
    json!({ "worktreePath": tree.path, "deleteIgnored": true, "discardChanges": true })
}

pub fn retiring(repo: &Dir, branch: &str, force: bool) -> Value {
    let head = repo.rev(&format!("refs/heads/{branch}"));
    json!({ "branchName": branch, "expectedHead": head, "targetBranch": "main", "force": force })
}

pub fn with(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}

/// A repository on `main`, with a branch `topic` that `work` has committed to.
pub fn with_topic<T>(work: impl FnOnce(&Dir) -> T) -> Dir {
    let repo = Dir::repo();
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    work(&repo);
    repo.git(&["switch", "--quiet", "main"]);
    repo
}

/// `topic` adds `topic.txt`.
pub fn ahead() -> Dir {
    with_topic(|repo| repo.commit("topic.txt", "topic\n"))
}

/// [`ahead`], and `main` adds `main.txt`.
pub fn diverged() -> Dir {
    let repo = ahead();
    repo.commit("main.txt", "main\n");
    repo
}

/// Both sides rewrite `README.md`, and `topic` adds `topic.txt`.
pub fn conflicting() -> Dir {
    let repo =
        with_topic(|repo| repo.write("topic.txt", "topic\n").commit("README.md", "theirs\n"));
    repo.commit("README.md", "ours\n");
    repo
}

/// [`conflicting`], with the merge paused.
pub fn paused_merge() -> Dir {
    let repo = conflicting();
    repo.try_git(&["merge", "topic"]).unwrap_err();
    repo
}

/// A repository and its linked worktree on `task`.
pub fn with_worktree() -> (Dir, Dir) {
    let repo = Dir::repo();
    let tree = repo.worktree("task");
    (repo, tree)
}

/// Stops a rebase of the last commit, with clean files.
pub fn pause_rebase(dir: &Dir) {
    dir.try_git(&["rebase", "--exec", "false", "HEAD~1"]).unwrap_err();
}

/// The branch that is checked out; empty if none is.
pub fn branch(dir: &Dir) -> String {
    dir.git(&["branch", "--show-current"])
}

pub fn status(dir: &Dir) -> String {
    dir.git(&["status", "--porcelain"])
}

pub fn link(dir: &Dir, name: &str, target: impl AsRef<std::path::Path>) {
    std::os::unix::fs::symlink(target, dir.path.join(name)).unwrap();
}

/// Fails unless `actual` has every member of `expected`, at any depth.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        let Some(members) = expected.as_object() else { return actual == expected };
        members.iter().all(|(key, value)| actual.get(key).is_some_and(|found| has(found, value)))
    }
    assert!(has(actual, &expected), "expected {expected:#}\nwithin {actual:#}");
}

/// Fails unless `value` holds `words` somewhere.
#[track_caller]
pub fn assert_says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "expected {words:?} in {value:#}");
}
