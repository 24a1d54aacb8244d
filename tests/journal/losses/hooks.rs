//! Hooks, filters and aborts erase no edit, and `unchanged` is true.

use super::*;

/// As pre-commit does, but killed before it can put the edits back.
const SHELVES_AND_HANGS: &str = "git checkout -q -- .; rm notes; trap '' INT TERM; kill -9 $$";

fn committing_b() -> Value {
    json!({ "action": "commit", "message": "feat: b", "paths": ["b"] })
}

/// `main` and the checked-out `topic` both change `a`, after `topic` has changed `b`.
fn diverged() -> Dir {
    let (repo, _) = project();
    repo.git(&["branch", "topic"]);
    repo.commit("a", "main\n");
    repo.git(&["switch", "--quiet", "topic"]);
    repo.commit("b", "topic\n");
    repo.commit("a", "topic\n");
    repo
}

fn with_a_filter(repo: &Dir) {
    repo.write(".git/info/attributes", "a filter=strip\nb filter=strip\n");
    repo.git(&["config", "filter.strip.clean", "sed /^out:/d"]);
}

fn copied_out(repo: &Dir, done: &Outcome) -> Dir {
    let into = repo.sandbox.dir("saved");
    repo.ok("undo_operation", json!({ "operationId": done.operation_id(), "into": into.path }));
    into
}

#[test]
fn edits_that_a_failed_hook_took_away_are_put_back() {
    for (hook, tool, arguments) in [
        ("pre-commit", "commit_changes", committing_b()),
        ("commit-msg", "commit_changes", committing_b()),
        ("pre-push", "push_branch", json!({})),
    ] {
        let (repo, _) = project();
        repo.commit("c", "to push\n");
        repo.sh("echo work >> a; echo 1 > b; rm c; echo mine > notes");
        repo.hook(hook, SHELVES_AND_HANGS);
        let before = repo.state();
        assert_eq!(repo.call(tool, arguments).0["error"]["state"], "unchanged");
        before.assert_same(&repo.state());
    }
}

#[test]
fn edits_are_put_back_after_a_timeout() {
    let (repo, _) = project();
    repo.sh("echo work >> a; echo 1 > b; git config branchme.timeoutSeconds 2");
    repo.hook("pre-commit", "git checkout -q -- .; exec sleep 600");
    repo.refuses("timeout", "commit_changes", committing_b());
}

#[test]
fn a_failed_hook_that_rewrote_a_file_has_changed_something() {
    let (repo, _) = project();
    repo.write("b", "as typed\n").hook("pre-commit", "echo formatted > b; false");
    let (before, failed) = (repo.state(), repo.call("commit_changes", committing_b()));
    let error = failed.error("git_failed");
    assert_eq!((&error["state"], &*repo.read("b")), (&json!("partial"), "formatted\n"));
    says(&error["message"], "b changed while the hooks ran");
    repo.undo(&failed);
    before.assert_same(&repo.state());
}

#[test]
fn edits_that_a_successful_hook_erased_are_named_and_undo_brings_them_back() {
    let (repo, _) = project();
    repo.sh("echo work >> a; echo 1 > b; echo first > notes");
    repo.hook("pre-commit", "git checkout -q -- a; echo still typing > notes");
    let done = repo.call("commit_changes", committing_b());
    says(&done.ok()["warnings"], "the uncommitted edits of a are gone");
    assert_eq!(copied_out(&repo, &done).read("notes"), "first\n");
    repo.undo(&done);
    assert_eq!([repo.read("a"), repo.read("notes")], ["a\nwork\n", "still typing\n"]);
}

