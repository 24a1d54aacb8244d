//! No switch or merge overwrites what Git does not track or does not look at.

use branchme_tests::Dir;

use super::support::*;

/// Tries every way of bringing `topic`'s files in, a true merge among them.
#[track_caller]
fn all_refuse(repo: &Dir, code: &str, path: &str) {
    assert_says(&repo.refuses(code, "change_branch", named("topic")), path);
    assert_says(&repo.refuses(code, "create_branch", based("new", "topic")), path);
    assert_says(&repo.refuses(code, "integrate_branch", merging()), path);
    repo.git(&["commit", "--allow-empty", "--message=Diverge"]);
    assert_says(&repo.refuses(code, "integrate_branch", merging()), path);
}

#[test]
fn an_ignored_file_is_not_overwritten() {
    let repo = with_topic(|repo| repo.commit(".env", "theirs\n"));
    all_refuse(repo.write(".env", "mine\n"), "file_collision", ".env");
}

#[test]
fn an_untracked_file_is_not_overwritten() {
    all_refuse(ahead().write("topic.txt", "mine\n"), "file_collision", "topic.txt");
}

#[test]
fn an_ignored_file_does_not_give_way_to_a_folder() {
    let repo = with_topic(|repo| repo.commit(".env/deep/file", "theirs\n"));
    all_refuse(repo.write(".env", "mine\n"), "file_collision", ".env");
}

#[test]
fn an_ignored_folder_does_not_give_way_to_a_file() {
    let repo = with_topic(|repo| repo.commit("build", "theirs\n"));
    all_refuse(repo.write("build/deep/out", "mine\n"), "file_collision", "build/deep/out");
}

#[test]
fn an_ignored_symlink_is_neither_replaced_nor_written_through() {
    let repo = with_topic(|repo| repo.commit(".env/file", "theirs\n"));
    repo.write("../outside/file", "mine\n");
    link(&repo, ".env", "../outside");
    all_refuse(&repo, "file_collision", ".env");
    assert_eq!(repo.read("../outside/file"), "mine\n");
}

#[test]
fn a_dangling_ignored_symlink_is_not_replaced() {
    let repo = with_topic(|repo| repo.commit(".env", "theirs\n"));
    link(&repo, ".env", "nowhere");
    all_refuse(&repo, "file_collision", ".env");
}

#[test]
fn a_tracked_folder_with_an_ignored_file_does_not_become_a_symlink() {
    let repo = Dir::repo();
    repo.commit("docs/page", "page\n");
    repo.git(&["switch", "--create", "topic"]);
    repo.git(&["rm", "-r", "docs"]);
    link(&repo, "docs", "README.md");
    repo.commit("topic.txt", "");
    repo.git(&["switch", "main"]);
    all_refuse(repo.write("docs/run.log", "mine\n"), "file_collision", "docs/run.log");
}

#[test]
fn a_hidden_edit_is_not_overwritten() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = with_topic(|repo| repo.commit("README.md", "theirs\n"));
        repo.git(&["update-index", flag, "README.md"]);
        all_refuse(repo.write("README.md", "mine\n"), "hidden_edits", "README.md");
    }
}

#[test]
fn a_file_that_follows_a_renamed_folder_overwrites_nothing() {
    let repo = Dir::repo();
    repo.commit("old/code", "code\n");
    repo.worktree("topic").commit("old/run.log", "theirs\n");
    repo.git(&["mv", "old", "new"]);
    repo.commit("main.txt", "");
    repo.write("new/run.log", "mine\n");
    for setting in ["conflict", "true"] {
        repo.git(&["config", "merge.directoryRenames", setting]);
        assert_says(&repo.refuses("file_collision", "integrate_branch", merging()), "new/run.log");
    }
}

#[test]
fn a_file_that_a_conflict_moves_aside_overwrites_nothing() {
    let repo = with_topic(|repo| repo.commit("thing/inner", "theirs\n"));
    repo.commit("thing", "ours\n");
    repo.write(".git/info/exclude", "*~*\n").write("thing~HEAD", "mine\n");
    assert_says(&repo.refuses("file_collision", "integrate_branch", merging()), "thing~HEAD");
}

#[test]
fn an_ignored_file_beside_the_incoming_ones_is_no_obstacle() {
    let repo = with_topic(|repo| repo.commit("build/kept", "theirs\n"));
    repo.commit("main.txt", "");
    repo.write("build/out", "mine\n").ok("integrate_branch", merging());
    assert_eq!([repo.read("build/kept"), repo.read("build/out")], ["theirs\n", "mine\n"]);
}

#[test]
fn an_abort_does_not_overwrite_an_ignored_file() {
    let repo = conflicting();
    repo.commit(".env", "tracked\n");
    repo.try_git(&["merge", "topic"]).unwrap_err();
    repo.git(&["rm", "--cached", ".env"]);
    repo.write(".env", "mine\n").refuses("file_collision", "conclude_merge", ending("abort"));
}
