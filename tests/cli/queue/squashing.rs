//! A squash holds the branch's own work, all of it and once.

use branchme_tests::Origin;

use super::*;

/// A branch that has gone on after it was squashed into `main`, and has taken part of that back.
fn revised() -> (Dir, Dir) {
    let repo = Dir::repo();
    repo.commit("settings", "quiet\n");
    let tree = repo.worktree("task");
    // The squash of a single commit may be that very commit.
    tree.commit("feature", "1\n");
    tree.write("settings", "debug\n").commit("scratch", "1\n");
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

#[test]
fn so_does_what_it_takes_back_after_a_squash_on_the_remote() {
    for is_deleted in [false, true] {
        let repo = Dir::repo();
        repo.commit("settings", "quiet\n");
        let (origin, tree) = (Origin::of(&repo), repo.worktree("task"));
        tree.write("scratch", "1\n").write("settings", "debug\n").commit("feature", "1\n");
        tree.branchme(&["push"]).exits(0);
        let squash =
            origin.bare.git(&["commit-tree", "-p", "main", "-m", "Task (#1)", "task^{tree}"]);
        origin.bare.git(&["update-ref", "refs/heads/main", &squash]);
        if is_deleted {
            repo.git(&["push", "--quiet", "origin", ":task"]);
        }
        tree.sh("git rm -q scratch; echo quiet > settings; git commit -qam Tidy");
        tree.branchme(&["sync"]).exits(0);
        tree.git(&["merge-base", "--is-ancestor", &squash, "HEAD"]);
        assert_is_tidy(&tree);
    }
}

#[test]
fn a_change_that_the_target_has_of_its_own_stays_when_a_branch_drops_it() {
    for own in
        ["git cherry-pick task", "echo 1 | tee needed > user; git add -A; git commit -qm Use"]
    {
        let repo = Dir::repo();
        let (_origin, tree) = (Origin::of(&repo), repo.worktree("task"));
        tree.commit("needed", "1\n");
        tree.branchme(&["push"]).exits(0);
        repo.commit("other", "1\n");
        repo.sh(own);
        tree.sh("git rm -q needed; echo 1 > feature; git add -A; git commit -qm Feature");
        repo.branchme(&["merge", "task"]).exits(0);
        assert!(repo.has("needed") && repo.has("feature"), "{own}");
    }
}

#[test]
fn a_branch_whose_squash_was_dropped_lands_whole() {
    for drop in ["git reset -q --hard HEAD^", "git revert --no-edit HEAD"] {
        let (repo, _) = revised();
        repo.sh(drop);
        repo.branchme(&["merge", "task", "--squash"]).exits(0);
        assert_is_tidy(&repo);
    }
}

#[test]
fn a_branch_that_has_resolved_a_conflict_with_the_upstream_is_merged() {
    let repo = Dir::repo();
    Origin::of(&repo).advance("main", "shared", "theirs\n");
    let tree = repo.worktree("task");
    tree.commit("feature", "1\n");
    tree.branchme(&["sync"]).exits(0);
    repo.commit("shared", "ours\n");
    repo.follow(&repo.branchme(&["merge", "task", "--squash"]).exits(1));
    tree.write("shared", "both\n").branchme(&["continue"]).exits(0);
    let run = repo.branchme(&["merge", "task", "--squash"]).exits(0);
    assert!(run.stderr.contains("task is merged and not squashed"), "{run}");
    assert_eq!(repo.read("shared"), "both\n");
}
