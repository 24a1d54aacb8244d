use std::{fs, thread};

use branchme_tests::{Dir, Outcome, json, wait_until};

#[test]
fn a_wait_ends_in_busy_and_other_worktrees_go_on() {
    let repo = Dir::repo();
    let other = repo.worktree("other");
    let (paused, go) = (repo.sandbox.path("paused"), repo.sandbox.path("go"));
    repo.hook(
        "post-checkout",
        &format!(
            "mkdir {paused} || exit 0; until [ -e {go} ] || [ ! -d {paused} ]; do sleep 0.02; done"
        ),
    );
    repo.git(&["config", "branchme.lockWaitSeconds", "0"]);
    thread::scope(|scope| {
        let slow = scope.spawn(|| repo.call("create_branch", json!({ "branchName": "slow" })));
        wait_until("the hook runs", || paused.exists());
        let refused = repo.call("create_branch", json!({ "branchName": "second" }));
        let elsewhere = other.call("create_branch", json!({ "branchName": "elsewhere" }));
        let listed = repo.call("list_operations", json!({ "branch": "slow" }));
        fs::write(&go, "").unwrap();

        assert_eq!(
            refused.error("busy")["facts"]["holder"],
            json!({ "tool": "create_branch", "pid": std::process::id() })
        );
        elsewhere.ok();
        assert_eq!(listed.ok()["details"]["operations"][0]["status"], "running");
        slow.join().unwrap().ok();
    });
}

#[test]
fn a_hook_that_calls_us_for_its_parents_lock_fails_at_once() {
    let repo = Dir::repo();
    let (binary, answer) = (env!("CARGO_BIN_EXE_branchme-under-test"), repo.sandbox.path("answer"));
    repo.hook(
        "post-checkout",
        &format!(r#"'{binary}' call create_branch '{{"branchName":"inner"}}' > {answer}; true"#),
    );
    repo.ok("create_branch", json!({ "branchName": "outer" }));
    Outcome(serde_json::from_slice(&fs::read(answer).unwrap()).unwrap()).error("reentrant_call");
    assert!(!repo.has_branch("inner"));
}

#[test]
fn a_hooks_background_job_holds_up_nobody() {
    let repo = Dir::repo();
    repo.hook("post-checkout", &format!("(while [ -d {} ]; do sleep 0.1; done) &", repo.path));
    repo.git(&["config", "branchme.lockWaitSeconds", "0"]);
    repo.ok("create_branch", json!({ "branchName": "one" }));
    repo.ok("create_branch", json!({ "branchName": "two" }));
}
