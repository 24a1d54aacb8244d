mod consent;
mod order;
mod protocol;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use branchme_tests::{Dir, Outcome, Value, json, node, wait_until};
use camino::Utf8PathBuf;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BRANCHME, Cli};

/// `branchme mcp` on plain pipes.
pub struct Server {
    child: Child,
    stdout: Option<BufReader<ChildStdout>>,
}

impl Server {
    fn spawn(repo: &Dir, options: &[&str]) -> Self {
        Self::of(repo.branchme_command(&[&["mcp", "--structured"], options].concat()))
    }

    fn of(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { stdout: child.stdout.take().map(BufReader::new), child }
    }

    pub fn ready(repo: &Dir, options: &[&str]) -> Self {
        Self::spawn(repo, options).greeted(json!({}))
    }

    fn greeted(self, capabilities: Value) -> Self {
        self.greeted_in("2025-11-25", capabilities)
    }

    fn greeted_in(mut self, protocol: &str, capabilities: Value) -> Self {
        let hello = json!({
            "protocolVersion": protocol,
            "capabilities": capabilities,
            "clientInfo": { "name": "test", "version": "0" },
        });
        assert_eq!(self.ask("initialize", hello)["result"]["serverInfo"]["name"], "branchme");
        self.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        self
    }

    fn send(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.send(request.to_string());
    }

    fn receive(&mut self) -> Value {
        let line = self.stdout.as_mut().unwrap().lines().next().unwrap().unwrap();
        let message: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        self.receive()
    }

    fn begin(&mut self, tool: &str, arguments: Value) {
        self.begin_as(1, tool, arguments);
    }

