use branchme_tests::{Value, json};

use super::{on_topic, with_origin};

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

#[test]
fn a_folder_that_the_base_renamed_leads_no_replayed_file_onto_an_ignored_one() {
    let (repo, _origin) = with_origin();
    repo.commit("old/kept", "kept\n");
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    repo.commit("old/local", "tracked once\n");
    repo.git(&["rm", "--quiet", "old/local"]);
    repo.git(&["commit", "--quiet", "--message", "Remove it"]);
    repo.git(&["switch", "--quiet", "main"]);
    repo.git(&["mv", "old", "new"]);
    repo.git(&["commit", "--quiet", "--message", "Rename it"]);
    let base = repo.write(".git/info/exclude", "local\n").rev("main");
    repo.git(&["switch", "--quiet", "topic"]);
    repo.write("new/local", "precious").ok("rebase_branch", json!({ "baseRef": "main" }));
    assert_eq!((repo.read("new/local"), repo.rev("HEAD~2")), ("precious".into(), base));
}

#[test]
fn a_file_that_a_conflict_moves_aside_lands_on_no_ignored_one() {
    let (repo, origin) = on_topic();
    repo.commit("thing/inner", "1");
    origin.advance("main", "thing", "a file");
    repo.git(&["fetch", "--quiet"]);
    repo.write(".git/info/exclude", "*~*\n").write("thing~HEAD", "precious");
    let refusal = repo.refuses("file_collision", "rebase_branch", onto_main());
    assert_eq!(refusal["facts"]["paths"], json!(["thing~HEAD"]));
}

#[test]
fn a_commit_that_the_remote_dropped_is_reported_and_not_replayed() {
    let (repo, origin) = with_origin();
    let leak = origin.advance("main", "leak", "1");
    repo.ok("pull_branch", json!({}));
    repo.commit("mine", "1");
    origin.bare.git(&["update-ref", "refs/heads/main", "main~1"]);
    let base = origin.advance("main", "other", "1");
    let refusal = repo.call("pull_branch", json!({})).error("diverged");
    assert!(refusal["message"].as_str().unwrap().contains("was rewritten"), "{refusal}");

    let kept = repo.call("rebase_branch", onto_main());
    assert!(repo.has("leak") && kept.ok()["warnings"].to_string().contains("publish them again"));
    repo.undo(&kept);
    let rebased = repo.call("rebase_branch", json!({}));
    assert!(rebased.ok()["warnings"].to_string().contains(&leak));
    assert_eq!((repo.rev("HEAD~1"), repo.has("mine"), repo.has("leak")), (base, true, false));
}

#[test]
fn an_upstream_that_no_refspec_maps_is_a_base() {
    let (repo, origin) = with_origin();
    repo.git(&["remote", "set-branches", "origin", "main"]);
    origin.advance("topic", "a", "1");
    repo.ok("track_branch", json!({ "branchName": "topic" }));
    repo.commit("mine", "1");
    let base = origin.advance("topic", "a", "2");
    repo.ok("fetch_branch", json!({}));
    assert_eq!(repo.ok("rebase_branch", json!({}))["upstream"], "origin/topic");
    assert_eq!(repo.rev("HEAD~1"), base);
}

#[test]
fn merges_are_flattened_only_for_a_new_base_and_with_a_warning() {
    let (repo, origin) = on_topic();
    origin.advance("main", "m", "1");
    repo.git(&["fetch", "--quiet"]);
    repo.git(&["merge", "--quiet", "--no-commit", "origin/main"]);
    let merge = repo.commit("fix", "made in the merge");
    assert_eq!(repo.ok("rebase_branch", onto_main())["head"], merge);
    origin.advance("main", "m", "2");
    repo.git(&["fetch", "--quiet"]);
    assert!(repo.call("rebase_branch", onto_main()).ok()["warnings"].to_string().contains(&merge));
}
