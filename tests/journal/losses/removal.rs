//! A removal keeps what has no other copy, and frees the rest.

use std::time::{Duration, SystemTime};

use branchme_core::journal::Journal;
use branchme_core::{Cancel, Host, Step};

use super::*;
use crate::expiry::days_later;

fn held(repo: &Dir) -> u64 {
    Journal::of(&repo.session().repo().unwrap()).holdings().bytes
}

#[test]
fn a_landing_keeps_a_large_database_and_says_until_when() {
    let (repo, _) = project();
    let tree = merged_on_the_remote(&repo, "f");
    tree.sh("truncate -s 34M dev.db; mkdir data; echo row > data/rows");
    let before = contents(&tree);
    let day = || SystemTime::UNIX_EPOCH + Duration::from_secs(4_000_000_000);
    let toolbox = repo.toolbox().with_environment(repo.sandbox.environment().with_clock(day));
    let done =
        Outcome(json!(toolbox.blocking(&Cancel::default()).call("land_branch", landing("f"))));
    let text = done.ok()["text"].as_str().unwrap();
    insta::assert_snapshot!(text.lines().last().unwrap(), @r#"Kept for undo until 2096-10-16 07:06 UTC: "data/", "dev.db" (34.0 MiB)"#);
    assert!(!tree.path.exists() && done.ok()["undo"] == "full");
    repo.undo(&done);
    assert_eq!(before, contents(&tree));
}

#[test]
fn disposable_files_need_no_consent_and_their_space_is_freed() {
    let (repo, _) = project();
    repo.git(&["config", "branchme.disposable", "*.tmp.db"]);
    let tree = repo.worktree("f");
    tree.sh("mkdir -p node_modules/x .pytest_cache/v target src/__pycache__ .venv/lib data/node_modules
        echo '*' | tee .pytest_cache/.gitignore > .venv/.gitignore; touch .venv/pyvenv.cfg target/CACHEDIR.TAG
        for f in node_modules/x .pytest_cache/v target .venv/lib data/node_modules; do truncate -s 9M $f/big; done
        truncate -s 9M src/__pycache__/a.pyc scratch.tmp.db");
    let done = repo.call("remove_worktree", json!({ "worktreePath": tree.path }));
    assert_eq!(done.ok()["details"]["kept"], Value::Null);
    insta::assert_snapshot!(done.ok()["text"].as_str().unwrap().lines().last().unwrap(), @r#"Deleted for good, since a build or an install makes them again: ".pytest_cache/", ".venv/", "data/node_modules/", "node_modules/", "scratch.tmp.db", "src/__pycache__/", "target/""#);
    assert!(held(&repo) < 1 << 20);
    repo.undo(&done);
    assert_eq!(tree.git(&["status", "--porcelain"]), "");
}

#[test]
fn only_what_is_ignored_can_be_disposable() {
    for (script, code) in [
        ("mkdir .tox; echo 1 > .tox/mine", "dirty_worktree"),
        (
            "mkdir api; touch api/pyvenv.cfg; git add .; git commit -qm Api; echo 1 > api/.env",
            "ignored_files",
        ),
        ("mkdir -p data/node_modules; echo 1 > data/mine", "ignored_files"),
        (
            "git config branchme.disposable '!node_modules'; mkdir node_modules; touch node_modules/patched",
            "ignored_files",
        ),
    ] {
        let (repo, _) = project();
        let tree = repo.worktree("f");
        tree.sh(script);
        repo.refuses(code, "remove_worktree", json!({ "worktreePath": tree.path }));
    }
}

#[test]
fn committed_files_take_no_room_whatever_their_line_endings() {
    for setting in ["false", "true"] {
        let (repo, _) = project();
        repo.commit("large", "line\n".repeat(400_000));
        repo.git(&["config", "core.autocrlf", setting]);
        let tree = repo.worktree("f");
        let (before, done) = (repo.state(), repo.call("remove_worktree", forcing(&tree)));
        assert!(held(&repo) < 1 << 20);
        repo.undo(&done);
        before.assert_same(&repo.state());
    }
}

#[test]
fn a_write_in_an_ignored_folder_makes_a_worktree_young_unless_that_is_disposable() {
    for (file, verdict) in [("data/deep/dev.db", "keep"), ("data/node_modules/x", "remove")] {
        let (repo, _) = project();
        let tree = repo.worktree("f");
        tree.write(file, "").write("data/old", "").sh(&format!("touch -d '3 days' {file}"));
        let plan = json!(days_later(&repo, 3).call("prune_worktrees", json!({})))["details"].take();
        let mut candidates = plan["candidates"].as_array().unwrap().iter();
        assert_eq!(
            candidates.find(|it| it["branch"] == "f").unwrap()["verdict"],
            verdict,
            "{plan:#}"
        );
    }
}

#[test]
fn a_prune_past_the_journals_size_can_be_undone_for_two_weeks() {
    let (repo, _) = project();
    repo.git(&["config", "branchme.journalSize", "1k"]);
    for name in ["one", "two", "three", "four"] {
        repo.worktree(name).write("dev.db", name.repeat(100_000));
    }
    let before = repo.state();
    let done = prune(|tool, arguments| repo.call(tool, arguments));
    days_later(&repo, 13).run(&branchme_core::ops::Expire::default()).unwrap();
    for removed in done.ok()["details"]["removed"].as_array().unwrap() {
        assert_eq!(removed["kept"]["paths"], json!(["dev.db"]));
        repo.ok("undo_operation", json!({ "operationId": removed["operationId"] }));
    }
    before.assert_same(&repo.state());
}

#[test]
fn what_is_written_between_the_plan_and_the_removal_is_kept() {
    struct Editor(Dir);

    impl Host for Editor {
        fn progress(&self, _: &str, step: Step) {
            if step == Step::Apply && self.0.path.exists() {
                self.0.write(".env", "last\n").write("a", "edited\n").write("new", "new\n");
            }
        }
    }

    let (repo, _) = project();
    let tree = repo.worktree("f");
    tree.write(".env", "first\n");
    let session = repo.toolbox().with_host(std::sync::Arc::new(Editor(tree.clone())));
    let done = Outcome(json!(
        session.blocking(&Cancel::default()).call("remove_worktree", forcing(&tree))
    ));
    assert_eq!(done.ok()["details"]["kept"]["paths"], json!([".env", "a", "new"]));
    repo.undo(&done);
    assert_eq!([".env", "a", "new"].map(|file| tree.read(file)), ["last\n", "edited\n", "new\n"]);
}

#[test]
#[cfg_attr(not(has_git_lfs), ignore = "it needs Git LFS")]
fn a_file_that_is_staged_in_lfs_outlives_lfs_prune() {
    let (repo, _) = project();
    repo.sh("git lfs install --local --skip-repo; git lfs track '*.bin'");
    repo.write("old.bin", vec![7; 2 << 20]).sh("git add -A; git commit -qm Binary");
    let tree = repo.worktree("f");
    tree.write("x.bin", "only here").write("y.bin", "only staged").git(&["add", "."]);
    tree.write("y.bin", "edited");
    let (before, done) = (repo.state(), repo.call("remove_worktree", forcing(&tree)));
    assert!(held(&repo) < 1 << 20);
    repo.git(&["lfs", "prune"]);
    repo.undo(&done);
    assert_eq!(tree.git(&["cat-file", "--filters", ":y.bin"]), "only staged");
    before.assert_same(&repo.state());
}

#[test]
fn staged_content_and_the_commits_of_its_reflog_outlive_gc() {
    let (repo, _) = project();
    let tree = repo.worktree("f");
    tree.git(&["switch", "--quiet", "--detach"]);
    let commit = tree.commit("x", "only in the reflog\n");
    tree.sh("git switch -q f; echo staged > a; git add a; git write-tree; echo edited > a");
    let done = repo.call("remove_worktree", forcing(&tree));
    repo.git(&["gc", "--quiet", "--prune=now"]);
    repo.undo(&done);
    assert!(tree.git(&["reflog", "--format=%H"]).contains(&commit));
    assert_eq!(tree.git(&["show", &format!("{commit}:x"), ":a"]), "only in the reflog\nstaged");
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn it_returns_with_its_submodule_although_its_name_was_taken() {
    let (repo, _) = project();
    let library = repo.sandbox.repo("library", &[]);
    repo.sh(&format!("git submodule -q add {} lib; git commit -qm Library", library.path));
    let tree = repo.worktree("f");
    tree.sh("git submodule -q update --init; echo 1 > lib/.env");
    let done = repo.call("remove_worktree", forcing(&tree));
    assert_eq!(done.ok()["details"]["kept"]["paths"], json!(["lib/.env"]));
    repo.git(&["worktree", "add", "--quiet", "--detach", "../elsewhere/f"]);
    repo.undo(&done);
    assert_eq!(tree.git(&["-C", "lib", "status", "--porcelain", "--ignored"]), "!! .env");
    assert_eq!(tree.git(&["branch", "--show-current"]), "f");
}

#[test]
#[cfg(target_os = "linux")]
fn on_another_file_system_it_is_kept_there_until_it_expires() {
    let (repo, _) = project();
    let disk = tempfile::tempdir_in("/dev/shm").unwrap();
    assert_ne!(disk.path().metadata().unwrap().dev(), repo.path.metadata().unwrap().dev());
    let tree = repo.sandbox.dir(disk.path().join("f").to_str().unwrap());
    repo.git(&["worktree", "add", "--quiet", tree.path.as_str()]);
    let folders = || disk.path().read_dir().unwrap().count();

    let done = repo.call("remove_worktree", forcing(&tree));
    assert_eq!(folders(), 0);
    repo.undo(&done);
    tree.sh("truncate -s 2G dev.db");
    let before = contents(&tree);
    repo.undo(&repo.call("remove_worktree", forcing(&tree)));
    assert_eq!((before, 1), (contents(&tree), folders()));

    repo.ok("remove_worktree", forcing(&tree));
    assert!(held(&repo) > 2 << 30);
    repo.session().run(&branchme_core::ops::Expire::all(true)).unwrap();
    assert_eq!((held(&repo), folders()), (0, 0));
}

#[test]
#[cfg_attr(not(has_strace), ignore = "it needs strace")]
fn copies_and_the_entry_are_flushed_before_the_worktree_is_touched() {
    let (repo, _) = project();
    let tree = repo.worktree("f");
    tree.sh("echo staged > a; git add a; echo edited > a");
    let mut strace = repo.command("strace");
    strace.args(["-f", "-y", "-o", "../trace", "-e", "trace=/sync$,/^rename,/^unlink", BRANCHME]);
    call(strace, "remove_worktree", &forcing(&tree)).ok();

    let trace = repo.read("../trace");
    let (earlier, _) = trace.split_once(&format!("\"{}", tree.path)).unwrap();
    for (flush, file) in [
        ("fdatasync", "/branchme/store/"),
        ("fsync", "/branchme/store/"),
        ("fdatasync", "/branchme/open/"),
        ("fsync", "/branchme/open>"),
    ] {
        assert!(earlier.lines().any(|it| it.contains(flush) && it.contains(file)), "{earlier}");
    }
}
