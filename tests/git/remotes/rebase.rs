use branchme_tests::{Value, json};

use super::on_topic;

fn onto_main() -> Value {
    json!({ "baseRef": "origin/main" })
}

#[test]
fn a_rebase_moves_its_own_branch_alone_whatever_the_configuration() {
    let (repo, origin) = on_topic();
    repo.git(&["branch", "stacked"]);
    repo.write("topic.txt", "more\n").git(&["commit", "--quiet", "--all", "--fixup=HEAD"]);
    for key in ["rebase.updateRefs", "rebase.autoSquash", "rebase.rebaseMerges", "rerere.enabled"] {
        repo.git(&["config", key, "true"]);
    }
    repo.git(&["config", "rebase.backend", "apply"]);
    let (stacked, base) = (repo.rev("stacked"), origin.advance("main", "m", "1"));
    repo.git(&["fetch", "--quiet"]);
    let rebased = repo.ok("rebase_branch", onto_main());
    assert_eq!((&rebased["head"], &rebased["base"]), (&json!(repo.rev("topic")), &json!(base)));
    assert_eq!((repo.rev("topic~2"), repo.rev("stacked")), (base, stacked));
    assert!(repo.call("rebase_branch", onto_main()).ok()["operationId"].is_null());
}

#[test]
fn without_a_base_the_upstream_is_needed_and_untracked_files_are_fine() {
    let (repo, origin) = on_topic();
    repo.write("notes", "untracked");
    repo.refuses("no_upstream", "rebase_branch", json!({}));
    repo.refuses("dirty_worktree", "rebase_branch", onto_main());
    repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main"]);
    let base = origin.advance("main", "m", "1");
    repo.git(&["fetch", "--quiet"]);
    assert_eq!(repo.ok("rebase_branch", json!({}))["upstream"], "origin/main");
    assert_eq!(repo.rev("HEAD~1"), base);
}

#[test]
fn a_conflict_is_named_and_aborted() {
    let (repo, origin) = on_topic();
    origin.advance("main", "topic.txt", "theirs\n");
    repo.git(&["fetch", "--quiet"]);
    assert_eq!(
        repo.refuses("conflict", "rebase_branch", onto_main())["facts"]["paths"],
        json!(["topic.txt"])
    );
    assert!(!repo.has(".git/rebase-merge"));

    // The abort would reset this file too.
    repo.git(&["update-index", "--assume-unchanged", "README.md"]);
    repo.write("README.md", "hidden edit\n").refuses("hidden_edits", "rebase_branch", onto_main());
}

#[test]
fn a_file_that_a_replayed_commit_once_tracked_is_not_overwritten() {
    let (repo, origin) = on_topic();
    repo.commit(".env", "committed by mistake\n");
    repo.git(&["rm", "--quiet", "--cached", ".env"]);
    repo.git(&["commit", "--quiet", "--message", "Untrack it"]);
    origin.advance("main", "m", "1");
    repo.git(&["fetch", "--quiet"]);
    repo.write(".env", "mine\n").refuses("file_collision", "rebase_branch", onto_main());
}

#[test]
fn anothers_paused_rebase_is_left_alone() {
    let (repo, _origin) = on_topic();
    repo.try_git(&["rebase", "--exec", "false", "HEAD~1"]).unwrap_err();
    for tool in ["rebase_branch", "pull_branch"] {
        repo.refuses("operation_in_progress", tool, json!({}));
    }
    assert!(repo.has(".git/rebase-merge"));
}

#[test]
fn a_hook_that_rejects_or_hangs_leaves_the_branch_as_it_was() {
    for (hook, body, code) in
        [("pre-rebase", "exit 1", "git_failed"), ("post-commit", "sleep 60", "timeout")]
    {
        let (repo, origin) = on_topic();
        origin.advance("main", "m", "1");
        repo.git(&["fetch", "--quiet"]);
        repo.git(&["config", "branchme.timeoutSeconds", "3"]);
        repo.hook(hook, body);
        repo.refuses(code, "rebase_branch", onto_main());
    }
}

#[test]
fn a_submodule_a_sparse_checkout_and_ignored_files_are_no_obstacle() {
    let (repo, origin) = on_topic();
    let library = repo.sandbox.repo("library", &[]);
    repo.git(&["submodule", "add", "--quiet", library.path.as_str(), "in/library"]);
    repo.write("out/file", "1").commit("in/file", "1");
    repo.git(&["sparse-checkout", "set", "in"]);
    for number in 0..2000 {
        repo.write(&format!("in/build/{number}"), "built");
    }
    let base = origin.advance("main", "out/theirs", "1");
    repo.git(&["fetch", "--quiet"]);

    let before = repo.state();
    let rebased = repo.call("rebase_branch", onto_main());
    assert_eq!(repo.rev("HEAD~2"), base, "{rebased:?}");
    assert!(!repo.has("out") && repo.has("in/library/README.md") && repo.has("in/build/1999"));
    repo.undo(&rebased);
    before.assert_same(&repo.state());
}
