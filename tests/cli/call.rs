use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;

use branchme_tests::{Dir, Value, json};

use crate::support::{Cli, Run};

fn call_with_stdin(repo: &Dir, input: impl AsRef<[u8]>) -> Run {
    repo.sandbox.dir("").write("input", input);
    let mut command = repo.branchme_command(&["call", "create_branch", "-"]);
    command.stdin(File::open(repo.sandbox.path("input")).unwrap());
    Run::new(repo, command.output().unwrap())
}

#[test]
fn a_dry_run_changes_nothing_and_the_call_then_does() {
    let repo = Dir::repo();
    let (before, arguments) = (repo.state(), r#"{"branchName": "fix"}"#);
    let planned = repo.branchme(&["call", "create_branch", arguments, "--dry-run"]).exits(0);
    assert_eq!(planned.envelope().ok()["details"]["dryRun"], true);
    before.assert_same(&repo.state());

    let done = call_with_stdin(&repo, arguments).exits(0);
    assert_eq!(done.envelope().ok()["undo"], "full");
    assert_eq!(done.stderr, "");
    assert!(repo.has_branch("fix"));
    repo.branchme(&["call", "create_branch", arguments]).exits(1).envelope().error("branch_exists");
}

#[test]
fn unreadable_arguments_get_one_envelope() {
    let repo = Dir::repo();
    let before = repo.state();
    let too_long = format!(r#"{{"branchName": "fix"}}{}"#, " ".repeat(1 << 20));
    let too_deep = "[".repeat(100_000);
    let inputs: [&[u8]; 7] = [
        b"",
        b"{",
        b"[]",
        b"{} {}",
        b"{\"branchName\": \"\xff\"}",
        too_long.as_bytes(),
        too_deep.as_bytes(),
    ];
    for input in inputs {
        call_with_stdin(&repo, input).exits(2).envelope().error("invalid_arguments");
    }
    let mut command = repo.branchme_command(&["call", "create_branch"]);
    let output = command.arg(OsStr::from_bytes(b"\xff")).output().unwrap();
    Run::new(&repo, output).exits(2).envelope().error("invalid_arguments");
    before.assert_same(&repo.state());
}

#[test]
fn bad_usage_gets_one_envelope() {
    let repo = Dir::repo();
    for args in [&["call"][..], &["call", "x", "{}", "y"], &["call", "--no"], &["new", "--json"]] {
        repo.branchme(args).exits(2).envelope().error("invalid_arguments");
    }
    repo.branchme(&["call", "no_such_tool"]).exits(2).envelope().error("unknown_tool");
}

#[test]
fn tools_follows_the_policy_unless_asked_for_all() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.readOnly", "true"]);
    let listed = |args: &[&str]| -> Vec<Value> {
        serde_json::from_str(&repo.branchme(args).exits(0).stdout).unwrap()
    };
    assert_eq!(json!(listed(&["tools", "--json", "--all"])), json!(branchme_core::catalog()));
    let usable = listed(&["tools", "--json"]);
    assert!(usable.iter().any(|tool| tool["name"] == "branch_status"));
    assert!(usable.iter().all(|tool| tool["name"] != "create_branch"));
}

#[test]
fn a_closed_stdout_is_no_failure() {
    let repo = Dir::repo();
    for args in [&["context"][..], &["status"], &["tools", "--json"], &["--help"], &["new", "fix"]]
    {
        let (_, writer) = std::io::pipe().unwrap();
        Run::new(&repo, repo.branchme_command(args).stdout(writer).output().unwrap()).exits(0);
    }
    assert!(repo.has_branch("fix"));
}
