//! Only `true` in the form's required field is a yes.

use super::*;

fn asking(repo: &Dir) -> Server {
    Server::spawn(repo, &[]).greeted(json!({ "elicitation": {} }))
}

fn accept(allow: impl Into<Value>) -> Value {
    json!({ "action": "accept", "content": { "allow": allow.into() } })
}

impl Server {
    /// Answers the next question with `reply` under `key`, and returns the question.
    fn reply(&mut self, key: &str, reply: Value) -> Value {
        let mut question = self.receive();
        assert_eq!(question["method"], "elicitation/create", "{question}");
        self.send(json!({ "jsonrpc": "2.0", "id": question["id"], key: reply }).to_string());
        question["params"].take()
    }
}

#[test]
fn a_client_that_answers_on_its_own_commits_no_secret() {
    let repo = Dir::repo();
    let before = repo.write("id_rsa", "private\n").write("credentials.json", "{}\n").state();
    let mut server = asking(&repo);
    let commit = json!({ "action": "commit", "message": "feat: add it" });
    for (key, reply, words) in [
        ("result", json!({ "action": "accept" }), "without filling it in"),
        ("result", json!({ "action": "accept", "content": {} }), "without filling it in"),
        ("result", accept("true"), "without filling it in"),
        ("result", accept(1), "without filling it in"),
        ("result", json!({ "action": "decline" }), "the client declined"),
        ("result", json!({ "action": "decline", "content": { "allow": true } }), "client declined"),
        ("result", json!({ "action": "cancel" }), "dismissed"),
        ("result", json!({}), "no answer"),
        ("error", json!({ "code": -32601, "message": "no such method" }), "no answer"),
        ("result", accept(false), "the user declined"),
    ] {
        server.begin("commit_changes", commit.clone());
        server.reply(key, reply.clone());
        let message = server.outcome().error("not_confirmed")["message"].to_string();
        assert!(message.contains(words), "{reply}: {message}");
        assert_eq!(message.contains("the user declined"), reply == accept(false), "{message}");
    }
    before.assert_same(&repo.state());

    server.begin("commit_changes", commit);
    let form = server.reply("result", accept(true))["requestedSchema"].take();
    assert_eq!(form["required"], json!(["allow"]));
    assert_eq!(form["properties"]["allow"]["type"], "boolean");
    assert_eq!(form["properties"]["allow"].get("default"), None);
    server.outcome().ok();
    assert_eq!(repo.git(&["ls-files", "id_rsa"]), "id_rsa");
}

#[test]
fn a_retry_without_the_answer_is_asked_again_once() {
    let repo = Dir::repo();
    let before = repo.write("new.txt", "new\n").state();
    let mut server = Server::spawn(&repo, &[]);
    let mut call = |retry: Option<(&Value, Value)>| {
        let mut params = json!({
            "name": "commit_changes",
            "arguments": { "action": "commit", "message": "feat: add it", "confirm": true },
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} },
                "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
            },
        });
        if let Some((question, responses)) = retry {
            params["requestState"] = question["requestState"].clone();
            params["inputResponses"] = responses;
        }
        server.ask("tools/call", params)["result"].take()
    };
    let [refused, done] = [json!({}), json!({ "confirm": accept(true) })].map(|last| {
        before.assert_same(&repo.state());
        let asked = call(None);
        let again = call(Some((&asked, json!({}))));
        assert_eq!(again["resultType"], "input_required");
        assert_eq!(again["inputRequests"], asked["inputRequests"]);
        Outcome(call(Some((&again, last)))["structuredContent"].take())
    });
    assert!(refused.error("not_confirmed")["message"].to_string().contains("gave no answer"));
    done.ok();
}

#[test]
fn a_model_that_repeats_the_id_of_the_setup_script_does_not_run_it() {
    let repo = Dir::repo();
    repo.write(".pi/worktree/setup.sh", "touch ~/ran\n");
    let mut server = asking(&repo);
    let mut create = json!({ "name": "task", "mode": "detached", "baseRef": "HEAD" });
    let refusal = server.call("worktree_create", create.clone()).error("setup_not_approved");
    create["setupHookId"] = refusal["facts"]["setupHookId"].clone();
    create["setupHookApproved"] = true.into();

    for reply in [accept(false), json!({ "action": "decline" })] {
        server.begin("worktree_create", create.clone());
        let question = server.reply("result", reply);
        assert!(question["message"].to_string().contains(".pi/worktree/setup.sh"), "{question}");
        server.outcome().error("not_confirmed");
    }
    assert!(!repo.has("../home/ran"));

    server.begin("worktree_create", create);
    server.reply("result", accept(true));
    server.outcome().ok();
    assert!(repo.has("../home/ran"));
}

#[test]
fn a_later_change_waits_for_the_answer_to_an_earlier_one() {
    let repo = Dir::repo();
    repo.write("new.txt", "new\n");
    let mut server = asking(&repo);
    let commit = json!({ "action": "commit", "message": "feat: add it", "confirm": true });
    server.begin_as(2, "commit_changes", commit);
    server.begin_as(3, "create_branch", json!({ "branchName": "later" }));
    server.reply("result", accept(true));
    assert!(server.outcomes(2).values().all(Outcome::is_ok));
    assert_eq!(repo.git(&["log", "-1", "--format=%s", "main"]), "feat: add it");
    assert_eq!(repo.rev("later"), repo.rev("main"));
}