#[test]
fn edits_that_a_hook_held_when_everything_was_killed_return_with_the_rollback() {
    let (repo, _) = project();
    repo.sh("echo work >> a; echo 1 > b");
    let hook = repo
        .hook("pre-commit", r#"git checkout -q -- .; kill -9 "${BRANCHME_PARENT_CALLS%%-*}" 0"#);
    let before = repo.state();
    assert!(
        !repo.command(BRANCHME).args(["commit", "-m", "feat: b", "b"]).status().unwrap().success()
    );
    fs::remove_file(hook).unwrap();
    let refused = repo.call("commit_changes", committing_b());
    refused.error("interrupted");
    repo.undo(&refused);
    before.assert_same(&repo.state());
}

#[test]
fn a_file_that_is_saved_during_a_rebase_outlives_its_abort() {
    for file in ["README.md", "b", "a"] {
        let repo = diverged();
        repo.hook("post-commit", &format!("echo from the editor > {file}"));
        let head = repo.rev("HEAD");
        assert!(!repo.call("rebase_branch", json!({ "baseRef": "main" })).is_ok());
        assert_eq!((repo.read(file), repo.rev("HEAD")), ("from the editor\n".into(), head));
        assert_eq!(repo.git(&["status", "--porcelain"]), format!(" M {file}"));
    }
}

#[test]
fn what_a_clean_filter_hides_returns_when_a_switch_is_undone() {
    let repo = diverged();
    with_a_filter(&repo);
    repo.sh("echo out: 42 >> a; git add a");
    let (before, done) =
        (repo.state(), repo.call("change_branch", json!({ "branchName": "main" })));
    assert_eq!(repo.read("a"), "main\n");
    repo.undo(&done);
    before.assert_same(&repo.state());
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn what_a_clean_filter_hides_outlives_an_abort() {
    let repo = diverged();
    with_a_filter(&repo);
    repo.sh("echo out: 42 | tee -a a >> b; git add a b");
    repo.refuses("conflict", "rebase_branch", json!({ "baseRef": "main" }));
    let before = repo.state();
    let merged =
        repo.ok("integrate_branch", json!({ "sourceBranch": "main", "targetBranch": "topic" }));
    assert_eq!(merged["status"], "conflict");
    before.assert_same(&repo.state());
}

#[test]
fn a_staged_file_is_saved_as_it_is_on_disk() {
    let repo = diverged();
    with_a_filter(&repo);
    repo.sh("git merge main || true; printf 'resolved\\nout: 42\\n' > a; git add a");
    let (before, done) = (repo.state(), repo.call("conclude_merge", json!({ "action": "abort" })));
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn a_rebase_whose_abort_fails_says_so_and_can_be_taken_back_and_resumed() {
    let repo = diverged();
    let script = r#"case "$*" in *--abort*) echo No space left >&2; exit 1; esac; PATH=${PATH#*:} exec git "$@""#;
    repo.sandbox.install("git", script);
    let (before, failed) = (repo.state(), repo.call("rebase_branch", json!({ "baseRef": "main" })));
    assert_eq!(failed.0["error"]["state"], "partial");
    says(&failed.0["error"]["message"], "the rebase is still open");
    let (paused, undone) = (repo.state(), repo.undo(&failed));
    before.assert_same(&repo.state());

    repo.undo(&undone);
    paused.assert_same(&repo.state());
    repo.sh("echo both > a; git add a; GIT_EDITOR=true git rebase --continue");
    assert_eq!(repo.rev("topic~2"), repo.rev("main"));
}

/// A limit on the size of files makes the larger writes fail, as a nearly full disk does.
#[test]
fn a_rebase_that_runs_out_of_room_tells_the_truth_and_has_a_way_back() {
    let repo = diverged();
    repo.sh("seq 100000 > large; git add large; git commit -qm Large; git switch -q main
        seq 2 100000 > large; git add large; git commit -qm Other; git switch -q topic");
    let before = repo.state();
    let mut shell = repo.command("sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 56; exec "$0" "$@""#, BRANCHME]);
    let failed = call(shell, "rebase_branch", &json!({ "baseRef": "main" }));
    assert_eq!(failed.0["error"]["state"], "partial", "{:#}", failed.0);
    repo.undo(&failed);
    before.assert_same(&repo.state());
}

#[test]
fn a_hook_that_deletes_ignored_or_huge_files_has_changed_something() {
    let (repo, _) = project();
    repo.sh("echo 1 > b; echo SECRET=1 > .env; truncate -s 70M huge; mkdir node_modules; touch node_modules/x");
    repo.hook("pre-commit", "git clean -fdxq; false");
    let failed = repo.call("commit_changes", committing_b());
    assert_eq!(failed.0["error"]["state"], "partial");
    insta::assert_snapshot!(repo.sandbox.scrub(failed.0["error"]["message"].as_str().unwrap()), @"git commit failed: exit code 1 and no message, perhaps from a hook; .env changed while the hooks ran; /sandbox/repo/huge went while the hooks ran, and had been too much to save");
    repo.undo(&failed);
    assert_eq!(repo.read(".env"), "SECRET=1\n");
}

#[test]
fn an_ignored_log_that_grows_during_a_failed_hook_is_no_change() {
    let (repo, _) = project();
    repo.write("b", "1\n").write("dev.db", "row\n").hook("pre-commit", "echo row >> dev.db; false");
    assert_eq!(repo.call("commit_changes", committing_b()).0["error"]["state"], "unchanged");
    assert_eq!(repo.read("dev.db"), "row\nrow\n");
}
