use std::fs;

use super::*;

#[track_caller]
fn make(repo: &Dir, arguments: Value) -> Dir {
    repo.sandbox.dir(repo.ok("worktree_create", arguments)["worktreePath"].as_str().unwrap())
}

fn removing(tree: &Dir) -> Value {
    json!({ "worktreePath": tree.path, "confirmed": true })
}

fn listed(repo: &Dir) -> Vec<Value> {
    repo.ok("worktree_list", json!({}))["worktrees"].as_array().unwrap().clone()
}

#[test]
fn each_mode_makes_a_marked_worktree_under_the_root() {
    let repo = Dir::repo();
    repo.git(&["branch", "old"]);
    repo.git(&["tag", "v1"]);
    assert!(listed(&repo).is_empty());
    let path = repo.sandbox.path("home/.pi/worktrees/one");
    let details = repo.ok("worktree_create", on_new_branch("one"));
    assert_eq!(
        [&details["worktreePath"], &details["repoPath"]],
        [path.as_str(), repo.path.as_str()]
    );
    assert_eq!(details["setupHook"], json!({ "status": "skipped" }));
    let marker: Value = repo.read(".git/worktrees/one/pi-worktree-manager.json").parse().unwrap();
    assert_eq!(marker["schemaVersion"], 1);

    make(
        &repo,
        json!({ "name": "two", "mode": "existing-branch", "branch": " old ", "baseRef": "" }),
    );
    make(&repo, json!({ "name": "three", "mode": "detached", "baseRef": "v1" }));
    repo.worktree("unmanaged");
    let all = listed(&repo);
    assert_eq!(
        Vec::from_iter(all.iter().map(|one| one["branch"].as_str())),
        [None, Some("old"), Some("one")]
    );
    assert_eq!(all[0]["lastCommitAt"], "2026-01-02T03:04:05.000Z");
}

#[test]
fn head_is_the_callers_and_a_remote_base_is_followed() {
    let repo = Dir::repo();
    branchme_tests::Origin::of(&repo);
    let task = repo.worktree("task");
    let head = task.commit("f", "x");
    assert_eq!(make(&task, on_new_branch("one")).rev("HEAD"), head);
    let arguments =
        with(on_new_branch("two"), json!({ "baseRef": "origin/main", "repoPath": "@../repo" }));
    let two = make(&repo.sandbox.dir("home"), arguments);
    assert_eq!(two.git(&["rev-parse", "--abbrev-ref", "@{u}"]), "origin/main");
}

#[test]
fn bad_requests_make_nothing() {
    let repo = Dir::repo();
    for name in ["", "../x", "a/b", "A", "a--b", "-a", &"a".repeat(41)] {
        repo.refuses(
            "invalid_arguments",
            "worktree_create",
            with(on_new_branch("x"), json!({ "name": name })),
        );
    }
    for (code, change) in [
        ("invalid_arguments", json!({ "mode": "detached" })),
        ("invalid_arguments", json!({ "mode": "existing-branch" })),
        ("invalid_arguments", json!({ "baseRef": "" })),
        ("revision_not_found", json!({ "baseRef": "nowhere" })),
        ("branch_exists", json!({ "branch": "main" })),
    ] {
        repo.refuses(code, "worktree_create", with(on_new_branch("x"), change));
    }
    let home = repo.sandbox.dir("home");
    assert!(!home.has(".pi"));
    link(home.write(".pi/worktrees/taken/file", ""), ".pi/worktrees/dangling", "../../../outside");
    for name in ["taken", "dangling"] {
        repo.refuses("destination_exists", "worktree_create", on_new_branch(name));
    }
    repo.sandbox.set_env("PI_CODING_AGENT_DIR", "relative");
    repo.refuses("invalid_setting", "worktree_create", on_new_branch("x"));
    repo.sandbox.set_env("PI_CODING_AGENT_DIR", "~/other/agent");
    assert_eq!(make(&repo, on_new_branch("x")).path, home.path.join("other/worktrees/x"));
    layout().refuses("no_working_tree", "worktree_create", on_new_branch("x"));
}

