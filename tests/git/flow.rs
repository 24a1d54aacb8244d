//! One task's whole life, and its undoing, in each kind of repository.

use branchme_core::ops::bare::CloneLayout;
use branchme_tests::{Dir, Sandbox, json};

/// `repo` is a clean checkout of `main`.
fn assert_whole_flow(repo: &Dir) {
    let context = repo.session().context();
    assert!(context.contains(r#"Branch: "main""#) && context.contains("tree: clean"), "{context}");
    let tree = repo.sandbox.dir("trees/fix");
    let mut done = Vec::new();
    let mut step = |tool, arguments| {
        let before = repo.state();
        let outcome = repo.call(tool, arguments);
        let details = outcome.ok()["details"].clone();
        done.push((before, outcome));
        details
    };

    repo.commit("other.txt", "other\n");
    let base = repo.rev("HEAD~");
    step(
        "create_worktree",
        json!({ "worktreePath": tree.path, "branchName": "fix", "branchMode": "new", "baseRef": base }),
    );
    let head = tree.commit("fix.txt", "fixed\n");
    let merged = step("integrate_branch", json!({ "sourceBranch": "fix", "targetBranch": "main" }));
    assert_eq!(merged["status"], "merge_commit");
    step("remove_worktree", json!({ "worktreePath": tree.path }));
    step(
        "retire_branch",
        json!({ "branchName": "fix", "expectedHead": head, "targetBranch": "main", "force": false }),
    );
    assert_eq!(repo.read("fix.txt"), "fixed\n");
    assert!(!tree.path.exists() && !repo.has_branch("fix"));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");

    for (position, (before, outcome)) in done.iter().enumerate().rev() {
        if position == 0 {
            // Undo takes back only its own step, and the commit was not one.
            tree.git(&["reset", "--hard", &base]);
        }
        repo.undo(outcome);
        before.assert_same(&repo.state());
    }
}

fn sparse(option: &str) -> Dir {
    let repo = Dir::repo();
    repo.write("in/a", "in\n").commit("out/a", "out\n");
    repo.git(&["sparse-checkout", "set", "--cone", option, "in"]);
    repo
}

#[test]
fn the_flow_runs_in_a_plain_repository() {
    assert_whole_flow(&Dir::repo());
}

#[test]
#[cfg_attr(not(git_has_reftable), ignore = "needs Git 2.45")]
fn the_flow_runs_on_reftable() {
    assert_whole_flow(&Sandbox::new().repo("repo", &["--ref-format=reftable"]));
}

#[test]
fn the_flow_runs_on_sha256() {
    assert_whole_flow(&Sandbox::new().repo("repo", &["--object-format=sha256"]));
}

#[test]
fn the_flow_runs_in_a_sparse_checkout() {
    assert_whole_flow(&sparse("--no-sparse-index"));
}

#[test]
fn the_flow_runs_with_a_sparse_index() {
    assert_whole_flow(&sparse("--sparse-index"));
}

#[test]
fn the_flow_runs_in_a_shallow_clone() {
    let origin = Dir::repo();
    origin.commit("second", "2\n");
    origin.git(&["clone", "--depth=1", &format!("file://{}", origin.path), "../clone"]);
    assert_whole_flow(&origin.sandbox.dir("clone"));
}

#[test]
fn the_flow_runs_with_submodules() {
    let repo = Dir::repo();
    repo.git(&["submodule", "add", repo.sandbox.repo("library", &[]).path.as_str(), "library"]);
    repo.git(&["commit", "--message", "Add the library"]);
    assert_whole_flow(&repo);
}

#[test]
fn the_flow_runs_in_a_bare_repository_with_linked_worktrees() {
    let origin = Dir::repo();
    origin.git(&["clone", "--bare", ".", "../bare.git"]);
    origin.sandbox.dir("bare.git").git(&["worktree", "add", "../main", "main"]);
    assert_whole_flow(&origin.sandbox.dir("main"));
}

#[test]
fn the_flow_runs_where_head_is_a_link() {
    let repo = Dir::repo();
    repo.sh("git config core.preferSymlinkRefs true && ln -sf refs/heads/main .git/HEAD");
    assert_whole_flow(&repo);
}

#[test]
#[cfg_attr(not(git_has_reftable), ignore = "needs Git 2.45")]
fn the_flow_and_the_bare_layout_run_under_the_defaults_of_git_3() {
    let sandbox = Sandbox::new();
    sandbox.dir("home").git(&["config", "--global", "safe.bareRepository", "explicit"]);
    sandbox.set_env("GIT_DEFAULT_REF_FORMAT", "reftable");
    sandbox.set_env("GIT_DEFAULT_HASH", "sha256");
    let seed = sandbox.repo("seed", &[]);
    assert_whole_flow(&sandbox.repo("plain", &[]));

    let root = sandbox.dir("project");
    let request = CloneLayout::new(seed.path.as_str(), root.path.as_str().parse().unwrap());
    seed.session().clone_layout(&request).unwrap();
    let main = sandbox.dir("project/main");
    assert!(root.has(".bare/reftable") && main.rev("HEAD").len() == 64);
    root.ok("worktree", json!({ "action": "create", "branch": "task" }));
    assert_eq!(root.read("task/README.md"), "hello\n");
    let task = sandbox.dir("project/task");
    task.write("task.txt", "done\n").git(&["add", "task.txt"]);
    task.ok("commit_changes", json!({ "action": "commit", "message": "Do the task" }));
    task.ok("push_branch", json!({}));
    seed.git(&["merge", "--quiet", "task"]);
    let landed = root.ok("land_branch", json!({ "sourceBranch": "task", "targetBranch": "main" }));
    assert_eq!(landed["complete"], true, "{landed:#}");
    assert_eq!(main.read("task.txt"), "done\n");
    assert!(!root.has("task"));
}
