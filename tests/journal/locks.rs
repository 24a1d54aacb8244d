use std::process::{Child, Stdio};
use std::{fs, thread};

use branchme_tests::{Dir, Outcome, json, wait_until};
use rustix::process::{Pid, Signal, kill_process};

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

/// One process that holds the worktree's lock, and others that have queued behind it in order.
struct Waiters {
    repo: Dir,
    processes: Vec<Child>,
}

impl Waiters {
    fn queue(count: usize) -> Self {
        let repo = Dir::repo();
        repo.write("../held", "").hook(
            "post-checkout",
            "git branch --show-current >> ../order; while [ -e ../held ]; do sleep 0.02; done",
        );
        let mut waiters = Self { repo, processes: Vec::new() };
        for number in 0..=count {
            let arguments = json!({ "branchName": number.to_string() }).to_string();
            let mut call = waiters.repo.command(env!("CARGO_BIN_EXE_branchme-under-test"));
            call.args(["call", "create_branch", &arguments]).stdout(Stdio::null());
            waiters.processes.push(call.spawn().unwrap());
            wait_until("it waits", || waiters.repo.has("../order") && waiters.tickets() == number);
        }
        waiters
    }

    fn tickets(&self) -> usize {
        fs::read_dir(self.repo.path.join(".git/branchme/locks/waiting")).map_or(0, Iterator::count)
    }

    fn signal(&self, number: usize, signal: Signal) {
        kill_process(Pid::from_child(&self.processes[number]), signal).unwrap();
    }

    /// Waits for one to end, and returns its exit code.
    fn end_of(&mut self, number: usize) -> Option<i32> {
        self.processes[number].wait().unwrap().code()
    }

    fn release(&self) {
        fs::remove_file(self.repo.sandbox.path("held")).unwrap();
    }

    fn order(&self) -> String {
        self.repo.read("../order").replace('\n', " ")
    }
}

impl Drop for Waiters {
    fn drop(&mut self) {
        for process in &mut self.processes {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

#[test]
fn waiters_are_served_in_the_order_they_came() {
    let mut waiters = Waiters::queue(8);
    waiters.release();
    assert!((0..=8).all(|number| waiters.end_of(number) == Some(0)));
    assert_eq!(waiters.order(), "0 1 2 3 4 5 6 7 8 ");
    assert_eq!(waiters.tickets(), 0);
}

#[test]
fn a_waiter_that_is_killed_cancelled_or_suspended_holds_up_nobody() {
    let mut waiters = Waiters::queue(5);
    waiters.signal(1, Signal::KILL);
    waiters.signal(2, Signal::STOP);
    waiters.signal(4, Signal::TERM);
    assert_eq!([waiters.end_of(1), waiters.end_of(4)], [None, Some(1)]);
    waiters.release();
    assert_eq!(waiters.end_of(5), Some(0));
    waiters.signal(2, Signal::CONT);
    assert_eq!(waiters.end_of(2), Some(0));
    assert_eq!(waiters.order(), "0 3 5 2 ");
    assert_eq!(waiters.tickets(), 0);
}
