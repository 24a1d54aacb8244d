//! That the fast paths are taken, and that no change relies on one.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::sync::{Arc, Mutex};

use branchme_tests::{Dir, json};

/// Stands in for Git's monitor, and reports just the paths that the test names.
fn monitor(tree: &Dir) -> Arc<Mutex<&'static str>> {
    let git_dir = tree.git(&["rev-parse", "--absolute-git-dir"]);
    let listener = UnixListener::bind(format!("{git_dir}/fsmonitor--daemon.ipc")).unwrap();
    let reported = Arc::new(Mutex::new(""));
    let paths = reported.clone();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            if client.read(&mut [0; 100]).is_ok() {
                let answer = format!("builtin:1:1\0{}", paths.lock().unwrap());
                let _ = write!(client, "{:04x}{answer}0000", answer.len() + 4);
            }
        }
    });
    reported
}

#[test]
fn a_monitor_is_believed_for_display_and_never_before_something_is_destroyed() {
    let repo = Dir::repo();
    let tree = repo.worktree("task");
    tree.sh("mkdir -p a/b; echo 1 > a/b/file; touch -d 2020-01-01 a/b/file; git add a; git commit -m File");
    let reported = monitor(&tree);
    tree.sandbox.set_env("GIT_CONFIG_COUNT", 1);
    tree.sandbox.set_env("GIT_CONFIG_KEY_0", "core.fsmonitor");
    tree.sandbox.set_env("GIT_CONFIG_VALUE_0", "true");
    let is_clean = || tree.session().context().contains("tree: clean");
    assert!(is_clean());

    for path in ["a/b/file\0", "a/\0", "a\0", "/\0"] {
        tree.write("a/b/unreported", "work\n");
        assert!(is_clean(), "the monitor has said nothing");
        let removal = repo.call("remove_worktree", json!({ "worktreePath": tree.path }));
        assert!(!removal.is_ok() && tree.has("a/b/unreported"), "{removal:?}");

        *reported.lock().unwrap() = path;
        assert!(!is_clean(), "{path}");
        *reported.lock().unwrap() = "";
        assert!(!is_clean(), "what was found once is not forgotten");
        std::fs::remove_file(tree.path.join("a/b/unreported")).unwrap();
        assert!(is_clean());
    }
}

#[test]
fn nothing_is_noted_unless_git_is_told_to_believe_hints() {
    let repo = Dir::repo();
    for (setting, is_noted) in
        [("core.ignoreStat", false), ("core.fsmonitor", false), ("core.untrackedCache", true)]
    {
        repo.git(&["config", setting, "true"]);
        assert!(repo.session().context().contains("tree: clean"));
        assert_eq!(repo.has(".git/branchme-status.cache"), is_noted, "{setting}");
    }
    repo.write(".git/branchme-status.cache", "damaged\0beyond repair").write("new", "");
    assert!(repo.session().context().contains("untracked 1"));
}

#[test]
fn submodules_and_sparse_checkouts_start_no_process() {
    for set_up in [
        "git sparse-checkout set in",
        "git sparse-checkout set --sparse-index in",
        "git clone . ../lib; git submodule add ../lib; git commit -m Library",
    ] {
        let repo = Dir::repo();
        repo.write("in/a", "in\n").commit("out/a", "out\n");
        repo.sh(&format!("{set_up}; echo more >> in/a"));
        let read = || assert!(repo.session().context().contains("unstaged 1"));
        assert_eq!(repo.count_gits(read), 0, "{set_up}");
    }
}
