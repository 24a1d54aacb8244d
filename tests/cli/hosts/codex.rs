use super::*;

/// The default model calls every tool from JavaScript.
fn js(code: &str) -> Value {
    json!({ "tool": "exec", "input": code })
}

fn shell(command: &str, workdir: &Dir) -> Value {
    let input = json!({ "cmd": command, "workdir": workdir.path, "login": false });
    js(&format!("text((await tools.exec_command({input})).output)"))
}

fn ours(tool: &str, input: &str) -> Value {
    js(&format!("text((await tools.mcp__branchme__{tool}({input})).content[0].text)"))
}

fn commit(message: &str) -> Value {
    ours("commit_changes", &json!({ "action": "commit", "message": message }).to_string())
}

fn set_up() -> Dir {
    let repo = project();
    repo.branchme(&["setup", "codex"]).exits(0);
    repo
}

/// Lets commands write beside the repository, and asks for nothing.
fn with_full_access() -> Value {
    json!({ "args": ["-c", r#"sandbox_mode="danger-full-access""#, "-c", r#"approval_policy="never""#] })
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn the_guard_the_rewind_and_the_sandbox_hold() {
    let repo = set_up();
    let steps = json!([
        shell("git reset --hard", &repo),
        shell("rm -r src", &repo),
        ours(
            "restore_checkpoint",
            &format!("{{checkpointId: '{TOLD_CHECKPOINT}', paths: ['src']}}")
        ),
        shell("branchme commit -m All", &repo),
        ours("commit_changes", "{action: 'commit', message: 'All', confirm: true}"),
        ours("create_checkpoint", "{}"),
        ours("git_status", "{}"),
        js("text(JSON.stringify(ALL_TOOLS.filter((tool) => tool.name.includes('branchme'))))"),
    ]);
    let report = drive("codex", &repo, steps, json!({}));
    report.assert_has_context();
    report.assert_told(0, "restore_paths");
    report.assert_told(1, "call restore_checkpoint");
    report.assert_told(3, "Call BranchMe's MCP tool commit_changes");
    report.assert_told(4, "not_confirmed");
    assert_users_work_is_untouched(&repo);
    let asked = report.0["asked"].to_string();
    assert!(asked.contains("create_checkpoint") && !asked.contains("git_status"), "{asked}");
    let listing = report.result(7);
    assert_within_budget(&serde_json::from_str(&listing[listing.find("[{").unwrap()..]).unwrap());
    repo.branchme(&["doctor"]).exits(0);
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn a_moved_agent_and_a_subagent_commit_where_they_work() {
    let repo = set_up();
    let [moved, helped] = ["moved", "helped"].map(|name| repo.worktree(name));
    let task = json!({ "task_name": "help", "fork_turns": "none" });
    let steps = json!([
        shell("echo 1 > one", &moved),
        commit("Moved"),
        { "tool": "spawn_agent", "namespace": "collaboration", "input": task, "steps": [
            shell("echo 2 > two", &helped),
            commit("From a subagent"),
        ] },
        { "tool": "wait_agent", "namespace": "collaboration", "input": { "timeout_ms": 60_000 } },
        shell("echo 3 > three", &moved),
        shell("git log", &repo),
        commit("Unclear"),
        js("text((await tools.mcp__branchme__commit_changes({{call commit_changes (.+?.)\\. Otherwise}})).content[0].text)"),
        ours("commit_changes", "{action: 'commit', message: 'All', confirm: true, worktreePath: '{{any of \"[^\"]+\", \"([^\"]+)\"}}'}"),
    ]);
    let report = drive("codex", &repo, steps, with_full_access());
    assert_eq!(
        ["moved", "helped"].map(|branch| work_on(&repo, branch)),
        ["Unclear: three\nMoved: one", "From a subagent: two"],
        "{:#}",
        report.0["calls"]
    );
    report.assert_told(1, &format!(r#"Worktree: "{}", on branch "moved""#, moved.path));
    report.assert_told(10, "not_confirmed");
    assert_users_work_is_untouched(&repo);
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn with_untrusted_hooks_doctor_says_so_and_no_call_guesses() {
    let repo = set_up();
    let tree = repo.worktree("task");
    assert!(repo.branchme(&["doctor"]).exits(1).stdout.contains("has not trusted this project"));
    let mut job = with_full_access();
    job["distrust"] = json!(true);
    let report = drive("codex", &repo, json!([shell("echo 1 > one", &tree), commit("One")]), job);
    report.assert_told(1, "unclear_worktree");
    assert_users_work_is_untouched(&repo);
    assert!(repo.branchme(&["doctor"]).exits(1).stdout.contains("has not trusted our hooks"));
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn the_plugin_serves_a_large_diff_whole_and_asks_before_a_change() {
    let repo = project();
    for args in [
        json!(["plugin", "marketplace", "add", MARKETPLACE]),
        json!(["plugin", "add", "branchme@branchme"]),
    ] {
        drive("codex", &repo, json!([]), json!({ "manage": true, "args": args }));
    }
    assert!(repo.branchme(&["doctor"]).exits(1).stdout.contains("our plugin's hooks"));
    let diff = large_diff(&repo);
    let steps = json!([
        js("text(await tools.mcp__branchme__git_diff({}))"),
        shell("git reset --hard", &repo),
        js(
            "text(await tools.apply_patch('*** Begin Patch\\n*** Delete File: large.rs\\n*** End Patch'))"
        ),
        ours("create_checkpoint", "{}"),
    ]);
    let report = drive("codex", &repo, steps, json!({}));
    report.assert_has_context();
    // Printed whole, a result is JSON.
    let printed = &report.result(0)[report.result(0).find('{').unwrap()..];
    assert!(printed.len() <= diff.len() * 11 / 10, "{}", printed.len());
    let result: Value = serde_json::from_str(printed).unwrap();
    assert_arrived_whole(&diff, result["content"][0]["text"].as_str().unwrap());
    report.assert_told(1, "restore_paths");
    assert!(report.0["asked"].to_string().contains("create_checkpoint"));
    assert!(repo.branchme(&["timeline"]).stdout.contains("codex  edit large.rs"));
    assert!(repo.branchme(&["doctor"]).exits(0).stdout.contains("Codex        has the plugin"));
}
