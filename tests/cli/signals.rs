use std::process::{Child, Stdio};

use branchme_tests::{Dir, Origin, json, wait_until};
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

/// Commits `b` while `a` has an unstaged edit, and stops the command inside the hook.
fn stop_a_commit(repo: &Dir, signal: Signal) {
    let before = repo.write("a", "work\n").write("b", "1\n").state();
    let commit = repo
        .branchme_command(&["commit", "--json", "-m", "feat: b", "b"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the hook runs", || repo.has("../reached"));
    assert_eq!(repo.read("a"), "old\n", "the hook shelves the edit");
    stop(repo, commit, signal).envelope().error("cancelled");
    assert_eq!(repo.read("a"), "work\n");
    before.assert_same(&repo.state());
}

#[test]
fn a_hook_has_time_to_put_shelved_edits_back_after_git_has_exited() {
    for signal in [Signal::INT, Signal::TERM] {
        let repo = Dir::repo();
        repo.commit("a", "old\n");
        repo.hook(
            "pre-commit",
            "cp a ../shelf; echo old > a; trap 'sleep 1; cp ../shelf a; touch ../restored; exit 1' INT
            touch ../reached; while [ -e ../reached ]; do sleep 0.05; done",
        );
        stop_a_commit(&repo, signal);
        assert!(repo.has("../restored"));
    }
}

#[test]
#[cfg_attr(not(has_pre_commit), ignore = "it needs pre-commit")]
fn the_real_pre_commit_puts_shelved_edits_back() {
    for signal in [Signal::INT, Signal::TERM] {
        let repo = Dir::repo();
        let slow = repo.write_script("../slow", "touch ../reached; sleep 600");
        let hook = json!({ "id": "slow", "name": "slow", "language": "system", "entry": slow });
        let config = json!({ "repos": [{ "repo": "local", "hooks": [hook] }] });
        repo.write(".pre-commit-config.yaml", config.to_string()).commit("a", "old\n");
        repo.sh("pre-commit install");
        stop_a_commit(&repo, signal);
    }
}

/// `crashing-caller` embeds the library, and unlike the command sets no handler for SIGINT.
#[test]
fn a_hook_gets_sigint_although_the_caller_ignores_it() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.timeoutSeconds", "3"]);
    repo.hook("post-checkout", "trap 'touch ../interrupted; exit' INT; sleep 600");
    let caller = env!("CARGO_BIN_EXE_crashing-caller");
    repo.sh(&format!(r#"trap '' INT; '{caller}' 1000 create_branch '{{"branchName": "x"}}'"#));
    assert!(repo.has("../interrupted"));
}

#[test]
fn a_hook_that_outlives_sigint_gets_sigterm_and_then_sigkill() {
    let repo = Dir::repo();
    repo.write("b", "1\n").hook(
        "pre-commit",
        "trap 'echo INT >> ../heard' INT; trap 'echo TERM >> ../heard' TERM
        exec 9> ../alive; flock 9; touch ../reached; while [ -e ../reached ]; do sleep 0.05; done",
    );
    let mut commit = repo.branchme_command(&["commit", "--json", "-m", "feat: b"]);
    let commit = commit.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the hook runs", || repo.has("../reached"));
    stop(&repo, commit, Signal::INT).envelope().error("cancelled");
    assert_eq!(repo.read("../heard"), "INT\nTERM\n");
    repo.sh("flock --nonblock ../alive true");
}

#[test]
fn a_signal_stops_a_read_and_its_slow_filter() {
    let commit = r#"{"action": "commit", "message": "feat: a"}"#;
    for (args, answers) in [
        (&["call", "git_status"][..], true),
        (&["call", "branch_status"], true),
        (&["call", "git_diff"], true),
        (&["call", "worktree_overview"], true),
        (&["call", "commit_changes", commit], true),
        (&["call", "commit_changes", commit, "--dry-run"], true),
        (&["status"], false),
        (&["list"], false),
        (&["context"], false),
    ] {
        let repo = Dir::repo();
        repo.write(".gitattributes", "a filter=slow\n").commit("a", "1\n");
        let filter = "exec 9> ../alive; flock 9; touch ../reached; while [ -e ../reached ]; do sleep 0.05; done";
        repo.write("a", "2\n").git(&["config", "filter.slow.clean", filter]);
        let mut read = repo.branchme_command(args).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("the filter runs", || repo.has("../reached"));
        kill_process(Pid::from_child(&read), Signal::TERM).unwrap();
        wait_until("the command ends", || read.try_wait().unwrap().is_some());
        let run = Run::new(&repo, read.wait_with_output().unwrap());
        if answers {
            run.envelope().error("cancelled");
        } else {
            assert!(run.to_string().ends_with("killed"), "{args:?}: {run}");
        }
        repo.sh("flock --timeout 30 ../alive true");
    }
}

#[test]
fn a_deadline_names_the_setting_that_raises_it() {
    for (hook, args) in [
        ("pre-push", &["push"][..]),
        ("pre-commit", &["commit", "-m", "feat: b"]),
        ("pre-merge-commit", &["merge", "fix", "--into", "task"]),
    ] {
        let repo = diverged();
        Origin::of(&repo);
        repo.git(&["switch", "--quiet", "--create", "task"]);
        repo.git(&["config", "branchme.timeoutSeconds", "1"]);
        repo.hook(hook, "sleep 600");
        if hook == "pre-commit" {
            repo.write("b", "1\n");
        }
        let run = repo.branchme(args);
        assert!(
            run.stderr.contains("after 1 s; if it needs longer, raise branchme.timeoutSeconds"),
            "{run}"
        );
    }
}
