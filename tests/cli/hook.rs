//! `guard` and `hook`.

use std::io::Write;
use std::process::Stdio;

use branchme_tests::{Dir, Value, json};

use crate::support::{Cli, Run};

/// The hook starts elsewhere, as a host's does; only the event says where the agent is.
fn feed(dir: &Dir, args: &[&str], input: &[u8]) -> Run {
    let mut command = dir.sandbox.dir("home").branchme_command(args);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A reader that has had enough closes its end.
    let _ = child.stdin.take().unwrap().write_all(input);
    Run::new(dir, child.wait_with_output().unwrap())
}

pub fn hook(dir: &Dir, name: &str, mut event: Value) -> Run {
    (event["hook_event_name"], event["cwd"]) = (json!(name), json!(dir.path));
    feed(dir, &["hook"], event.to_string().as_bytes())
}

fn is_denied(dir: &Dir, tool: &str, input: Value) -> bool {
    let run = hook(dir, "PreToolUse", json!({ "tool_name": tool, "tool_input": input })).exits(0);
    if run.stdout.is_empty() {
        return false;
    }
    let reason = &run.envelope().0["hookSpecificOutput"]["permissionDecisionReason"];
    let output = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
    assert!(
        run.envelope().0 == json!({ "hookSpecificOutput": output }) && reason.is_string(),
        "{run}"
    );
    true
}

fn protected() -> (Dir, Dir) {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.protected", "main"]);
    let tree = repo.worktree("task");
    (repo, tree)
}

#[test]
fn guard_exits_with_zero_either_way() {
    let (repo, tree) = protected();
    assert_eq!(
        repo.branchme(&["guard", "--json", "git log"]).exits(0).envelope().0,
        json!({ "decision": "allow" })
    );
    tree.write("README.md", "edited\n");
    assert_eq!(
        tree.branchme(&["guard", "--json", "git reset --hard"]).exits(0).envelope().0["decision"],
        "deny"
    );
    let huge = feed(&tree, &["guard", "--json", "-"], &vec![b'a'; 3 << 20]);
    assert!(huge.exits(0).stdout.contains("Split it up"));
}

#[test]
fn shell_commands_and_edits_are_denied_or_left_to_the_user() {
    let (repo, tree) = protected();
    let patch = |file: &str| json!({ "command": format!("*** Begin Patch\n*** Update File: a\n*** Move to: {file}\n*** End Patch") });
    for (dir, is_protected) in [(&repo, true), (&tree, false)] {
        let file = dir.path.join("new/file");
        for (tool, input) in [
            ("Bash", json!({ "command": format!("echo x > {file}") })),
            ("shell", json!({ "command": ["bash", "-lc", "rm README.md"], "workdir": dir.path })),
            ("Write", json!({ "file_path": file, "content": "x" })),
            ("NotebookEdit", json!({ "notebook_path": file })),
            ("apply_patch", patch(file.as_str())),
        ] {
            assert_eq!(is_denied(&tree, tool, input), is_protected, "{tool} in {}", dir.path);
        }
    }
    assert!(is_denied(&tree, "Bash", json!({ "command": "git push --force" })));
    assert!(!is_denied(&repo, "Read", json!({ "file_path": repo.path.join("README.md") })));
}

#[test]
fn its_own_failure_blocks_nothing() {
    let (repo, _) = protected();
    for input in [&b""[..], b"\xff{"] {
        assert_eq!(feed(&repo, &["hook", "--unknown"], input).exits(1).stdout, "");
    }
    for event in [
        "[]",
        r#"{"hook_event_name":"PreToolUse"}"#,
        r#"{"hook_event_name":"WorktreeCreate","name":"x"}"#,
        r#"{"hook_event_name":"beforeShellExecution","command":"git push --force"}"#,
        r#"{"toolName":"bash","toolArgs":"{}"}"#,
    ] {
        let run = feed(&repo, &["hook"], event.as_bytes()).exits(0);
        assert_eq!(run.stdout + &run.stderr, "");
    }
    assert!(!is_denied(&repo.sandbox.dir("gone"), "Bash", json!({ "command": "touch x" })));
}

#[test]
fn a_session_starts_with_the_context_where_there_is_one() {
    let (repo, _) = protected();
    let output = hook(&repo, "SessionStart", json!({ "source": "startup" })).exits(0).envelope().0;
    assert_eq!(
        output,
        json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": repo.session().context() } })
    );
    assert_eq!(hook(&repo.sandbox.dir("home"), "SessionStart", json!({})).exits(0).stdout, "");
}
