//! A squash holds the branch's own work, all of it and once.

use branchme_tests::Origin;

use super::*;

/// A branch that has gone on after it was squashed into `main`, and has taken part of that back.
fn revised() -> (Dir, Dir) {
    let repo = Dir::repo();
    repo.commit("settings", "quiet\n");
    let tree = repo.worktree("task");
    tree.write("scratch", "1\n").write("settings", "debug\n").commit("feature", "1\n");
    repo.branchme(&["merge", "task", "--squash"]).exits(0);
    tree.sh("git rm -q scratch; echo quiet > settings; git commit -qam Tidy");
    (repo, tree)
}

#[track_caller]
fn assert_is_tidy(dir: &Dir) {
    assert!(dir.has("feature") && !dir.has("scratch"));
    assert_eq!(dir.read("settings"), "quiet\n");
}

#[test]
fn what_a_branch_takes_back_after_a_squash_lands_and_survives_a_sync() {
    for words in [&["merge", "task"][..], &["merge", "--all", "--squash", "--remove"]] {
        let (repo, _) = revised();
        repo.branchme(words).exits(0);
        assert_is_tidy(&repo);
    }
    for words in [&["sync"][..], &["sync", "--rebase"]] {
        let (repo, tree) = revised();
        tree.branchme(words).exits(0);
        assert_is_tidy(&tree);
        repo.branchme(&["merge", "task", "--squash"]).exits(0);
        assert_is_tidy(&repo);
        assert_eq!(repo.git(&["log", "-1", "--format=%B"]).trim(), "Tidy", "{words:?}");
    }
}

#[test]
fn the_commits_of_the_targets_upstream_are_merged_and_not_copied() {
    for has_diverged in [false, true] {
        let repo = Dir::repo();
        let theirs = Origin::of(&repo).advance("main", "theirs", "1");
        let tree = repo.worktree("task");
        tree.commit("ours", "1\n");
        tree.branchme(&["sync"]).exits(0);
        if has_diverged {
            repo.commit("unpushed", "1\n");
        }
        repo.branchme(&["merge", "task", "--squash"]).exits(0);
        repo.git(&["merge-base", "--is-ancestor", &theirs, "main^"]);
        assert_eq!(repo.git(&["show", "--name-only", "--format=%s"]), "Write ours\n\nours");
    }
}

#[test]
fn a_child_does_not_take_the_message_of_a_parent_that_was_amended() {
    let repo = Dir::repo();
    let _origin = Origin::of(&repo);
    let new = |from: &Dir, name| {
        let tree = repo.sandbox.dir(from.branchme(&["new", name]).exits(0).stdout.trim());
        tree.commit(name, "1\n");
        tree.branchme(&["push"]).exits(0);
        tree
    };
    let parent = new(&repo, "parent");
    new(&parent, "child");
    parent.sh("echo 2 > parent; git commit -qa --amend --no-edit");
    repo.branchme(&["sync", "--all"]).exits(0);
    repo.branchme(&["merge", "--all", "--squash"]).exits(0);
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]).trim(), "Write child");
    assert_eq!(repo.read("parent"), "2\n");
}
