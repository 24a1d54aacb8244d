//! Gemini CLI and opencode.

use super::*;

/// `shell` makes a call of the host's shell, and the names of our tools begin with `prefix`.
fn guards_rewinds_and_follows(host: &str, prefix: &str, shell: fn(&str, &Dir) -> Value) -> Report {
    let repo = project();
    repo.branchme(&["setup", host]).exits(0);
    repo.git(&["worktree", "add", "--quiet", "-b", "inner", "build/inner"]);
    let ours = |tool: &str, input| json!({ "tool": format!("{prefix}{tool}"), "input": input });
    let steps = json!([
        shell("git reset --hard", &repo),
        shell("echo 1 > one", &repo.sandbox.dir("repo/build/inner")),
        ours("commit_changes", json!({ "action": "commit", "message": "One" })),
        shell("rm -rf src", &repo),
        ours(
            "restore_checkpoint",
            json!({ "checkpointId": TOLD_CHECKPOINT, "paths": ["src"], "worktreePath": repo.path })
        ),
        ours("pull_request_status", json!({})),
    ]);
    let report = drive(host, &repo, steps, json!({}));
    report.assert_has_context();
    report.assert_told(0, "restore_paths");
    assert_eq!(work_on(&repo, "inner"), "One: one", "{:#}", report.0["calls"]);
    report.assert_told(3, "call restore_checkpoint");
    report.assert_told(5, "no_token");
    assert_users_work_is_untouched(&repo);
    assert!(repo.branchme(&["timeline"]).stdout.contains(&format!("{host}  rm -rf src")));
    report
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn gemini_cli() {
    let report = guards_rewinds_and_follows(
        "gemini",
        "mcp_branchme_",
        |command, dir| json!({ "tool": "run_shell_command", "input": { "command": command, "dir_path": dir.path } }),
    );
    // Gemini CLI adds this argument to every tool of every server, whatever its schema.
    let mut tools = report.0["first"]["tools"][0]["functionDeclarations"].clone();
    for tool in tools.as_array_mut().unwrap() {
        let arguments = tool.pointer_mut("/parametersJsonSchema/properties").unwrap();
        arguments.as_object_mut().unwrap().remove("wait_for_previous");
    }
    assert_within_budget(&tools);
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn opencode() {
    let report = guards_rewinds_and_follows(
        "opencode",
        "branchme_",
        |command, dir| json!({ "tool": "bash", "input": { "command": command, "workdir": dir.path, "description": "Run it" } }),
    );
    assert_within_budget(&report.0["first"]["tools"]);
}
