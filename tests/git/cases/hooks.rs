//! Hooks and filters that fail, hang or edit.

use branchme_tests::{Dir, json};

use super::support::*;

/// Makes `topic.txt` need a filter whose program is `smudge`.
fn require_filter(repo: &Dir, smudge: &str) {
    repo.write(".git/info/attributes", "topic.txt filter=large\n");
    for (key, value) in [("smudge", smudge), ("clean", "cat"), ("required", "true")] {
        repo.git(&["config", &format!("filter.large.{key}"), value]);
    }
}

fn hang(repo: &Dir, hook: &str) {
    repo.git(&["config", "branchme.timeoutSeconds", "2"]);
    repo.hook(hook, "sleep 600");
}

#[test]
fn a_hook_that_fails_after_the_change_gives_a_warning() {
    let repo = diverged();
    let tree = repo.sandbox.dir("tree");
    repo.hook("post-checkout", "echo no luck >&2; exit 1");
    for (tool, arguments) in [
        ("create_worktree", adding(&tree, "task", "new")),
        ("change_branch", named("topic")),
        ("create_branch", named("new")),
    ] {
        assert_says(&repo.call(tool, arguments).ok()["warnings"], "no luck");
    }
    assert_eq!([branch(&tree), branch(&repo)], ["task", "new"]);
    assert!(!repo.has(".git/worktrees/tree/locked"));
}

#[test]
fn post_checkout_runs_once_in_the_new_worktree_as_under_git() {
    let repo = Dir::repo();
    repo.write_script("build/hooks/post-checkout", r#"echo "$@" >> seen.log"#);
    repo.git(&["config", "core.hooksPath", "build/hooks"]);
    let (ours, gits) = (repo.sandbox.dir("tree"), repo.worktree("plain"));
    repo.ok("create_worktree", adding(&ours, "task", "new"));
    assert_eq!(ours.read("seen.log"), gits.read("seen.log"));
}

#[test]
fn a_worktree_whose_hook_hangs_is_made_with_a_warning() {
    let repo = Dir::repo();
    let tree = repo.sandbox.dir("tree");
    hang(&repo, "post-checkout");
    assert_says(
        &repo.call("create_worktree", adding(&tree, "task", "new")).ok()["warnings"],
        "post-checkout",
    );
    assert!(tree.has("README.md") && !repo.has(".git/worktrees/tree/locked"));
}

#[test]
fn a_merge_whose_hook_hangs_is_taken_back() {
    for hook in ["pre-merge-commit", "commit-msg"] {
        let repo = diverged();
        hang(&repo, hook);
        repo.refuses("timeout", "integrate_branch", merging());
        assert!(!repo.has(".git/index.lock"));
    }
}

#[test]
fn a_merge_that_is_rejected_is_taken_back() {
    for hook in ["pre-merge-commit", "prepare-commit-msg", "commit-msg"] {
        let repo = diverged();
        repo.hook(hook, "echo not fix/token-refresh >&2; exit 1");
        let error = repo.refuses("git_failed", "integrate_branch", keeping_conflicts());
        assert_says(&error, "not fix/token-refresh");
    }
}

#[test]
fn taking_a_merge_back_costs_no_hidden_edit() {
    let repo = diverged();
    repo.git(&["update-index", "--assume-unchanged", "README.md"]);
    repo.write("README.md", "mine\n").hook("pre-merge-commit", "exit 1");
    repo.refuses("git_failed", "integrate_branch", merging());
    hang(&repo, "pre-merge-commit");
    repo.refuses("timeout", "integrate_branch", merging());
}

#[test]
fn a_merge_that_cannot_be_signed_is_taken_back() {
    let repo = diverged();
    repo.git(&["config", "commit.gpgSign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    repo.refuses("git_failed", "integrate_branch", merging());
}

#[test]
fn a_hook_that_edits_and_rejects_leaves_a_merge_that_can_be_aborted() {
    let repo = diverged();
    let before = repo.state();
    repo.hook("pre-merge-commit", "echo formatted >> topic.txt; exit 1");
    let error = repo.call("integrate_branch", merging()).error("git_failed");
    assert_eq!(error["state"], "partial");
    assert_says(&error["hint"], "conclude_merge");
    repo.ok("conclude_merge", ending("abort"));
    before.assert_same(&repo.state());
}

#[test]
fn what_a_hook_edits_or_stages_beside_a_merge_gives_a_warning() {
    for body in ["echo more >> main.txt", "echo more >> main.txt; git add main.txt"] {
        let repo = diverged();
        repo.hook("post-merge", body);
        let done = repo.call("integrate_branch", merging());
        assert_says(&done.ok()["warnings"], "hook");
        assert_eq!(
            [repo.rev("main^2"), repo.read("main.txt")],
            [&repo.rev("topic"), "main\nmore\n"]
        );
    }
}

#[test]
fn a_rejected_conclusion_keeps_the_resolution_for_another_try() {
    let repo = paused_merge();
    let hook = repo.hook("pre-commit", "exit 1");
    repo.write("README.md", "both\n")
        .call("conclude_merge", ending("conclude"))
        .error("git_failed");
    std::fs::remove_file(hook).unwrap();
    repo.ok("conclude_merge", ending("conclude"));
    assert_eq!(repo.git(&["show", "main:README.md"]), "both");
}

#[test]
fn a_missing_filter_leaves_no_worktree_branch_or_folder() {
    let repo = ahead();
    require_filter(&repo, "no-such-filter");
    let tree = repo.sandbox.dir("new/parent/tree");
    for arguments in
        [with(adding(&tree, "task", "new"), "baseRef", "topic"), adding(&tree, "topic", "existing")]
    {
        assert_says(&repo.refuses("git_failed", "create_worktree", arguments), "no-such-filter");
        assert!(!repo.has("../new"));
    }
}

#[test]
fn the_files_that_a_failing_filter_left_half_switched_are_listed() {
    for (tool, arguments) in [
        ("change_branch", named("topic")),
        ("create_branch", based("new", "topic")),
        ("integrate_branch", merging()),
    ] {
        let repo =
            with_topic(|repo| repo.write("README.md", "theirs\n").commit("topic.txt", "topic\n"));
        require_filter(&repo, "false");
        let error = repo.call(tool, arguments).error("git_failed");
        assert_has(&error, json!({ "state": "partial" }));
        assert_says(&error["facts"]["changedPaths"], "README.md");
        assert!(branch(&repo) == "main" && !repo.has_branch("new"));
    }
}

#[test]
fn a_filter_that_fails_in_a_true_merge_costs_no_hidden_edit() {
    let repo = diverged();
    require_filter(&repo, "false");
    repo.git(&["update-index", "--assume-unchanged", "README.md"]);
    repo.write("README.md", "mine\n").refuses("git_failed", "integrate_branch", merging());
}
