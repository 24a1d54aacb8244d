//! A crash, and then a person who carries on by hand.

use std::fs;

use branchme_tests::{Dir, json};

use crate::crash::{crash, wire};
use crate::scenarios;

fn clean_up_and_commit(repo: &Dir) -> String {
    fs::remove_file(repo.path.join(".git/index.lock")).unwrap();
    repo.git(&["reset", "--quiet", "--hard"]);
    repo.commit("mine", "by hand\n")
}

#[test]
fn a_commit_after_a_killed_switch_blocks_nothing() {
    let repo = Dir::repo();
    crash(&repo, scenarios::change_branch, 1);
    clean_up_and_commit(&repo);
    let next = repo.call("create_branch", json!({ "branchName": "next" }));
    assert!(next.ok()["warnings"][0].as_str().unwrap().contains("has been built upon"));
}

#[test]
fn a_detached_commit_after_a_killed_switch_is_not_rewound() {
    let repo = Dir::repo();
    let from_detached = |repo: &Dir| {
        let call = scenarios::change_branch(repo);
        repo.git(&["switch", "--quiet", "--detach"]);
        call
    };
    crash(&repo, from_detached, 1);
    let mine = clean_up_and_commit(&repo);
    let id = repo.ok("branch_status", json!({}))["interrupted"][0]["operationId"].clone();
    repo.refuses("not_undoable", "undo_operation", json!({ "operationId": id }));
    assert_eq!(repo.rev("HEAD"), mine);
}

#[test]
fn an_edit_after_a_merge_that_finished_is_no_sign_of_a_crash() {
    let repo = Dir::repo();
    let (tool, arguments) = scenarios::fast_forward(&repo);
    repo.hook("post-merge", r#"echo mine >> a.txt; kill -9 "${BRANCHME_PARENT_CALLS%%-*}""#);
    assert!(crate::crash::is_killed(&repo, &(tool, arguments), usize::MAX));
    repo.ok("create_branch", json!({ "branchName": "next" }));
    assert_eq!((repo.read("a.txt"), repo.rev("main")), ("topic\nmine\n".into(), repo.rev("topic")));
}

#[test]
fn a_half_made_worktree_that_someone_has_committed_in_is_theirs() {
    let repo = Dir::repo();
    let (tool, arguments) = scenarios::create_worktree(&repo);
    repo.hook("post-checkout", r#"kill -9 "${BRANCHME_PARENT_CALLS%%-*}" 0"#);
    assert!(crate::crash::is_killed(&repo, &(tool, arguments.clone()), usize::MAX));
    let commit = repo.sandbox.dir("trees/fix").commit("mine", "1");
    repo.call(tool, arguments).error("destination_exists");
    assert_eq!(repo.rev("fix"), commit);
    assert!(!repo.git(&["worktree", "list"]).contains("locked"));
}

#[test]
fn the_lock_files_of_a_git_that_is_killed_alone_are_cleared_by_the_undo() {
    for scenario in [scenarios::fast_forward, scenarios::retire_branch] {
        let repo = Dir::repo();
        wire(&repo, "kill -9 0");
        let (tool, arguments) = scenario(&repo);
        let before = repo.state();
        fs::write(repo.sandbox.path("fuse"), if tool == "retire_branch" { "1\n" } else { "2\n" })
            .unwrap();
        let killed = repo.call(tool, arguments.clone());
        killed.error("interrupted");
        repo.undo(&killed);
        before.assert_same(&repo.state());
        repo.ok(tool, arguments);
    }
}
