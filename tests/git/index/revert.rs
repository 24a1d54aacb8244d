use super::*;

#[test]
fn the_inverse_follows_a_rename_and_leaves_nothing_paused() {
    let repo = Dir::repo();
    let commit = repo.commit("README.md", "regretted\n");
    repo.git(&["mv", "README.md", "moved"]);
    repo.commit("other", "1");
    assert_eq!(
        repo.ok("revert_changes", reverting(&repo, &commit))["stagedPaths"],
        json!(["moved"])
    );
    assert_eq!((repo.read("moved"), status(&repo)), ("hello\n".into(), "M  moved".into()));
    repo.git(&["mv", "moved", "README.md"]);
    repo.ok("commit_changes", committing());
    assert_eq!(repo.ok("revert_changes", reverting(&repo, &commit))["stagedPaths"], json!([]));
}

#[test]
fn conflicts_merges_foreign_commits_and_dirt_are_refused() {
    let repo = Dir::repo();
    let side = repo.worktree("side").commit("side", "1");
    let first = repo.commit("README.md", "one\n");
    let second = repo.commit("README.md", "two\n");
    let refuses =
        |code, commit: &str| repo.refuses(code, "revert_changes", reverting(&repo, commit));
    assert_eq!(refuses("conflict", &first)["facts"]["paths"], json!(["README.md"]));
    refuses("unusable_commit", &side);
    refuses("unusable_commit", &"1".repeat(40));
    repo.git(&["merge", "--quiet", "--no-edit", "side"]);
    refuses("unusable_commit", &repo.rev("HEAD"));
    repo.write("untracked", "1");
    refuses("dirty_worktree", &second);
}

#[test]
fn an_ignored_file_is_not_overwritten() {
    let repo = Dir::repo();
    repo.commit(".env", "OLD=1\n");
    repo.git(&["rm", "--quiet", ".env"]);
    let commit = repo.commit("other", "1");
    repo.write(".env", "MINE=1\n").refuses(
        "file_collision",
        "revert_changes",
        reverting(&repo, &commit),
    );
}

#[test]
fn the_edge_of_a_shallow_clone_is_not_taken_for_a_root() {
    let repo = Dir::repo();
    let (commit, clone) = (repo.commit("other", "1"), repo.sandbox.dir("clone"));
    repo.git(&["clone", "--quiet", "--no-local", "--depth=1", ".", clone.path.as_str()]);
    clone.refuses("unusable_commit", "revert_changes", reverting(&clone, &commit));
}

#[test]
fn stale_expectations_and_paused_operations_are_refused() {
    let (repo, merging) = (Dir::repo(), paused_merge());
    let arguments = reverting(&repo, &repo.commit("a", "1"));
    repo.commit("b", "1");
    repo.refuses("stale_expectation", "revert_changes", arguments);
    let arguments = reverting(&merging, &merging.rev("HEAD"));
    merging.refuses("operation_in_progress", "revert_changes", arguments);
}
