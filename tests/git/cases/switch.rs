//! `create_branch` and `change_branch`.

use branchme_tests::{Dir, json};

use super::support::*;

#[test]
fn edits_come_along_to_a_branch_without_a_base() {
    let repo = Dir::repo();
    repo.write("README.md", "staged\n").git(&["add", "."]);
    repo.write("README.md", "edited\n");
    assert_has(
        &repo.ok("create_branch", named("new")),
        json!({
            "repoRoot": repo.path, "previousBranch": "main", "newBranch": "new", "head": repo.rev("main"),
        }),
    );
    assert_eq!([branch(&repo), status(&repo)], ["new", "MM README.md"]);
}

#[test]
fn an_unborn_branch_can_be_left_for_a_new_one() {
    let repo = Dir::repo();
    repo.git(&["switch", "--orphan", "empty"]);
    assert_has(&repo.ok("create_branch", named("new")), json!({ "head": null }));
    assert_eq!(branch(&repo), "new");
    repo.ok("change_branch", named("main"));
    assert_eq!(repo.read("README.md"), "hello\n");
}

#[test]
fn a_name_that_exists_or_clashes_is_refused() {
    let repo = Dir::repo();
    repo.git(&["branch", "f/x"]);
    repo.refuses("branch_exists", "create_branch", named("f/x"));
    repo.refuses("branch_name_clash", "create_branch", named("f/x/y"));
    repo.git(&["pack-refs", "--all"]);
    let error = repo.refuses("branch_name_clash", "create_branch", named("f"));
    insta::assert_snapshot!(error["message"], @r#""there can't be a branch f while f/x exists""#);
}

#[test]
fn a_base_is_whatever_names_a_commit_and_a_branch_wins_over_a_tag() {
    let repo = ahead();
    repo.sh("git tag -am One v1 topic; git tag topic main");
    let topic = repo.rev("refs/heads/topic");
    for (position, base) in ["v1", &topic, &topic[..8], "topic", "v1^{commit}"].iter().enumerate() {
        let created = repo.ok("create_branch", based(&format!("new{position}"), base));
        assert_eq!(created["head"], topic, "{base}");
    }
    repo.refuses("revision_not_found", "create_branch", based("new", "v2"));
}

#[test]
fn tracked_changes_stop_a_switch_and_untracked_files_do_not() {
    let repo = ahead();
    repo.write("README.md", "edited\n").write("notes.txt", "mine\n");
    assert_says(&repo.refuses("dirty_worktree", "change_branch", named("topic")), "README.md");
    repo.refuses("dirty_worktree", "create_branch", based("new", "topic"));
    repo.git(&["restore", "README.md"]);
    assert_has(
        &repo.ok("change_branch", named("topic")),
        json!({
            "repoRoot": repo.path, "previousBranch": "main", "previousDetached": false,
            "currentBranch": "topic", "head": repo.rev("topic"),
        }),
    );
    assert_eq!([branch(&repo), status(&repo)], ["topic", "?? notes.txt"]);
}

#[test]
fn only_a_free_local_branch_is_switched_to() {
    let (repo, tree) = with_worktree();
    repo.git(&["update-ref", "refs/remotes/origin/theirs", "HEAD"]);
    repo.refuses("branch_not_found", "change_branch", named("theirs"));
    repo.refuses("already_on_branch", "change_branch", named("main"));
    assert_says(
        &repo.refuses("branch_occupied", "change_branch", named("task")),
        tree.path.as_str(),
    );
}

#[test]
fn a_commit_left_behind_on_a_detached_head_is_named_and_survives_gc() {
    let repo = Dir::repo();
    repo.git(&["switch", "--detach"]);
    let stranded = repo.commit("lost.txt", "work\n");
    repo.refuses("detached_head", "create_branch", named("new"));
    let done = repo.call("change_branch", named("main"));
    assert_has(&done.ok()["details"], json!({ "previousBranch": null, "previousDetached": true }));
    assert_says(&done.ok()["warnings"], &stranded);
    repo.git(&["reflog", "expire", "--expire=all", "HEAD"]);
    repo.git(&["gc", "--quiet", "--prune=now"]);
    assert_eq!(repo.git(&["show", &format!("{stranded}:lost.txt")]), "work");
}

#[test]
fn a_paused_rebase_is_left_alone() {
    let repo = diverged();
    pause_rebase(&repo);
    repo.refuses("operation_in_progress", "change_branch", named("topic"));
    repo.refuses("operation_in_progress", "create_branch", named("new"));
    repo.refuses("operation_in_progress", "integrate_branch", merging());
    assert!(repo.has(".git/rebase-merge"));
}

#[test]
fn what_a_finished_rebase_leaves_behind_stops_nothing() {
    let repo = ahead();
    repo.write(".git/REBASE_HEAD", repo.rev("HEAD"))
        .write(".git/AUTO_MERGE", repo.rev("HEAD^{tree}"));
    repo.ok("change_branch", named("topic"));
    assert_eq!(branch(&repo), "topic");
}

#[test]
fn the_selector_switches_that_worktree_alone() {
    let repo = ahead();
    let tree = repo.worktree("task");
    repo.ok("change_branch", with(named("topic"), "worktreePath", tree.path.as_str()));
    repo.ok("create_branch", with(named("new"), "worktreePath", tree.path.as_str()));
    assert_eq!(
        [branch(&repo), branch(&tree), tree.rev("HEAD")],
        ["main", "new", &repo.rev("topic")]
    );
}
