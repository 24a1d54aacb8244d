//! What a model is sent, and what each revision of the protocol requires.

use super::*;

fn adding(repo: &Dir, url: &str) -> Value {
    let seen = &repo.ok("list_remotes", json!({}))["configuration"];
    json!({ "name": "origin", "url": url, "expectedConfig": seen })
}

#[test]
fn a_model_gets_the_text_alone_with_its_place_and_the_id_to_undo() {
    let repo = Dir::repo();
    let mut server = Server::of(repo.branchme_command(&["mcp"])).greeted(json!({}));
    let listed = server.ask("tools/list", json!({}));
    assert!(listed["result"]["tools"][0].get("outputSchema").is_none());

    server.begin("create_branch", json!({ "branchName": "fix" }));
    let result = server.receive()["result"].take();
    assert!(result.get("structuredContent").is_none(), "{result}");
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.contains(&format!(r#"Worktree: "{}", on branch "fix""#, repo.path)), "{text}");
    let (_, id) = text.split_once("operationId: ").unwrap();
    server.begin("undo_operation", json!({ "operationId": id }));
    assert_eq!(server.receive()["result"]["isError"], false);
    assert!(!repo.has_branch("fix"));
}

#[test]
fn a_list_that_has_grown_is_announced() {
    let repo = Dir::repo();
    let mut server = Server::ready(&repo, &[]);
    assert!(!server.tools().contains(&"pull_request".into()));
    server.call("create_branch", json!({ "branchName": "fix" })).ok();
    server.begin("add_remote", adding(&repo, "https://github.com/example/app.git"));
    assert_eq!(server.receive()["method"], "notifications/tools/list_changed");
    server.outcome().ok();
    assert!(server.tools().contains(&"pull_request".into()));
}

#[test]
fn the_list_stands_where_the_protocol_forbids_a_change() {
    let repo = Dir::repo();
    let mut server = Server::spawn(&repo, &[]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
    });
    let first = server.ask("tools/list", json!({ "_meta": meta }));
    assert!(first.to_string().contains("pull_request_checks"));
    let arguments = adding(&repo, "https://example.com/app.git");
    server.request(
        "tools/call",
        json!({ "name": "add_remote", "arguments": arguments, "_meta": meta }),
    );
    server.outcome().ok();
    assert_eq!(server.ask("tools/list", json!({ "_meta": meta })), first);
}

#[test]
fn a_batch_is_answered_only_in_the_revision_that_has_batches() {
    let repo = Dir::repo();
    let call = json!({ "name": "create_branch", "arguments": { "branchName": "fix" } });
    let batch = json!([
        { "jsonrpc": "2.0", "id": 1, "method": "ping" },
        { "jsonrpc": "2.0", "method": "notifications/roots/list_changed" },
        { "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call },
        { "jsonrpc": "2.0", "id": 3, "method": 5 },
    ]);
    let mut server = Server::ready(&repo, &[]);
    server.send(batch.to_string());
    assert_eq!(server.receive()["error"]["code"], -32600);
    assert!(!repo.has_branch("fix"));

    let mut server = Server::spawn(&repo, &[]).greeted_in("2025-03-26", json!({}));
    server.send(batch.to_string());
    let line = server.stdout.as_mut().unwrap().lines().next().unwrap().unwrap();
    let mut replies: Vec<Value> = serde_json::from_str(&line).unwrap();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    let succeeded = Vec::from_iter(replies.iter().map(|reply| reply["result"].is_object()));
    assert!(succeeded == [true, true, false] && repo.has_branch("fix"), "{line}");
}

#[test]
fn managed_tools_are_offered_where_they_are_asked_for_or_in_use() {
    let repo = Dir::repo();
    let offers = |options: &[&str]| {
        Server::ready(&repo, options).tools().contains(&"worktree_create".into())
    };
    assert!(!offers(&[]) && offers(&["--toolsets", "git,managed"]));
    repo.branchme(&[
        "call",
        "worktree_create",
        r#"{"name": "task", "mode": "detached", "baseRef": "HEAD"}"#,
    ])
    .exits(0);
    assert!(offers(&[]));
}

/// Codex's hooks tell where its commands go, and its calls say whose they are.
#[test]
fn a_call_without_a_path_follows_its_agent_or_is_refused() {
    let repo = Dir::repo();
    let (one, two) = (repo.worktree("one"), repo.worktree("two"));
    repo.write("README.md", "the user's edit\n");
    let mut server = Server::ready(&repo, &[]);
    let mut commit = |session: &str| {
        let meta = json!({ "sessionId": session, "threadId": session, "callId": "call" });
        let arguments = json!({ "action": "commit", "message": "Work" });
        let params = json!({ "name": "commit_changes", "arguments": arguments, "_meta": meta });
        server.request("tools/call", params);
        server.outcome()
    };
    let writes = |session: &str, dir: &Dir| {
        let input = json!({ "command": "echo work > work" });
        let event = json!({ "session_id": session, "turn_id": "1", "tool_name": "Bash", "tool_input": input });
        crate::hook::hook(dir, "PreToolUse", event).exits(0);
        dir.write("work", session);
    };

    commit("without hooks").error("unclear_worktree");
    writes("settled", &one);
    commit("settled").ok();
    assert_eq!(one.git(&["status", "--porcelain"]), "");

    let hooked = |session: &str, tool: &str, input: Value| {
        let event = json!({ "session_id": session, "tool_name": tool, "tool_input": input });
        crate::hook::hook(&repo, "PreToolUse", event).exits(0).stdout
    };
    let addressed = |session| hooked(session, "mcp__branchme__stage_changes", json!({}));
    hooked("maker", "mcp__branchme__create_worktree", json!({ "worktreePath": two.path }));
    assert!(addressed("maker").contains("unclear_worktree"));
    hooked("maker", "mcp__branchme__commit_changes", json!({ "worktreePath": two.path }));
    assert!(
        addressed("maker").contains(&format!(r#""updatedInput":{{"worktreePath":"{}""#, two.path))
    );
    assert!(hooked("maker", "Bash", json!({ "command": "git reset --hard" })).contains("deny"));
    assert!(addressed("maker").contains("unclear_worktree"));

    writes("restless", &one);
    writes("restless", &two);
    let refusal = commit("restless");
    let hint = refusal.error("unclear_worktree")["hint"].as_str().unwrap().to_owned();
    assert!(hint.contains(&format!(r#""worktreePath":"{}""#, two.path)), "{hint}");
    assert_eq!(repo.git(&["status", "--porcelain"]), " M README.md");
}
