use branchme_core::ops::Subject;

use super::*;

#[test]
fn a_subject_is_found_in_what_a_model_says() {
    for message in [
        "fix(a/b)!: it",
        "```text\nfix(a/b)!: it\n```",
        "Sure:\n- \"fix(a/b)!: it\"",
        "Commit message: `fix(a/b)!: it`",
    ] {
        assert_eq!(message.parse::<Subject>().unwrap().as_str(), "fix(a/b)!: it", "{message}");
    }
    for message in ["", " \n", "Fix it", "fix: it.", "fix:", "wip: it", "fix(): it", "fix: \x1b[2J"]
    {
        assert_eq!(message.parse::<Subject>().unwrap_err().code().as_str(), "invalid_message");
    }
}

#[test]
fn a_first_commit_is_made_and_undone_with_its_body() {
    let repo = unborn();
    let before = repo.write("dir/a", "1").state();
    let done = repo.call("commit_changes", with(committing(), "message", "feat: add a\n\nWhy."));
    assert_eq!(done.ok()["warnings"], json!([]));
    assert_eq!(
        (repo.git(&["log", "--format=%B"]), status(&repo)),
        ("feat: add a\n\nWhy.".into(), "".into())
    );
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn paths_bound_what_is_committed() {
    let repo = Dir::repo();
    let only = |paths: &[&str]| with(committing(), "paths", paths);
    repo.refuses("nothing_to_commit", "commit_changes", committing());
    assert_eq!(repo.ok("commit_changes", json!({ "action": "commit" }))["hasChanges"], false);
    repo.write("dir/a", "1").write("b", "1").git(&["add", "b"]);
    repo.refuses("invalid_arguments", "commit_changes", only(&[]));
    repo.refuses("invalid_arguments", "commit_changes", only(&[".git/config"]));
    repo.refuses("nothing_to_commit", "commit_changes", only(&["b", "README.md"]));
    repo.refuses("dirty_worktree", "commit_changes", only(&["dir"]));
    repo.write("c", "1").ok("commit_changes", only(&["dir", "b"]));
    assert_eq!(status(&repo), "?? c");
    repo.ok("commit_changes", only(&["."]));
    assert_eq!(repo.git(&["ls-files"]), ".gitignore\nREADME.md\nb\nc\ndir/a");
}

#[test]
fn a_commit_that_fails_leaves_partial_staging_as_it_was() {
    let repo = Dir::repo();
    repo.write("README.md", "staged\n").git(&["add", "."]);
    repo.write("README.md", "hello\n").refuses("nothing_to_commit", "commit_changes", committing());
    repo.write("README.md", "edited\n")
        .write("new", "1")
        .hook("pre-commit", "echo lint >&2; exit 1");
    let error = repo.refuses("git_failed", "commit_changes", committing());
    assert!(error["message"].as_str().unwrap().contains("lint"));
}

#[test]
fn paused_merges_protected_branches_and_nested_repositories_are_refused() {
    let error = paused_merge().refuses("operation_in_progress", "commit_changes", committing());
    assert!(error["hint"].as_str().unwrap().contains("conclude_merge"));
    let repo = Dir::repo();
    repo.sandbox.repo("repo/nested", &[]);
    repo.write("a", "1").refuses("nested_repository", "commit_changes", committing());
    repo.git(&["config", "branchme.protected", "main"]);
    repo.refuses("protected_branch", "commit_changes", with(committing(), "paths", ["a"]));
}

#[test]
fn gathering_shows_no_secret_and_its_status_goes_stale() {
    let repo = Dir::repo();
    repo.commit("gone.pem", "deleted key\n");
    repo.git(&["rm", "--quiet", "gone.pem"]);
    repo.write("README.md", "shown\npassword = \"hunter2hunter2\"\n")
        .write(".env.local", "local value");
    let before = repo.write("long", "line\n".repeat(500)).state();
    let found = repo.call("commit_changes", json!({ "steeringPrompt": "be terse" }));
    before.assert_same(&repo.state());
    let (text, details) = (found.ok()["text"].as_str().unwrap(), &found.0["details"]);
    assert!(text.contains("+shown") && text.contains("be terse"), "{text}");
    assert!(
        ["hunter2", "deleted key", "local value"].iter().all(|it| !text.contains(it)),
        "{text}"
    );
    assert_eq!(details["truncation"][0]["originalLines"], 500);

    let arguments = with(committing(), "expectedStatus", details["status"].clone());
    repo.session().dry_run("commit_changes", arguments.clone()).into_result().unwrap();
    repo.write("long", "other").refuses("stale_expectation", "commit_changes", arguments);
}

#[test]
fn a_detached_commit_of_a_folder_that_replaced_a_file_is_undone() {
    let repo = Dir::repo();
    repo.git(&["switch", "--quiet", "--detach"]);
    std::fs::remove_file(repo.path.join("README.md")).unwrap();
    let before = repo.write("README.md/a", "1").state();
    let done = repo.call("commit_changes", with(committing(), "paths", ["README.md/a"]));
    assert_eq!(done.ok()["warnings"], json!(["HEAD is detached, so no branch has the commit"]));
    assert_eq!(status(&repo), "");
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn a_read_only_policy_still_gathers_and_previews() {
    let repo = Dir::repo();
    repo.write("README.md", "edited\n").git(&["config", "branchme.readOnly", "true"]);
    assert_eq!(repo.ok("commit_changes", json!({}))["hasChanges"], true);
    repo.refuses("policy_denied", "commit_changes", committing());
    repo.refuses("policy_denied", "restore_paths", reviewed(&repo, files(&repo, &["README.md"])));
}

#[test]
fn a_submodule_that_lags_behind_its_entry_is_committed_only_by_name() {
    let repo = Dir::repo();
    let library = repo.sandbox.repo("library", &[]);
    let (old, new) = (library.rev("HEAD"), library.commit("more", "1"));
    repo.git(&["submodule", "--quiet", "add", library.path.as_str(), "sub"]);
    repo.commit("file", "1");
    repo.git(&["-C", "sub", "checkout", "--quiet", &old]);
    repo.refuses("nothing_to_commit", "commit_changes", committing());
    let done = repo.write("file", "2").call("commit_changes", committing());
    assert!(done.ok()["warnings"].to_string().contains("left out"));
    assert_eq!(repo.rev("HEAD:sub"), new);
    repo.ok("commit_changes", with(committing(), "paths", json!(["sub"])));
    assert_eq!(repo.rev("HEAD:sub"), old);
}

#[test]
fn what_a_hook_stages_is_unstaged_by_a_rejection_and_by_an_undo() {
    let repo = Dir::repo();
    let stage = "echo formatted >README.md; git add README.md";
    repo.write("new", "1").hook("pre-commit", &format!("{stage}; exit 1"));
    let failure = repo.call("commit_changes", committing()).error("git_failed");
    assert!(failure["facts"]["warnings"].to_string().contains("README.md"));
    assert_eq!(repo.git(&["diff", "--cached", "--name-only"]), "");

    repo.git(&["restore", "README.md"]);
    repo.hook("pre-commit", stage);
    repo.undo(&repo.call("commit_changes", committing()));
    assert_eq!(repo.git(&["diff", "--cached", "--name-only"]), "");
    assert_eq!(repo.read("README.md"), "formatted\n");
}

#[test]
fn a_staged_removal_that_the_commit_cancels_is_named() {
    let repo = Dir::repo();
    repo.write("new", "1").git(&["rm", "--quiet", "--cached", "README.md"]);
    let done = repo.call("commit_changes", committing());
    assert!(done.ok()["warnings"].to_string().contains("nothing ignores them: README.md"));
}
