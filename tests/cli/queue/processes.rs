//! The queue beside other processes, signals and deadlines.

use std::process::{Child, Stdio};

use branchme_tests::wait_until;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::*;

/// Starts a merge of `a` and `b`, and returns once its check waits for the file `go`.
fn held_in_the_check(repo: &Dir) -> Child {
    let check = r#"echo $$ > "$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/pid"; until [ -e "$HOME/go" ]; do sleep 0.05; done"#;
    repo.git(&["config", "branchme.check", &format!("{check}; {CHECK}")]);
    branch(repo, "a", &["a"]);
    branch(repo, "b", &["b"]);
    let mut command = repo.branchme_command(&["merge", "a", "b"]);
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the check runs", || repo.has("../home/pid"));
    child
}

#[test]
fn sixteen_agents_take_turns_and_all_land() {
    let repo = project();
    repo.git(&["config", "branchme.check", &format!("sleep 1; {CHECK}")]);
    repo.git(&["config", "branchme.lockWaitSeconds", "5"]);
    let names = Vec::from_iter((0..16).map(|number| format!("task-{number}")));
    names.iter().for_each(|name| branch(&repo, name, &[name]));
    std::thread::scope(|scope| {
        for (number, name) in names.iter().enumerate() {
            let arguments = json!({ "sourceBranches": [name] }).to_string();
            let (repo, name) = (&repo, name.as_str());
            scope.spawn(move || match number % 2 {
                0 => repo.branchme(&["call", "integrate_branches", &arguments]).exits(0),
                _ => repo.branchme(&["merge", name]).exits(0),
            });
        }
    });
    assert!(names.iter().all(|name| repo.has(name)));
    let moves = repo.git(&["reflog", "-16", "--format=%H", "main"]);
    assert!(moves.lines().rev().eq(repo.read("../home/checked").lines()));
}

#[test]
fn the_target_is_free_during_a_check_and_what_it_gains_is_checked_too() {
    let repo = Dir::repo();
    let mut child = held_in_the_check(&repo);
    assert!(!repo.has("a"));
    repo.write("meanwhile", "").branchme(&["commit", "-m", "Meanwhile"]).exits(0);
    repo.write("../home/go", "");
    assert!(child.wait().unwrap().success());
    assert!(repo.has("meanwhile") && repo.has("a") && repo.has("b") && checks(&repo) == 2);
    assert!(repo.read("../home/checked").ends_with(&format!("{}\n", repo.rev("main"))));
}

#[test]
fn a_signal_ends_the_check_and_leaves_the_target() {
    for signal in [Signal::INT, Signal::KILL] {
        let repo = Dir::repo();
        let (before, mut child) = (repo.rev("main"), held_in_the_check(&repo));
        let check = Pid::from_raw(repo.read("../home/pid").trim().parse().unwrap()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        let is_zombie = || {
            std::fs::read_to_string(format!("/proc/{}/stat", check.as_raw_pid()))
                .is_ok_and(|it| it.contains(") Z "))
        };
        wait_until("the check has ended", || test_kill_process(check).is_err() || is_zombie());
        assert_eq!(
            (repo.rev("main"), repo.git(&["status", "--porcelain"])),
            (before, String::new())
        );
        repo.write("../home/go", "").branchme(&["merge", "a", "b"]).exits(0);
    }
}

#[test]
fn a_check_that_hangs_or_calls_the_queue_fails_its_branch_alone() {
    let repo = Dir::repo();
    let check = format!(
        "if [ -f hangs ]; then echo begun; sleep 600; elif [ -f calls ]; then '{}' merge fine --into main --squash; fi",
        crate::support::BRANCHME
    );
    repo.git(&["config", "branchme.check", &check]);
    repo.git(&["config", "branchme.timeoutSeconds", "3"]);
    ["fine", "hangs", "calls"].iter().for_each(|name| branch(&repo, name, &[name]));
    let output = |name| land(&repo, &[name])["results"][0]["output"].as_str().unwrap().to_owned();
    assert!(output("hangs").ends_with("raise branchme.timeoutSeconds\nbegun"));
    assert!(output("calls").contains("the merge queue is held by integrate_branches"));
    assert_eq!(statuses(&land(&repo, &["fine"])), ["merged"]);
}
