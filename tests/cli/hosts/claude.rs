use super::*;

fn claude(dir: &Dir, steps: Value) -> Report {
    drive("claude", dir, steps, json!({}))
}

fn bash(command: &str) -> Value {
    json!({ "tool": "Bash", "input": { "command": command } })
}

fn ours(tool: &str, input: Value) -> Value {
    json!({ "tool": format!("mcp__branchme__{tool}"), "input": input })
}

fn commit(message: &str) -> Value {
    ours("commit_changes", json!({ "action": "commit", "message": message }))
}

fn set_up() -> Dir {
    let repo = project();
    repo.branchme(&["setup", "claude"]).exits(0);
    repo
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn the_guard_the_rewind_and_consent_hold() {
    let repo = set_up();
    let report = claude(
        &repo,
        json!([
            bash("git reset --hard"),
            bash("rm -rf src"),
            ours(
                "restore_checkpoint",
                json!({ "checkpointId": TOLD_CHECKPOINT, "paths": ["src"] })
            ),
            ours(
                "commit_changes",
                json!({ "action": "commit", "message": "All", "confirm": true })
            ),
        ]),
    );
    report.assert_has_context();
    assert_within_budget(&report.0["first"]["tools"]);
    report.assert_told(0, "restore_paths");
    report.assert_told(1, "call restore_checkpoint");
    report.assert_told(3, "not_confirmed");
    assert_users_work_is_untouched(&repo);
    assert_eq!(repo.git(&["status", "--porcelain"]), " M README.md\n?? src/new.rs");
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn a_moved_agent_and_a_subagent_commit_where_they_work() {
    let repo = set_up();
    let (entered, written) = (repo.worktree("entered"), repo.worktree("written"));
    repo.git(&["worktree", "add", "--quiet", "-b", "inner", "build/inner"]);
    let subagent =
        json!({ "description": "Help", "isolation": "worktree", "run_in_background": false });
    let report = claude(
        &repo,
        json!([
            bash("cd build/inner && echo 1 > one"),
            commit("After cd"),
            bash(&format!("cd {}", repo.path)),
            { "tool": "EnterWorktree", "input": { "path": entered.path } },
            bash("echo 2 > two"),
            commit("After EnterWorktree"),
            { "tool": "ExitWorktree", "input": { "action": "keep" } },
            { "tool": "Agent", "input": subagent, "steps": [
                bash("echo 3 > three; git switch -qc helped"),
                commit("From a subagent"),
            ] },
            { "tool": "Write", "input": { "file_path": written.path.join("four"), "content": "4\n" } },
            commit("After an edit"),
        ]),
    );
    assert_eq!(
        ["inner", "entered", "helped", "written"].map(|branch| work_on(&repo, branch)),
        [
            "After cd: one",
            "After EnterWorktree: two",
            "From a subagent: three",
            "After an edit: four"
        ],
        "{:#}",
        report.0["calls"]
    );
    assert_users_work_is_untouched(&repo);
    report.assert_told(3, r#"- Branch: "entered""#);
    report.assert_told(5, &format!(r#"Worktree: "{}", on branch "entered""#, entered.path));
    // Supplying the path has not skipped the user's prompt.
    let asked = report.0["asked"].as_array().unwrap().iter();
    assert_eq!(asked.filter(|it| it["tool_name"] == "mcp__branchme__commit_changes").count(), 4);
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn it_is_on_in_every_worktree_with_nothing_committed() {
    let repo = project();
    let tree = repo.worktree("task");
    tree.branchme(&["setup", "claude"]).exits(0);
    repo.git(&["clone", "--quiet", "--bare", ".", "../layout/.bare"]);
    let layout = repo.sandbox.dir("layout");
    layout.write(".git", "gitdir: ./.bare\n").git(&["worktree", "add", "--quiet", "task", "task"]);
    let in_layout = repo.sandbox.dir("layout/task");

    let is_on = |dir: &Dir, args: Value| {
        let steps =
            json!([bash("echo edited > README.md"), bash("git reset --hard"), commit("Edit")]);
        let report = drive("claude", dir, steps, json!({ "args": args }));
        report.assert_told(1, "restore_paths");
        report.assert_told(2, "operationId");
    };
    is_on(&tree, json!([]));
    is_on(&repo, json!(["--worktree", "own"]));
    assert!(in_layout.branchme(&["setup", "claude"]).exits(0).stderr.contains("all your projects"));
    is_on(&in_layout, json!([]));
    assert_eq!(["task", "worktree-own"].map(|it| work_on(&repo, it)), ["Edit: README.md"; 2]);
    assert_users_work_is_untouched(&repo);
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn a_denial_leads_into_a_worktree_and_its_removal_loses_nothing() {
    let repo = set_up();
    repo.git(&["config", "branchme.protected", "main"]);
    let path = r#"{{EnterWorktree ."path":"([^"]+)"}}"#;
    let report = claude(
        &repo,
        json!([
            bash("echo 1 > one"),
            ours("create_worktree", json!({ "worktreePath": path, "branchName": "my-task", "branchMode": "new" })),
            { "tool": "EnterWorktree", "input": { "path": path } },
            bash("echo 1 > one"),
            commit("One"),
            { "tool": "ExitWorktree", "input": { "action": "keep" } },
            { "tool": "EnterWorktree", "input": { "name": "doomed" } },
            { "tool": "Write", "input": { "file_path": repo.path.join(".claude/worktrees/doomed/work"), "content": "unsaved\n" } },
            { "tool": "ExitWorktree", "input": { "action": "remove", "discard_changes": true } },
        ]),
    );
    assert!(report.0["first"].to_string().contains("- Protected: this checkout is read-only"));
    assert_eq!(work_on(&repo, "my-task"), "One: one");
    assert!(!repo.has(".claude/worktrees/doomed"), "{:#}", report.0["calls"]);
    repo.branchme(&["rewind", "--worktree", ".claude/worktrees/doomed", "--into", "../saved"])
        .exits(0);
    assert_eq!(repo.read("../saved/work"), "unsaved\n");
}

#[test]
#[cfg_attr(not(has_hosts), ignore = "scripts/test runs it where it can make a network namespace")]
fn the_plugin_serves_a_large_diff_whole_and_tells_a_subagent_where_it_stands() {
    let repo = project();
    for args in [
        json!(["plugin", "marketplace", "add", MARKETPLACE]),
        json!(["plugin", "install", "branchme@branchme"]),
    ] {
        drive("claude", &repo, json!([]), json!({ "manage": true, "args": args }));
    }
    let (diff, tree) = (large_diff(&repo), repo.worktree("task"));
    let tool = |name: &str, input| json!({ "tool": format!("mcp__plugin_branchme_branchme__{name}"), "input": input });
    let report = claude(
        &repo,
        json!([
            tool("git_diff", json!({})),
            bash("git reset --hard"),
            { "tool": "EnterWorktree", "input": { "path": tree.path } },
            { "tool": "Agent", "input": { "description": "Help", "run_in_background": false }, "steps": [
                bash("echo 1 > one"),
                tool("commit_changes", json!({ "action": "commit", "message": "One" })),
            ] },
        ]),
    );
    assert_arrived_whole(&diff, report.result(0));
    assert_within_budget(&report.0["first"]["tools"]);
    report.assert_told(1, "restore_paths");
    assert!(report.0["calls"][4]["opening"].to_string().contains(r#"- Branch: \"task\""#));
    assert_eq!(work_on(&repo, "task"), "One: one");
    assert!(repo.branchme(&["doctor"]).exits(0).stdout.contains("Claude Code  has the plugin"));
}
