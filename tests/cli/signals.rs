use std::process::{Child, Stdio};

use branchme_tests::{Dir, wait_until};
use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Cli, Run};

/// Starts `branchme`, and returns once its Git is inside `hook`, which fails when it is deleted.
fn paused_in(hook: &str, repo: &Dir, args: &[&str]) -> Child {
    let body = r#"touch "$0.reached"; while [ -e "$0" ]; do sleep 0.05; done; exit 1"#;
    let reached = repo.hook(hook, body).with_extension("reached");
    let mut command = repo.branchme_command(args);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the hook runs", || reached.exists());
    child
}

fn stop(repo: &Dir, child: Child, signal: Signal) -> Run {
    kill_process(Pid::from_child(&child), signal).unwrap();
    Run::new(repo, child.wait_with_output().unwrap())
}

fn diverged() -> Dir {
    let repo = Dir::repo();
    repo.worktree("fix").commit("fix.txt", "fix\n");
    repo.commit("main.txt", "main\n");
    repo
}

#[test]
fn a_signal_before_the_commit_leaves_everything_as_it_was() {
    for signal in [Signal::INT, Signal::TERM] {
        let repo = diverged();
        let before = repo.state();
        let merge = paused_in("pre-merge-commit", &repo, &["merge", "fix", "--json"]);
        let error = stop(&repo, merge, signal).exits(1).envelope().error("cancelled");
        assert_eq!(error["state"], "unchanged");
        before.assert_same(&repo.state());

        std::fs::remove_file(repo.path.join(".git/hooks/pre-merge-commit")).unwrap();
        repo.branchme(&["merge", "fix"]).exits(0);
    }
}

#[test]
fn a_signal_after_the_change_reports_that_it_was_made() {
    let repo = Dir::repo();
    let work = repo.worktree("fix").commit("fix.txt", "fix\n");
    let merge = paused_in("post-merge", &repo, &["merge", "fix"]);
    assert_snapshot!(stop(&repo, merge, Signal::INT), @r"
    err| warning: the change is complete, although the call was cancelled
    err| Fast-forwarded main to fix
    exit 0
    ");
    assert_eq!(repo.rev("main"), work);
}

#[test]
fn after_a_kill_status_names_the_operation_and_undo_rolls_it_back() {
    let repo = diverged();
    let before = repo.state();
    let mut merge = paused_in("pre-merge-commit", &repo, &["merge", "fix"]);
    merge.kill().unwrap();
    merge.wait().unwrap();
    std::fs::remove_file(repo.path.join(".git/hooks/pre-merge-commit")).unwrap();
    wait_until("the orphaned Git is done", || repo.branchme(&[]).stdout.contains("Interrupted"));

    assert_snapshot!(repo.branchme(&["status"]), @r"
    out| On branch main in /sandbox/repo
    out| Last commit: 8a45733 Write main.txt
    out| Changes: 1 staged, 0 unstaged, 0 untracked
    out|   A  fix.txt
    out| A merge is in progress
    out| Interrupted: merge fix into main
    err| hint: to roll it back, run:
    err|   branchme undo <id>
    exit 0
    ");
    repo.branchme(&["undo"]).exits(0);
    before.assert_same(&repo.state());
}
