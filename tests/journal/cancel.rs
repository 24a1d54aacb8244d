use std::thread;

use branchme_core::{Cancel, Code, State};
use branchme_tests::{Dir, json, wait_until};
use camino::Utf8PathBuf;

use crate::scenarios;

/// Makes `hook` hang, and returns the file that appears when it does.
fn hang_in(repo: &Dir, hook: &str) -> Utf8PathBuf {
    let paused = repo.sandbox.path("paused");
    repo.hook(hook, &format!("touch {paused}; while [ -e {paused} ]; do sleep 0.05; done"));
    paused
}

#[tokio::test]
async fn a_dropped_future_stops_git_and_leaves_no_trace() {
    let repo = Dir::repo();
    let (tool, arguments) = scenarios::merge_commit(&repo);
    let paused = hang_in(&repo, "pre-merge-commit");
    let before = repo.state();
    let toolbox = repo.toolbox();
    let is_paused =
        tokio::task::spawn_blocking(move || wait_until("the hook runs", || paused.exists()));
    tokio::select! {
        envelope = toolbox.call(tool, arguments) => panic!("it should hang: {envelope:?}"),
        _ = is_paused => {}
    }
    wait_until("the journal is settled", || {
        repo.ok("list_operations", json!({}))["operations"] == json!([])
    });
    before.assert_same(&repo.state());
}

#[test]
fn a_change_that_was_complete_when_cancelled_is_reported_as_done() {
    let repo = Dir::repo();
    let (tool, arguments) = scenarios::create_worktree(&repo);
    let paused = hang_in(&repo, "post-checkout");
    let cancel = Cancel::default();
    let reply = thread::scope(|scope| {
        let call = scope.spawn(|| repo.toolbox().blocking(&cancel).call(tool, arguments));
        wait_until("the hook runs", || paused.exists());
        cancel.cancel();
        call.join().unwrap().into_result().unwrap()
    });
    assert_eq!(reply.warnings, ["the change is complete, although the call was cancelled"]);
    assert_eq!(repo.sandbox.dir("trees/fix").git(&["status", "--porcelain", "--branch"]), "## fix");
}

#[test]
fn a_call_that_is_cancelled_beforehand_does_nothing() {
    let repo = Dir::repo();
    let cancel = Cancel::default();
    cancel.cancel();
    let error = repo
        .toolbox()
        .blocking(&cancel)
        .call("create_branch", json!({ "branchName": "x" }))
        .into_result()
        .unwrap_err();
    assert_eq!(
        (error.code(), error.state(), repo.has_branch("x")),
        (Code::Cancelled, State::Unchanged, false)
    );
}