    fn begin_as(&mut self, id: usize, tool: &str, arguments: Value) {
        let params = json!({ "name": tool, "arguments": arguments });
        let request =
            json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params });
        self.send(request.to_string());
    }

    /// The next `count` results, by their ids.
    fn outcomes(&mut self, count: usize) -> BTreeMap<u64, Outcome> {
        let next = |_| {
            let mut reply = self.receive();
            (reply["id"].as_u64().unwrap(), Outcome(reply["result"]["structuredContent"].take()))
        };
        (0..count).map(next).collect()
    }

    fn outcome(&mut self) -> Outcome {
        Outcome(self.receive()["result"]["structuredContent"].take())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        self.begin(tool, arguments);
        self.outcome()
    }

    fn tools(&mut self) -> Vec<String> {
        let reply = self.ask("tools/list", json!({}));
        let tools = reply["result"]["tools"].as_array().unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// Returns once Git is inside a hook, which lets the merge go on when it is deleted.
    fn pause_in_merge(&mut self, repo: &Dir) -> Utf8PathBuf {
        let body = r#"touch "$0.reached"; while [ -e "$0" ]; do sleep 0.05; done"#;
        let hook = repo.hook("pre-merge-commit", body);
        let arguments = json!({ "sourceBranch": "fix", "targetBranch": "main" });
        self.begin("integrate_branch", arguments);
        wait_until("the hook runs", || hook.with_extension("reached").exists());
        hook
    }

    fn exits_cleanly(&mut self) {
        wait_until("the server exits", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn diverged() -> Dir {
    let repo = Dir::repo();
    repo.worktree("fix").commit("fix.txt", "fix\n");
    repo.commit("main.txt", "main\n");
    repo
}

fn official_client_does_a_task(protocol: &str) {
    let repo = Dir::repo();
    let output = node("cli/mcp/task.js")
        .args([BRANCHME, protocol])
        .current_dir(&repo.path)
        .envs(repo.sandbox.variables())
        .envs(std::env::vars_os().filter(|(name, _)| name == "BRANCHME_TEST_NPM"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(repo.read("fix.txt"), "mended\n");
    assert!(!repo.has_branch("fix") && !repo.has("../fix"));
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "scripts/test runs it")]
fn the_official_client_does_a_task_after_a_handshake() {
    official_client_does_a_task("2025-11-25");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "scripts/test runs it")]
fn the_official_client_does_a_task_without_a_handshake() {
    official_client_does_a_task("2026-07-28");
}

#[test]
fn malformed_messages_get_their_errors_before_and_after_the_handshake() {
    let misbehave = |server: &mut Server| {
        // None of these is owed an answer.
        server.send(" \r");
        server.send(r#"{"jsonrpc":"2.0","id":9,"result":{}}"#);
        server.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}"#);
        for (line, code, id) in [
            (&b"{"[..], -32700, None),
            (b"\"\xff\"", -32700, None),
            (&[b'['; 100_000], -32700, None),
            (b"[]", -32600, None),
            (
                br#"{"jsonrpc":"2.0","id":6,"method":"ping","params":{"a":"\ud83d"}}"#,
                -32700,
                Some(6),
            ),
            (b"{}", -32600, None),
            (br#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#, -32600, Some(7)),
            (br#"{"jsonrpc":"2.0","id":8,"method":5}"#, -32600, Some(8)),
            (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, None),
        ] {
            server.send(line);
            let reply = server.receive();
            assert_eq!((reply["error"]["code"].as_i64(), reply["id"].as_i64()), (Some(code), id));
        }
    };
    let repo = Dir::repo();
    let mut server = Server::spawn(&repo, &[]);
    misbehave(&mut server);
    let mut server = server.greeted(json!({}));
    misbehave(&mut server);
    assert_eq!(server.ask("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(server.ask("tools/call", json!({ "name": 7 }))["error"]["code"], -32602);
    server.call("branch_status", json!({})).ok();
}

#[test]
fn a_message_of_100_mb_is_refused_without_being_held() {
    let repo = Dir::repo();
    let mut server = Server::ready(&repo, &[]);
    let stdin = server.child.stdin.as_mut().unwrap();
    let start = br#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"padding":""#;
    io::copy(&mut start.chain(io::repeat(b'x').take(100_000_000)), stdin).unwrap();
    server.send(r#""}}"#);
    assert_eq!(server.receive()["error"]["message"], "the message is longer than 1 MiB");

    if cfg!(target_os = "linux") {
        let status = fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u32>().unwrap() < 60_000, "the peak was {peak} kB");
    }
    server.call("branch_status", json!({})).ok();
}

#[test]
fn a_change_is_finished_when_its_client_vanishes() {
    let repo = diverged();
    let mut server = Server::ready(&repo, &[]);
    let hook = server.pause_in_merge(&repo);
    (server.child.stdin, server.stdout) = (None, None);
    fs::remove_file(hook).unwrap();
    server.exits_cleanly();

    assert_eq!(repo.rev("main^2"), repo.rev("fix"));
    assert!(!repo.branchme(&["status"]).stdout.contains("Interrupted"));
    repo.branchme(&["undo"]).exits(0);
    assert!(!repo.has("fix.txt"));
}

#[test]
fn sigterm_cancels_a_change_and_reports_it_before_the_exit() {
    for closes_stdin_first in [false, true] {
        let repo = diverged();
        let before = repo.state();
        let mut server = Server::ready(&repo, &[]);
        server.pause_in_merge(&repo);
        server.child.stdin.take_if(|_| closes_stdin_first);
        kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
        assert_eq!(server.outcome().error("cancelled")["state"], "unchanged");
        server.exits_cleanly();
        before.assert_same(&repo.state());
    }
}

#[test]
fn a_question_that_nobody_answers_is_no_consent() {
    let repo = Dir::repo();
    let before = repo.write("new.txt", "new\n").state();
    let commit = json!({ "action": "commit", "message": "feat: add it", "confirm": true });
    Server::ready(&repo, &[]).call("commit_changes", commit.clone()).error("not_confirmed");

    let mut server = Server::spawn(&repo, &[]).greeted(json!({ "elicitation": {} }));
    server.begin("commit_changes", commit);
    assert_eq!(server.receive()["method"], "elicitation/create");
    server.child.stdin = None;
    server.exits_cleanly();
    before.assert_same(&repo.state());
}

#[test]
fn an_answer_holds_only_for_the_call_that_asked() {
    let repo = Dir::repo();
    let before = repo.write("new.txt", "new\n").state();
    let mut server = Server::spawn(&repo, &[]);
    let mut params = json!({
        "name": "commit_changes",
        "arguments": { "action": "commit", "message": "feat: add it", "confirm": true },
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} },
            "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
        },
    });
    let [first, second] = [(); 2].map(|()| server.ask("tools/call", params.clone()));
    assert_eq!(second["result"]["resultType"], "input_required", "{second}");

    params["requestState"] = first["result"]["requestState"].clone();
    params["inputResponses"] =
        json!({ "confirm": { "action": "accept", "content": { "allow": true } } });
    params["arguments"]["message"] = json!("feat: something else");
    assert_eq!(server.ask("tools/call", params)["error"]["code"], -32602);

    // The second question is still open, and must not hold up the exit.
    server.child.stdin = None;
    server.exits_cleanly();
    before.assert_same(&repo.state());
}

#[test]
fn options_hide_tools_and_refuse_their_calls() {
    let repo = Dir::repo();
    repo.git(&["remote", "add", "origin", "https://github.com/example/app.git"]);
    for (options, kept, hidden) in [
        (&["--read-only"][..], "branch_status", "create_branch"),
        (&["--toolsets", "github,bare"], "pull_request_status", "create_branch"),
    ] {
        let mut server = Server::ready(&repo, options);
        let tools = server.tools();
        assert!(tools.contains(&kept.into()) && !tools.contains(&hidden.into()), "{tools:?}");
        server.call(hidden, json!({ "branchName": "fix" })).error("policy_denied");
    }
    assert!(!repo.has_branch("fix"));
    assert_eq!(repo.branchme(&["mcp", "--toolsets", "gti"]).exits(2).stdout, "");
    assert_eq!(repo.branchme(&["mcp"]).exits(0).stdout, "");
}

#[test]
fn herdr_and_graphite_are_served_only_where_they_apply() {
    let repo = Dir::repo();
    let list = json!({ "operation": "list" });
    assert!(!Server::ready(&repo, &[]).tools().iter().any(|name| name == "herdr_worktree"));
    let refused = repo.branchme(&["call", "herdr_worktree", &list.to_string()]).exits(1);
    refused.envelope().error("not_in_herdr");

    repo.write("../home/herdr.json", "[]")
        .write(".git/.graphite_repo_config", r#"{"trunk":"main"}"#);
    repo.sandbox.set_env("HERDR_ENV", 1);
    repo.sandbox.set_env("HERDR_SOCKET_PATH", repo.sandbox.path("home/herdr.json"));
    repo.sandbox
        .install("herdr", concat!("exec ", env!("CARGO_BIN_EXE_herdr-stand-in"), r#" "$@""#));
    repo.sandbox.install("gt", r#"[ "$1" = --version ] && echo 1.8.6 || echo main"#);
    repo.branchme(&["call", "herdr_worktree", r#"{"operation": "create", "branch": "x"}"#])
        .exits(0);

    let mut server = Server::ready(&repo, &[]);
    let tools = server.tools();
    assert!(["herdr_worktree", "graphite"].iter().all(|name| tools.contains(&(*name).to_owned())));
    assert_eq!(server.call("herdr_worktree", list).ok()["details"]["worktrees"][1]["branch"], "x");
    let trunk = server.call("graphite", json!({ "operation": "inspect", "target": "trunk" }));
    assert_eq!(trunk.ok()["details"]["output"], "main");
}