#[test]
fn the_originals_markers_are_recognised() {
    let repo = Dir::repo();
    let tree = repo.sandbox.dir("home/.pi/worktrees/deep/old");
    repo.git(&["worktree", "add", "-b", "old", tree.path.as_str()]);
    repo.refuses("not_managed", "worktree_remove", removing(&tree));
    for (version, time, is_valid) in [
        (json!("1"), "2026-01-02T03:04:05Z", false),
        (json!(2), "2026-01-02T03:04:05Z", false),
        (json!(1), "2026-01-02T03:04:05", false),
        (json!(1), "2026-01-02T03:04Z", false),
        (json!(1), "2026-13-02T03:04:05Z", false),
        (json!(1), "2026-01-02T03:04:05+02:00", true),
        (json!(1), "2026-01-02T03:04:05.678Z", true),
    ] {
        let marker = json!({ "schemaVersion": version, "createdAt": time, "extra": [] });
        repo.write(".git/worktrees/old/pi-worktree-manager.json", format!("{marker}\n"));
        assert_eq!(listed(&repo).len(), usize::from(is_valid), "{marker}");
    }
    assert_eq!(repo.ok("worktree_remove", removing(&tree))["branchStatus"], "deleted");
}

#[test]
fn an_undo_brings_back_the_branch_the_marker_and_ignored_files() {
    let repo = Dir::repo();
    let tree = make(&repo, on_new_branch("task"));
    tree.write(".env", "secret\n");
    undoable(&repo, "worktree_remove", removing(&tree), |done| {
        says(&done.0["text"], ".env");
        assert!(!tree.path.exists() && !repo.has_branch("task"));
    });
    assert_eq!(listed(&repo).len(), 1);
}

#[test]
fn a_removal_that_would_lose_work_is_refused() {
    let repo = Dir::repo();
    let tree = make(&repo, on_new_branch("task"));
    let remove = || removing(&tree);
    repo.refuses("not_confirmed", "worktree_remove", with(remove(), json!({ "confirmed": false })));
    repo.refuses("not_managed", "worktree_remove", removing(&repo));
    tree.refuses(
        "current_worktree",
        "worktree_remove",
        with(remove(), json!({ "repoPath": repo.path })),
    );
    tree.write("new", "x");
    repo.refuses("dirty_worktree", "worktree_remove", remove());
    tree.commit("new", "x");
    repo.refuses("not_merged", "worktree_remove", remove());
    let kept = repo.ok("worktree_remove", with(remove(), json!({ "keepBranch": true })));
    assert!(kept["branchStatus"] == "preserved" && repo.has_branch("task"));

    let detached = make(&repo, json!({ "name": "loose", "mode": "detached", "baseRef": "HEAD" }));
    detached.commit("other", "x");
    repo.refuses("unreachable_commits", "worktree_remove", removing(&detached));
}

#[test]
fn a_squashed_branch_goes_although_its_upstream_was_pruned() {
    let repo = Dir::repo();
    branchme_tests::Origin::of(&repo);
    let tree = make(&repo, on_new_branch("task"));
    tree.git(&["push", "--set-upstream", "origin", "task"]);
    tree.commit("f", "x");
    repo.git(&["merge", "--squash", "task"]);
    repo.git(&["commit", "--message=Squash"]);
    says(&repo.refuses("not_merged", "worktree_remove", removing(&tree)), "origin/task");
    repo.git(&["push", "origin", ":task"]);
    assert_eq!(repo.ok("worktree_remove", removing(&tree))["branchStatus"], "deleted");
}

#[test]
fn a_branch_that_was_there_before_stays() {
    let repo = Dir::repo();
    repo.git(&["branch", "mine"]);
    let tree = make(&repo, json!({ "name": "x", "mode": "existing-branch", "branch": "mine" }));
    assert_eq!(repo.ok("worktree_remove", removing(&tree))["branchStatus"], "preserved");
    assert!(repo.has_branch("mine"));
}

#[test]
fn a_worktree_whose_folder_is_gone_is_listed_and_removed() {
    let repo = Dir::repo();
    let tree = make(&repo, on_new_branch("task"));
    fs::remove_dir_all(&tree.path).unwrap();
    assert_eq!(listed(&repo)[0]["missing"], true);
    repo.ok("worktree_remove", removing(&tree));
    assert!(listed(&repo).is_empty() && !repo.has_branch("task"));
}
