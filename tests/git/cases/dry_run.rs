//! A dry run plans or refuses, and changes nothing.

use branchme_tests::{Dir, Outcome, Value, json};

use super::support::*;

#[track_caller]
fn dry_run(dir: &Dir, tool: &str, arguments: Value) -> Outcome {
    let objects = || dir.try_git(&["count-objects"]);
    let before = (dir.state(), objects());
    let outcome = Outcome(json!(dir.session().dry_run(tool, arguments)));
    before.0.assert_same(&dir.state());
    assert_eq!(before.1, objects());
    outcome
}

#[test]
fn every_tool_plans_without_a_trace() {
    let (repo, paused) = (diverged(), paused_merge());
    let (tree, new) = (repo.worktree("task"), repo.sandbox.dir("new/tree"));
    let plain = repo.sandbox.dir("plain");
    plain.write("file", "");
    paused.write("README.md", "both\n");
    for (dir, tool, arguments) in [
        (&plain, "init_repository", json!({})),
        (&repo, "create_branch", based("new", "topic")),
        (&repo, "change_branch", named("topic")),
        (&repo, "create_worktree", adding(&new, "new", "new")),
        (&repo, "remove_worktree", forcing(&tree)),
        (&repo, "integrate_branch", merging()),
        (&repo, "retire_branch", retiring(&repo, "topic", true)),
        (&paused, "conclude_merge", ending("conclude")),
        (&paused, "conclude_merge", ending("abort")),
    ] {
        let planned = dry_run(dir, tool, arguments);
        assert_has(&planned.ok()["details"], json!({ "action": tool, "dryRun": true }));
    }
    assert!(!plain.has(".git") && !repo.has("../new"));
}

#[test]
fn conflicts_and_refusals_are_foreseen() {
    let repo = conflicting();
    let planned = dry_run(&repo, "integrate_branch", merging());
    insta::assert_snapshot!(planned.ok()["text"].as_str().unwrap(), @"Dry run, nothing changed. Would merge topic into main, with conflicts in README.md.");
    dry_run(repo.write("topic.txt", "mine\n"), "integrate_branch", merging())
        .error("file_collision");
}
