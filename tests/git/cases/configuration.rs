//! The user's settings, tags, stash and lock files don't change what a tool does.

use branchme_tests::{Dir, json};

use super::support::*;

fn configure(repo: &Dir) {
    let settings = "[color]\nui = always\n[column]\nui = always\n\
        [status]\nshort = true\nbranch = true\n[pull]\ntwohead = ours\n\
        [merge]\nautoStash = true\n[rerere]\nenabled = true\nautoUpdate = true\n\
        [branch]\nautoSetupMerge = always\n[commit]\ncleanup = verbatim\nverbose = true\n\
        [worktree]\nguessRemote = true\n[diff]\nrenames = copies\nnoprefix = true\n";
    repo.write(".git/config", repo.read(".git/config") + settings);
    repo.sandbox.set_env("LANGUAGE", "de");
}

#[test]
fn no_setting_changes_the_kind_or_the_content_of_a_merge() {
    for (repo, ff, kind) in
        [(ahead(), "false", "fast_forward"), (diverged(), "only", "merge_commit")]
    {
        configure(&repo);
        repo.git(&["config", "merge.ff", ff]);
        assert_eq!(repo.ok("integrate_branch", merging())["status"], kind);
        assert_eq!(repo.git(&["show", "main:topic.txt"]), "topic");
    }
}

#[test]
fn a_concluded_merge_has_a_plain_message_and_is_not_replayed() {
    let repo = conflicting();
    configure(&repo);
    repo.ok("integrate_branch", keeping_conflicts());
    repo.write("README.md", "both\n").ok("conclude_merge", ending("conclude"));
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), "Merge branch 'topic' into main");
    repo.git(&["reset", "--hard", "HEAD~"]);
    assert_eq!(repo.ok("integrate_branch", merging())["status"], "conflict");
}

#[test]
fn merge_options_of_the_target_are_refused() {
    let repo = diverged();
    repo.git(&["config", "branch.main.mergeoptions", "--strategy-option=theirs"]);
    repo.refuses("unsupported_configuration", "integrate_branch", merging());
}

#[test]
fn the_stash_is_never_used() {
    let repo = conflicting();
    configure(&repo);
    repo.write("README.md", "someone's\n").git(&["stash"]);
    let before = repo.state();
    assert_eq!(repo.ok("integrate_branch", merging())["status"], "conflict");
    before.assert_same(&repo.state());
    let before = repo.write(".gitignore", "mine\n").state();
    assert_eq!(repo.ok("integrate_branch", merging())["mergeExecuted"], false);
    before.assert_same(&repo.state());
}

#[test]
fn a_new_branch_tracks_nothing() {
    let repo = Dir::repo();
    configure(&repo);
    repo.git(&["remote", "add", "origin", "../nowhere"]);
    repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    repo.ok("create_branch", named("here"));
    repo.ok("create_branch", based("there", "origin/main"));
    repo.ok(
        "create_worktree",
        with(adding(&repo.sandbox.dir("tree"), "task", "new"), "baseRef", "origin/main"),
    );
    assert_eq!(
        repo.try_git(&["config", "--get-regexp", r"^branch\..*\.(remote|merge)$"]),
        Err(String::new())
    );
}

#[test]
fn a_branch_wins_over_a_tag_of_its_name() {
    let repo = diverged();
    let (tree, topic, tagged) = (repo.sandbox.dir("tree"), repo.rev("topic"), repo.rev("main~"));
    repo.git(&["tag", "main", &topic]);
    repo.git(&["tag", "topic", &tagged]);
    repo.refuses("not_merged", "retire_branch", retiring(&repo, "topic", false));
    repo.ok("create_worktree", adding(&tree, "topic", "existing"));
    assert!(tree.has("topic.txt"));
    repo.ok("remove_worktree", removing(&tree));
    for (tool, arguments) in
        [("change_branch", named("topic")), ("create_branch", based("new", "topic"))]
    {
        repo.ok(tool, arguments);
        assert_eq!([repo.rev("HEAD"), status(&repo)], [&topic, ""]);
        repo.ok("change_branch", named("main"));
    }
    repo.ok("integrate_branch", merging());
    assert_eq!(repo.rev("HEAD^2"), topic);
    repo.ok("retire_branch", retiring(&repo, "topic", false));
    assert_eq!(repo.rev("topic"), tagged);
}

#[test]
fn a_lock_file_that_goes_after_a_moment_is_waited_for() {
    let repo = diverged();
    repo.git(&["config", "branch.topic.remote", "origin"]);
    for (lock, tool, arguments) in [
        ("index.lock", "integrate_branch", merging()),
        ("index.lock", "change_branch", named("topic")),
        ("HEAD.lock", "create_branch", named("new")),
        ("config.lock", "retire_branch", retiring(&repo, "topic", false)),
    ] {
        let lock = repo.path.join(".git").join(lock);
        std::fs::write(&lock, "").unwrap();
        std::thread::scope(|scope| {
            let call = scope.spawn(|| repo.call(tool, arguments));
            std::thread::sleep(std::time::Duration::from_millis(300));
            std::fs::remove_file(&lock).expect("only its owner deletes a lock file");
            assert_has(call.join().unwrap().ok(), json!({ "warnings": [] }));
        });
    }
    assert_eq!([branch(&repo), status(&repo)], ["new", ""]);
    assert!(!repo.read(".git/config").contains("topic"));
}
