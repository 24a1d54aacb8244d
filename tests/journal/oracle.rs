//! What the other tests rely on: that the state of a repository shows each difference, or fails.

use std::panic::{AssertUnwindSafe, catch_unwind};

use branchme_tests::{Dir, Sandbox};

#[test]
fn a_repository_that_git_cannot_read_has_no_state() {
    for damage in [
        "echo '[' >> .git/config",
        "echo garbage > .git/HEAD",
        "echo garbage > .git/index",
        "echo garbage > .git/refs/heads/broken",
        "echo garbage > .git/worktrees/fix/index",
        "echo garbage > ../trees/fix/.git",
    ] {
        let repo = Dir::repo();
        repo.worktree("fix");
        repo.sh(damage);
        let Err(panic) = catch_unwind(AssertUnwindSafe(|| repo.state())) else {
            panic!("there is a state after {damage}");
        };
        assert!(panic.downcast_ref::<String>().unwrap().starts_with("can't read the state of"));
    }
}

fn sees_each_pause(init_options: &[&str]) {
    let repo = Sandbox::new().repo("repo", init_options);
    let tree = repo.worktree("fix");
    repo.commit("a.txt", "main\n");
    repo.commit("b.txt", "main\n");
    tree.commit("a.txt", "first\n");
    tree.commit("a.txt", "second\n");
    for (begin, then) in [
        ("merge main", "true"),
        ("rebase --merge main", "true"),
        ("rebase --apply main", "true"),
        ("cherry-pick main~", "true"),
        ("revert HEAD~", "true"),
        // Between two picks, only the sequencer's folder is left.
        ("cherry-pick main~ main", "git commit --all --no-edit"),
    ] {
        tree.try_git(&Vec::from_iter(begin.split(' '))).unwrap_err();
        tree.sh(then);
        let paused = repo.state();
        assert!(paused.is_paused_in(&tree) && !paused.is_paused_in(&repo), "{begin}");
        // This forgets the operation, and leaves HEAD, the index and the files as they are.
        tree.git(&[begin.split(' ').next().unwrap(), "--quit"]);
        assert!(!repo.state().is_paused_in(&tree), "{begin}");
        tree.git(&["checkout", "--force", "fix"]);
    }
}

#[test]
fn a_paused_operation_is_part_of_the_state() {
    sees_each_pause(&[]);
}

#[test]
#[cfg_attr(not(git_has_reftable), ignore = "needs Git 2.45")]
fn a_paused_operation_is_part_of_the_state_with_reftable() {
    sees_each_pause(&["--ref-format=reftable"]);
}
