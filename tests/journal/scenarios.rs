//! One typical call of each changing tool. Each is undone, redone and killed by the other modules.

pub mod graphite;
pub mod herdr;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use branchme_tests::{Dir, Value, json};

pub type Call = (&'static str, Value);

/// Makes a test of each scenario from `$check`, which takes the scenario's function.
macro_rules! for_each_scenario {
    ($check:path) => {
        for_each_scenario!($check:
            create_branch, create_branch_at_a_base, change_branch, create_worktree,
            remove_worktree, remove_dirty_worktree, fast_forward, merge_commit, kept_conflict,
            conclude_merge, abort_merge, retire_branch, undo_of_a_merge, undo_of_a_removal,
            stage_changes, unstage_changes, restore_paths, revert_changes, commit_changes,
            fetch_branch, fetch_remote, track_branch, pull_branch, update_from_base,
            rebase_branch, add_remote, set_upstream, land_branch, land_from_the_main_checkout,
            land_on_a_protected_target, create_managed, remove_managed, create_and_move,
            use_and_move, remove_from_layout, prune_a_worktree, prune_a_branch,
            sync_by_a_merge, sync_after_a_squash, sync_after_an_amend, retire_a_parent,
            amend, cherry_pick, kept_pick, kept_rebase, continue_to_the_next_stop, abort_a_rebase,
            stage_while_paused, rename_branch, restore_checkpoint, checked_merge, merge_queue
        );
    };
    ($check:path: $($name:ident),*) => {
        $(#[test]
        fn $name() {
            $check(crate::scenarios::$name);
        })*
    };
}
pub(crate) use for_each_scenario;

/// Adds branch `topic`, which edits, adds and deletes a file.
fn topic(repo: &Dir) {
    repo.write("old.txt", "old\n").commit("a.txt", "base\n");
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    repo.git(&["rm", "--quiet", "old.txt"]);
    repo.write("src/new.txt", "new\n").commit("a.txt", "topic\n");
    repo.git(&["switch", "--quiet", "main"]);
    repo.write("notes.txt", "untracked\n").write(".env", "SECRET=1\n");
}

fn commit_only(repo: &Dir, file: &str) {
    repo.write(file, "main\n").git(&["add", file]);
    repo.git(&["commit", "--quiet", "--message", "Diverge"]);
}

pub fn create_branch(repo: &Dir) -> Call {
    repo.write("README.md", "edited\n");
    ("create_branch", json!({ "branchName": "fix" }))
}

pub fn create_branch_at_a_base(repo: &Dir) -> Call {
    topic(repo);
    ("create_branch", json!({ "branchName": "fix", "baseRef": "topic" }))
}

pub fn change_branch(repo: &Dir) -> Call {
    topic(repo);
    ("change_branch", json!({ "branchName": "topic" }))
}

pub fn create_worktree(repo: &Dir) -> Call {
    topic(repo);
    let path = repo.sandbox.path("trees/fix");
    ("create_worktree", json!({ "worktreePath": path, "branchName": "fix", "branchMode": "new" }))
}

pub fn remove_worktree(repo: &Dir) -> Call {
    topic(repo);
    ("remove_worktree", json!({ "worktreePath": repo.worktree("fix").path }))
}

pub fn remove_dirty_worktree(repo: &Dir) -> Call {
    repo.write("gone.txt", "1\n")
        .write("moved.txt", "2\n")
        .write("key.txt", "3\n")
        .commit("flagged.txt", "4\n");
    let tree = repo.worktree("fix");
    tree.write("README.md", "staged only\n").write("new.txt", "new\n").git(&["add", "."]);
    tree.write("README.md", "edited again\n").write("later.txt", "intended\n");
    tree.git(&["add", "--intent-to-add", "later.txt"]);
    tree.git(&["mv", "moved.txt", "renamed.txt"]);
    tree.git(&["update-index", "--assume-unchanged", "flagged.txt"]);
    tree.write("deep/er/untracked", b"\0\xff")
        .write(".env", "SECRET=1\n")
        .write("build/out", "built");
    tree.write_script("run.sh", "true");
    fs::remove_file(tree.path.join("gone.txt")).unwrap();
    fs::set_permissions(tree.path.join("key.txt"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("../nowhere", tree.path.join("link")).unwrap();
    (
        "remove_worktree",
        json!({ "worktreePath": tree.path, "discardChanges": true, "deleteIgnored": true }),
    )
}

pub fn fast_forward(repo: &Dir) -> Call {
    topic(repo);
    ("integrate_branch", json!({ "sourceBranch": "topic", "targetBranch": "main" }))
}

pub fn merge_commit(repo: &Dir) -> Call {
    let call = fast_forward(repo);
    commit_only(repo, "b.txt");
    call
}

pub fn checked_merge(repo: &Dir) -> Call {
    repo.git(&["config", "branchme.check", "test -f b.txt"]);
    merge_commit(repo)
}

pub fn merge_queue(repo: &Dir) -> Call {
    repo.git(&["config", "branchme.check", "test -f one"]);
    for name in ["one", "two"] {
        repo.worktree(name).commit(name, "work\n");
    }
    ("integrate_branches", json!({ "sourceBranches": ["one", "two"], "remove": true }))
}

pub fn kept_conflict(repo: &Dir) -> Call {
    topic(repo);
    commit_only(repo, "a.txt");
    (
        "integrate_branch",
        json!({ "sourceBranch": "topic", "targetBranch": "main", "keepConflicts": true }),
    )
}

fn resolved_conflict(repo: &Dir) {
    let (tool, arguments) = kept_conflict(repo);
    assert_eq!(repo.ok(tool, arguments)["status"], "conflict_kept");
    repo.write("a.txt", "resolved\n").write("README.md", "unrelated edit\n");
}

pub fn conclude_merge(repo: &Dir) -> Call {
    resolved_conflict(repo);
    ("conclude_merge", json!({ "action": "conclude" }))
}

pub fn abort_merge(repo: &Dir) -> Call {
    resolved_conflict(repo);
    repo.write("src/new.txt", "staged only\n").git(&["add", "src"]);
    repo.write("src/new.txt", "edited after staging\n");
    ("conclude_merge", json!({ "action": "abort" }))
}

pub fn retire_branch(repo: &Dir) -> Call {
    topic(repo);
    for (key, value) in
        [("remote", "."), ("merge", "refs/heads/main"), ("description", "--two\nlines")]
    {
        repo.git(&["config", &format!("branch.topic.{key}"), value]);
    }
    let head = repo.rev("topic");
    (
        "retire_branch",
        json!({ "branchName": "topic", "expectedHead": head, "targetBranch": "main", "force": true }),
    )
}

/// `arguments`, with the `HEAD` and index that `repo` has now.
pub fn expecting(repo: &Dir, mut arguments: Value) -> Value {
    arguments["expectedHead"] = repo.rev("HEAD").into();
    arguments["expectedIndex"] = json!(repo.session().repo().unwrap().index_fingerprint().unwrap());
    arguments
}

pub fn config_fingerprint(repo: &Dir) -> Value {
    json!(repo.session().repo().unwrap().config_fingerprint())
}

/// A partly staged file, a deleted one and a new one.
fn edits(repo: &Dir) {
    repo.write("old.txt", "old\n").commit("a.txt", "base\n");
    repo.write("a.txt", "staged only\n").git(&["add", "a.txt"]);
    repo.write("a.txt", "edited again\n").write("new.txt", "new\n");
    fs::remove_file(repo.path.join("old.txt")).unwrap();
}

pub fn stage_changes(repo: &Dir) -> Call {
    edits(repo);
    ("stage_changes", expecting(repo, json!({ "paths": ["a.txt", "old.txt", "new.txt"] })))
}

pub fn unstage_changes(repo: &Dir) -> Call {
    edits(repo);
    ("unstage_changes", expecting(repo, json!({ "paths": ["a.txt"] })))
}

pub fn restore_paths(repo: &Dir) -> Call {
    edits(repo);
    let mut arguments = expecting(repo, json!({ "paths": ["a.txt", "old.txt"], "preview": true }));
    arguments["expectedFiles"] =
        repo.ok("restore_paths", arguments.clone())["expectedFiles"].take();
    (arguments["preview"], arguments["discardChanges"]) = (false.into(), true.into());
    ("restore_paths", arguments)
}

pub fn revert_changes(repo: &Dir) -> Call {
    repo.write("old.txt", "old\n").commit("a.txt", "base\n");
    repo.git(&["rm", "--quiet", "old.txt"]);
    let commit = repo.write("src/new.txt", "new\n").commit("a.txt", "regretted\n");
    ("revert_changes", expecting(repo, json!({ "commit": commit })))
}

pub fn commit_changes(repo: &Dir) -> Call {
    edits(repo);
    ("commit_changes", json!({ "action": "commit", "message": "feat: add a file" }))
}

/// A bare `origin` whose `main` has moved on to `topic`, which it also has, since the last fetch.
fn origin(repo: &Dir) {
    topic(repo);
    fs::remove_file(repo.path.join("notes.txt")).unwrap();
    let origin = repo.sandbox.dir("origin.git");
    repo.git(&["clone", "--quiet", "--bare", ".", origin.path.as_str()]);
    repo.git(&["remote", "add", "origin", origin.path.as_str()]);
    repo.git(&["fetch", "--quiet", "origin", "main"]);
    repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main"]);
    origin.git(&["branch", "--force", "main", "topic"]);
}

pub fn fetch_branch(repo: &Dir) -> Call {
    origin(repo);
    ("fetch_branch", json!({}))
}

pub fn fetch_remote(repo: &Dir) -> Call {
    origin(repo);
    repo.git(&["update-ref", "refs/remotes/origin/gone", "HEAD"]);
    ("fetch_remote", json!({ "prune": true }))
}

pub fn track_branch(repo: &Dir) -> Call {
    origin(repo);
    ("track_branch", json!({ "branchName": "theirs", "remoteBranch": "topic" }))
}

pub fn pull_branch(repo: &Dir) -> Call {
    origin(repo);
    ("pull_branch", json!({}))
}

pub fn update_from_base(repo: &Dir) -> Call {
    origin(repo);
    repo.git(&["switch", "--quiet", "--create", "fix"]);
    commit_only(repo, "b.txt");
    ("update_from_base", json!({ "baseBranch": "main" }))
}

pub fn sync_by_a_merge(repo: &Dir) -> Call {
    update_from_base(repo);
    ("sync_branches", json!({}))
}

/// Leaves the checkout on `child`, which has changed the line of its parent `topic` again.
fn stack(repo: &Dir) {
    topic(repo);
    repo.ok("create_branch", json!({ "branchName": "child", "baseRef": "topic" }));
    commit_only(repo, "a.txt");
}

/// The child is published, so it gets a merge.
pub fn sync_after_a_squash(repo: &Dir) -> Call {
    stack(repo);
    repo.sh("git init --quiet --bare ../origin.git; git remote add origin ../origin.git
        git switch --quiet main; git merge --squash topic; git commit --message Squash
        git push --set-upstream origin main child; git switch child");
    ("sync_branches", json!({}))
}

/// The child is not published, so it is rebased.
pub fn sync_after_an_amend(repo: &Dir) -> Call {
    stack(repo);
    repo.sh("git switch topic; echo more > README.md; git commit --all --amend --no-edit
        git switch child");
    ("sync_branches", json!({}))
}

pub fn retire_a_parent(repo: &Dir) -> Call {
    stack(repo);
    repo.sh("git switch main; git merge --squash topic; git commit --message Squash");
    let head = repo.rev("topic");
    (
        "retire_branch",
        json!({ "branchName": "topic", "expectedHead": head, "targetBranch": "main", "force": false }),
    )
}

pub fn rebase_branch(repo: &Dir) -> Call {
    topic(repo);
    commit_only(repo, "notes.txt");
    ("rebase_branch", json!({ "baseRef": "topic" }))
}

pub fn add_remote(repo: &Dir) -> Call {
    let (url, config) = ("https://example.invalid/app.git", config_fingerprint(repo));
    ("add_remote", json!({ "name": "fork", "url": url, "expectedConfig": config }))
}

pub fn set_upstream(repo: &Dir) -> Call {
    origin(repo);
    let config = config_fingerprint(repo);
    (
        "set_upstream",
        json!({ "branchName": "topic", "upstream": "origin/main", "expectedConfig": config }),
    )
}

/// `topic`, which has configuration, is merged on the remote, and the local `main` lags.
fn landing(repo: &Dir) -> Call {
    origin(repo);
    repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main", "topic"]);
    ("land_branch", json!({ "sourceBranch": "topic", "targetBranch": "main" }))
}

pub fn land_branch(repo: &Dir) -> Call {
    let (call, tree) = (landing(repo), repo.sandbox.dir("trees/topic"));
    repo.git(&["worktree", "add", "--quiet", tree.path.as_str(), "topic"]);
    tree.write(".env", "SECRET=2\n");
    call
}

pub fn land_from_the_main_checkout(repo: &Dir) -> Call {
    let call = landing(repo);
    repo.git(&["switch", "--quiet", "topic"]);
    call
}

/// No worktree has the target.
pub fn land_on_a_protected_target(repo: &Dir) -> Call {
    let call = land_branch(repo);
    repo.git(&["switch", "--quiet", "--detach"]);
    repo.git(&["config", "branchme.protected", "main"]);
    call
}

/// Carries out the plan that a prune has now.
pub fn prune(repo: &Dir) -> Call {
    let plan = repo.ok("prune_worktrees", json!({ "minAgeHours": 0 }));
    ("prune_worktrees", json!({ "expectedPlan": plan["plan"] }))
}

/// `topic` has configuration and is squashed into `main`, so no other ref has its commit.
pub fn prune_a_branch(repo: &Dir) -> Call {
    topic(repo);
    repo.sh("git merge --squash topic; git commit --message Squash
        git config branch.topic.description words");
    prune(repo)
}

pub fn prune_a_worktree(repo: &Dir) -> Call {
    prune_a_branch(repo);
    let tree = repo.sandbox.dir("trees/topic");
    repo.git(&["worktree", "add", "--quiet", tree.path.as_str(), "topic"]);
    tree.write(".env", "SECRET=2\n").write("build/out", "built");
    prune(repo)
}

fn undo_of(repo: &Dir, (tool, arguments): Call) -> Call {
    ("undo_operation", json!({ "operationId": repo.call(tool, arguments).operation_id() }))
}

pub fn undo_of_a_merge(repo: &Dir) -> Call {
    undo_of(repo, merge_commit(repo))
}

pub fn undo_of_a_removal(repo: &Dir) -> Call {
    undo_of(repo, remove_dirty_worktree(repo))
}

pub fn create_managed(_: &Dir) -> Call {
    (
        "worktree_create",
        json!({ "name": "fix", "mode": "new-branch", "branch": "fix", "baseRef": "main" }),
    )
}

pub fn remove_managed(repo: &Dir) -> Call {
    let (tool, arguments) = create_managed(repo);
    (
        "worktree_remove",
        json!({ "worktreePath": repo.ok(tool, arguments)["worktreePath"], "confirmed": true }),
    )
}

/// Makes the sandbox a bare layout, in which `repo` is the worktree of `main` and has changes.
fn lay_out(repo: &Dir) {
    repo.git(&["config", "core.bare", "true"]);
    fs::rename(repo.path.join(".git"), repo.sandbox.path(".bare")).unwrap();
    fs::remove_dir_all(&repo.path).unwrap();
    repo.sandbox.dir(".bare").git(&["worktree", "add", repo.path.as_str(), "main"]);
    repo.write("../.shared-env/.env", "shared\n")
        .write("staged.txt", "staged\n")
        .git(&["add", "."]);
    repo.write("README.md", "edited\n").write("new.txt", "untracked\n");
}

pub fn create_and_move(repo: &Dir) -> Call {
    lay_out(repo);
    ("worktree", json!({ "action": "create", "branch": "fix", "move": true }))
}

pub fn use_and_move(repo: &Dir) -> Call {
    lay_out(repo);
    repo.worktree("fix");
    ("worktree", json!({ "action": "use", "branch": "fix", "move": true }))
}

pub fn remove_from_layout(repo: &Dir) -> Call {
    lay_out(repo);
    repo.worktree("fix").commit("work.txt", "work\n");
    ("worktree", json!({ "action": "remove", "branch": "fix", "force": true }))
}

pub fn amend(repo: &Dir) -> Call {
    topic(repo);
    repo.git(&["switch", "--quiet", "topic"]);
    ("commit_changes", json!({ "action": "commit", "amend": true, "message": "fix: reworded" }))
}

pub fn cherry_pick(repo: &Dir) -> Call {
    topic(repo);
    commit_only(repo, "b.txt");
    ("cherry_pick", json!({ "commits": ["topic"] }))
}

pub fn kept_pick(repo: &Dir) -> Call {
    topic(repo);
    commit_only(repo, "a.txt");
    ("cherry_pick", json!({ "commits": ["topic"], "keepConflicts": true }))
}

/// The rebase stops at `a.txt`, and then at `b.txt`.
pub fn kept_rebase(repo: &Dir) -> Call {
    repo.commit("a.txt", "base\n");
    repo.git(&["branch", "topic"]);
    repo.write("a.txt", "main\n").commit("b.txt", "main\n");
    repo.git(&["switch", "--quiet", "topic"]);
    repo.commit("a.txt", "topic\n");
    repo.commit("b.txt", "topic\n");
    ("rebase_branch", json!({ "baseRef": "main", "keepConflicts": true }))
}

fn resolved_rebase(repo: &Dir) {
    let (tool, arguments) = kept_rebase(repo);
    repo.ok(tool, arguments);
    repo.write("a.txt", "resolved\n");
}

pub fn continue_to_the_next_stop(repo: &Dir) -> Call {
    resolved_rebase(repo);
    ("conclude_merge", json!({ "action": "conclude" }))
}

pub fn abort_a_rebase(repo: &Dir) -> Call {
    resolved_rebase(repo);
    repo.write("README.md", "edited meanwhile\n");
    ("conclude_merge", json!({ "action": "abort" }))
}

pub fn stage_while_paused(repo: &Dir) -> Call {
    resolved_rebase(repo);
    ("stage_changes", expecting(repo, json!({ "paths": ["a.txt"] })))
}

pub fn rename_branch(repo: &Dir) -> Call {
    repo.ok("create_branch", json!({ "branchName": "parent" }));
    repo.commit("a.txt", "parent\n");
    repo.ok("create_branch", json!({ "branchName": "child" }));
    repo.git(&["switch", "--quiet", "parent"]);
    ("rename_branch", json!({ "branchName": "parent", "newName": "renamed" }))
}

pub fn restore_checkpoint(repo: &Dir) -> Call {
    topic(repo);
    repo.sh("echo staged > a.txt; git add a.txt; echo edited > a.txt");
    let id = repo.ok("create_checkpoint", json!({}))["checkpointId"].clone();
    repo.sh("git reset --quiet --hard; rm notes.txt README.md; echo 2 > .env; echo 1 > made");
    ("restore_checkpoint", json!({ "checkpointId": id }))
}
