//! `integrate_branch`.

use branchme_tests::{Dir, json};

use super::support::*;

#[test]
fn a_branch_is_fast_forwarded_to_once() {
    let repo = ahead();
    let (old, new) = (repo.rev("main"), repo.rev("topic"));
    assert_has(
        &repo.ok("integrate_branch", merging()),
        json!({
            "action": "integrate_branch", "status": "fast_forward", "mergeExecuted": true, "request": merging(),
            "verified": {
                "repository": { "worktreeRoot": repo.path, "canonicalCommonGitDirectory": repo.common_dir() },
                "controlWorktree": {
                    "targetBranch": "main", "cleanAfter": true,
                },
                "heads": { "before": { "sourceHead": new, "targetHead": old }, "after": { "sourceHead": new, "targetHead": new } },
                "finalAncestry": {
                    "sourceHead": new, "previousTargetHead": old, "targetHead": new,
                    "sourceIsAncestorOfTarget": true,
                },
            },
        }),
    );
    let again = repo.ok("integrate_branch", merging());
    assert_has(&again, json!({ "status": "already_integrated", "mergeExecuted": false }));
    assert_eq!(repo.rev("main"), new);
}

#[test]
fn a_conflict_is_aborted_and_costs_no_hidden_edit() {
    let repo = conflicting();
    repo.git(&["update-index", "--assume-unchanged", ".gitignore"]);
    let before = repo.write(".gitignore", "mine\n").write("notes.txt", "mine\n").state();
    let done = repo.call("integrate_branch", merging());
    before.assert_same(&repo.state());
    assert_has(
        &done.ok()["details"],
        json!({ "status": "conflict", "conflict": {
            "paths": [{ "path": "README.md" }], "omitted": 0,
            "restoration": {
                "cleanControlWorktree": true,
            },
        }}),
    );
    insta::assert_snapshot!(done.ok()["text"].as_str().unwrap(), @r#"NOT merged: "topic" conflicts with "main" in "README.md". The merge was aborted and nothing changed. To resolve it, call again with keepConflicts: true."#);
}

#[test]
fn a_conflict_is_kept_on_request() {
    let repo = conflicting();
    assert_has(
        &repo.ok("integrate_branch", keeping_conflicts()),
        json!({
            "status": "conflict_kept", "worktreeRoot": repo.path,
            "heads": { "sourceHead": repo.rev("topic"), "targetHead": repo.rev("main") },
            "conflict": { "paths": [{ "path": "README.md" }], "omitted": 0 },
        }),
    );
    assert_eq!(repo.rev("MERGE_HEAD"), repo.rev("topic"));
    repo.refuses("operation_in_progress", "integrate_branch", merging());
}

#[test]
fn conflicts_past_a_hundred_are_counted() {
    let side = |repo: &Dir, text: &str| {
        (0..102).fold(repo, |repo, n| repo.write(&format!("f{n}"), text)).commit("f0", text)
    };
    let repo = with_topic(|repo| side(repo, "theirs\n"));
    side(&repo, "ours\n");
    let conflict = &repo.ok("integrate_branch", merging())["conflict"];
    assert_eq!(conflict["paths"].as_array().unwrap().len(), 100);
    assert_eq!(conflict["omitted"], 2);
}

#[test]
fn the_target_must_be_another_local_branch_that_is_checked_out_here() {
    let repo = ahead();
    let tree = repo.worktree("task");
    repo.refuses("invalid_arguments", "integrate_branch", with(merging(), "sourceBranch", "main"));
    repo.refuses("branch_not_found", "integrate_branch", with(merging(), "sourceBranch", "none"));
    repo.refuses("branch_not_found", "integrate_branch", with(merging(), "targetBranch", "none"));
    let error = tree.refuses("wrong_branch", "integrate_branch", merging());
    tree.ok(
        "integrate_branch",
        with(merging(), "worktreePath", error["facts"]["worktreePath"].clone()),
    );
    assert!(repo.has("topic.txt") && !tree.has("topic.txt"));
}

#[test]
fn unrelated_histories_are_not_joined() {
    let repo = Dir::repo();
    let root = repo.git(&["commit-tree", "-m", "Other root", "HEAD^{tree}"]);
    repo.git(&["branch", "topic", &root]);
    assert_says(&repo.refuses("git_failed", "integrate_branch", merging()), "unrelated histories");
}
