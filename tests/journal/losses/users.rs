//! Files and repositories that several users have a hand in.

use super::*;

#[test]
#[cfg_attr(not(runs_as_root), ignore = "only root can give files away")]
fn a_folder_of_another_user_is_kept_whole_and_returns() {
    let (repo, _) = project();
    let (tree, user) = (repo.worktree("f"), User::new(&repo, 65534));
    user.take_over();
    tree.sh(
        "mkdir -p vendor/lib node_modules/x; echo 1 | tee vendor/lib/file > node_modules/x/file",
    );
    let (before, done) = (contents(&tree), user.call("remove_worktree", forcing(&tree)));
    assert!(done.is_ok() && !tree.path.exists(), "{:#}", done.0);
    user.call("undo_operation", undoing(&done)).ok();
    assert_eq!(before, contents(&tree));

    user.call("remove_worktree", forcing(&tree)).ok();
    let freed = user.branchme().args(["gc", "--all", "--yes"]).output().unwrap();
    assert!(String::from_utf8_lossy(&freed.stderr).contains("only their owner can delete"));
}

#[test]
#[cfg_attr(not(runs_as_root), ignore = "only root can give files away")]
fn a_folder_that_cannot_be_moved_stays_whole() {
    let (repo, _) = project();
    let (tree, user) = (repo.worktree("f"), User::new(&repo, 65534));
    tree.write(".env", "SECRET=1\n");
    user.take_over();
    tree.sh("chown root ..");
    let before = repo.state();
    assert_eq!(
        user.call("remove_worktree", forcing(&tree)).error("io_error")["state"],
        "unchanged"
    );
    before.assert_same(&repo.state());
}

#[test]
#[cfg_attr(not(runs_as_root), ignore = "only root can act as two users")]
fn a_shared_repository_serves_its_group_and_keeps_their_copies_apart() {
    let repo = branchme_tests::Sandbox::new().repo("repo", &["--shared=group"]);
    // A commit saves content only where a hook could change it.
    repo.hook("pre-commit", "true");
    let [first, second] = [65534, 65533].map(|id| User::new(&repo, id));
    first.take_over();
    repo.sandbox.dir("").sh("chmod -R g+w repo; chmod g+w .");
    for (user, name) in [(&first, "one"), (&second, "two")] {
        let made = user.branchme().args(["new", name]).output().unwrap();
        assert!(made.status.success(), "{made:?}");
        let tree = repo.sandbox.dir(String::from_utf8(made.stdout).unwrap().trim());
        tree.write("notes", "the same secret\n");
        let staging =
            json!({ "worktreePath": tree.path, "action": "commit", "message": "feat: notes" });
        let committed = user.call("commit_changes", staging);
        user.call("undo_operation", undoing(&committed)).ok();
        let removed = user.call("remove_worktree", forcing(&tree));
        user.call("undo_operation", undoing(&removed)).ok();
        assert_eq!(tree.read("notes"), "the same secret\n");
    }
    let listed = first.call("list_operations", json!({}));
    assert_eq!(listed.ok()["details"]["operations"].as_array().unwrap().len(), 10);
    for user in repo.path.join(".git/branchme/store").read_dir().unwrap().flatten() {
        assert!(user.file_name() == "lock" || user.metadata().unwrap().mode() & 0o77 == 0);
    }
}
