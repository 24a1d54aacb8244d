//! Graphite commands that stop at a conflict.

use super::*;

/// The stack, on `b`, with a trunk that conflicts with both its branches.
fn conflicting() -> Dir {
    let repo = stack();
    commit_on(&repo, "main", "a");
    commit_on(&repo, "main", "b");
    repo
}

#[track_caller]
fn halt(repo: &Dir) {
    let halted = repo.ok(GRAPHITE, on("restack", "b"));
    assert_eq!([&halted["status"], &halted["conflicts"]], [&json!("conflict"), &json!(["a"])]);
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn continue_goes_on_from_halt_to_halt_but_commits_no_markers() {
    let repo = conflicting();
    halt(&repo);
    says(&repo.refuses("operation_in_progress", GRAPHITE, on("checkout", "main"))["hint"], "abort");
    repo.refuses("conflict_markers", GRAPHITE, bare("continue"));
    repo.git(&["add", "a"]);
    says(&repo.refuses("conflict_markers", GRAPHITE, bare("continue")), "markers remain");
    stage(&repo, "a", "resolved");
    assert_eq!(repo.ok(GRAPHITE, bare("continue"))["conflicts"], json!(["b"]));
    stage(&repo, "b", "resolved");
    assert_eq!(repo.ok(GRAPHITE, bare("continue"))["branch"], "b");
    assert_eq!([repo.rev("b~2"), repo.read("a")], [&repo.rev("main"), "resolved\n"]);

    // Its record of the halt is still there.
    repo.refuses("not_halted", GRAPHITE, bare("abort"));
    commit_on(&repo, "a", "b");
    repo.try_git(&["rebase", "a"]).unwrap_err();
    says(&repo.refuses("not_halted", GRAPHITE, bare("abort")), "Git's own");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn abort_names_and_saves_the_edits_that_it_drops() {
    let repo = conflicting();
    let before = repo.state();
    halt(&repo);
    stage(&repo, "a", "resolved");
    repo.ok(GRAPHITE, bare("continue"));
    stage(repo.write("README.md", "edited\n"), "new", "staged");
    says(&declined(&repo, GRAPHITE, bare("abort")), "README.md, b, new");
    let aborted = repo.call(GRAPHITE, bare("abort"));
    aborted.ok();
    before.assert_same(&repo.state());
    repo.undo(&aborted);
    assert_eq!([repo.read("README.md"), repo.read("new")], ["edited\n", "staged\n"]);
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn abort_never_takes_a_commit_or_a_branch_from_another_worktree() {
    let (repo, aborting) = (conflicting(), bare("abort"));
    let other = repo.sandbox.dir("other");
    repo.git(&["worktree", "add", other.path.as_str(), "main"]);
    halt(&repo);
    stage(&other, "theirs", "x");
    gt(&other, &["create", "theirs", "--message", "theirs"]);
    assert_eq!(
        repo.refuses("concurrent_change", GRAPHITE, aborting.clone())["facts"]["branches"],
        json!(["theirs"])
    );
    other.git(&["switch", "main"]);
    other.commit("trunk", "x");
    stage(&repo, "a", "resolved");
    repo.ok(GRAPHITE, bare("continue"));
    assert_eq!(
        repo.refuses("concurrent_change", GRAPHITE, aborting)["facts"]["branches"],
        json!(["main", "theirs"])
    );
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_halt_from_the_shell_is_aborted_only_where_no_other_worktree_is_at_stake() {
    let repo = conflicting();
    assert!(
        !repo
            .command("gt")
            .args(["restack", "--no-interactive"])
            .output()
            .unwrap()
            .status
            .success()
    );
    repo.git(&["worktree", "add", "../other", "main"]);
    repo.refuses("concurrent_change", GRAPHITE, bare("abort"));
    repo.git(&["worktree", "remove", "../other"]);
    assert_eq!(repo.ok(GRAPHITE, bare("abort"))["branch"], "b");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn abort_spares_a_branch_that_moved_and_then_left_the_stack() {
    let repo = conflicting();
    repo.git(&["branch", "side", "main"]);
    gt(&repo, &["track", "side", "--parent", "main"]);
    halt(&repo);
    repo.git(&["worktree", "add", "../other", "side"]);
    let other = repo.sandbox.dir("other");
    other.commit("theirs", "x");
    gt(&other, &["untrack", "side", "--force"]);
    let refusal = repo.refuses("concurrent_change", GRAPHITE, bare("abort"));
    assert_eq!(refusal["facts"]["branches"], json!(["side"]));
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_halt_from_the_shell_is_no_way_past_the_checks() {
    let repo = stack();
    repo.commit(".env", "committed\n");
    commit_on(&repo, "main", "b");
    let halted = repo.command("gt").args(["restack", "--no-interactive"]).output().unwrap();
    assert!(!halted.status.success());
    stage(repo.write(".env", "mine\n"), "b", "resolved");
    for request in [bare("continue"), bare("abort")] {
        repo.refuses("file_collision", GRAPHITE, request);
    }
    std::fs::remove_file(repo.path.join(".env")).unwrap();
    repo.git(&["config", "branchme.protected", "b"]);
    repo.refuses("protected_branch", GRAPHITE, bare("continue"));

    repo.git(&["worktree", "add", "../other", "a"]);
    repo.sandbox.dir("other").commit("theirs", "x");
    repo.git(&["worktree", "remove", "../other"]);
    says(&repo.refuses("concurrent_change", GRAPHITE, bare("abort"))["facts"], "\"a\"");
}
