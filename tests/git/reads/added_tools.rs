//! An embedder's own tools, and tools that the policy denies by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use branchme_core::ops::{CreateBranch, RetireBranch};
use branchme_core::queue::Lane;
use branchme_core::tool::schemars::{self, JsonSchema};
use branchme_core::tool::{Call, Response, Tool};
use branchme_core::{
    BranchName, Cancel, Effect, Operation, Policy, Reply, Result, Session, Toolbox, Toolset,
};
use branchme_tests::{Dir, Outcome, Value, json};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ticket {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Started {
    branch: BranchName,
}

/// Acts through one of our operations.
struct StartTicket;

impl Tool for StartTicket {
    const NAME: &'static str = "start_ticket";
    const DESCRIPTION: &'static str = "Make a ticket's branch.";
    const EFFECTS: &'static [Effect] = CreateBranch::EFFECTS;
    type Arguments = Ticket;
    type Details = Started;

    fn call(&self, call: &Call<'_>, ticket: Ticket) -> Result<Response<Started>> {
        let branch: BranchName = format!("ticket/{}", ticket.id).parse()?;
        let request = CreateBranch::new(branch.clone());
        call.change(&call.here()?, &request, |_| Reply::new("Started.", Started { branch }))
    }
}

/// Acts on another system, here a list.
#[derive(Clone, Default)]
struct CloseTicket(Arc<Mutex<Vec<String>>>);

impl Tool for CloseTicket {
    const NAME: &'static str = "close_ticket";
    const DESCRIPTION: &'static str = "Close a ticket.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = &[Effect::Publish];
    type Arguments = Ticket;
    type Details = BTreeMap<String, String>;

    fn call(&self, call: &Call<'_>, Ticket { id }: Ticket) -> Result<Response<Self::Details>> {
        assert_ne!(id, "panic");
        call.act(format!("close ticket {id}"), Self::EFFECTS, || {
            self.0.lock().unwrap().push(id.clone());
            Ok(Reply::new(format!("Closed {id}."), BTreeMap::from([(id.clone(), id.clone())])))
        })
    }
}

/// Takes the name of one of ours, and calls that.
struct LoudLog;

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

impl Tool for LoudLog {
    const NAME: &'static str = "git_log";
    const DESCRIPTION: &'static str = "The log, loudly.";
    const EFFECTS: &'static [Effect] = &[Effect::Read];
    type Arguments = Nothing;
    type Details = Value;

    fn call(&self, call: &Call<'_>, _: Nothing) -> Result<Response<Value>> {
        let log = call.session().call(Self::NAME, json!({})).into_result()?;
        Ok(Reply::new(log.text.to_uppercase(), log.details).into())
    }
}

fn under(toolbox: &Toolbox, policy: Policy) -> Session {
    toolbox.clone().with_policy(policy).blocking(&Cancel::default())
}

fn offers(session: &Session, name: &str) -> bool {
    session.tools().iter().any(|tool| tool.name == name)
}

fn call(session: &Session, tool: &str, id: &str) -> Outcome {
    Outcome(json!(session.call(tool, json!({ "id": id }))))
}

#[test]
fn an_added_tool_is_listed_queued_called_and_undone() {
    let repo = Dir::repo();
    let toolbox = repo.toolbox().with_tool(StartTicket);
    let session = under(&toolbox, Policy::default());
    let listed = session.tools().pop().unwrap();
    assert_eq!((listed.name, &listed.input_schema["required"]), ("start_ticket", &json!(["id"])));
    assert_eq!(listed.details_schema()["required"], json!(["branch"]));
    assert!(matches!(toolbox.lane("start_ticket", None), Lane::Change(_)));

    let before = repo.state();
    let planned = json!(session.dry_run("start_ticket", json!({ "id": "7" })));
    assert_eq!(planned["details"]["dryRun"], true);
    let refused = Outcome(json!(session.call("start_ticket", json!({ "number": 7 }))));
    assert_eq!(refused.error("invalid_arguments")["hint"], "Call start_ticket with {id}.");
    before.assert_same(&repo.state());

    let done = call(&session, "start_ticket", "7");
    assert_eq!(done.ok()["details"], json!({ "branch": "ticket/7" }));
    assert!(repo.has_branch("ticket/7"));
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn an_added_tool_obeys_the_policy_the_settings_and_a_dry_run() {
    let (repo, tracker) = (Dir::repo(), CloseTicket::default());
    let toolbox = repo.toolbox().with_tool(tracker.clone());
    let assert_denied = |policy| {
        let session = under(&toolbox, policy);
        assert!(!offers(&session, "close_ticket"));
        call(&session, "close_ticket", "1").error("policy_denied");
    };
    assert_denied(Policy::default().read_only());
    assert_denied(Policy::default().deny_tool("close_ticket"));
    repo.git(&["config", "branchme.readOnly", "true"]);
    assert_denied(Policy::default());
    repo.git(&["config", "--unset", "branchme.readOnly"]);

    let nobody_to_ask = under(&toolbox, Policy::default().confirm(Effect::Publish));
    assert!(!call(&nobody_to_ask, "close_ticket", "2").is_ok());
    let session = under(&toolbox, Policy::default().only_toolsets(&[Toolset::Managed]));
    let planned = json!(session.dry_run("close_ticket", json!({ "id": "3" })));
    assert_eq!(planned["details"]["plan"], "close ticket 3");
    call(&session, "close_ticket", "4").ok();
    assert_eq!(*tracker.0.lock().unwrap(), ["4"]);
}

#[test]
fn an_added_tool_leaks_no_token_and_its_panic_is_contained() {
    let (repo, token) = (Dir::repo(), "a-token-of-no-known-shape");
    repo.sandbox.set_env("GH_TOKEN", token);
    let session = under(&repo.toolbox().with_tool(CloseTicket::default()), Policy::default());
    let closed = call(&session, "close_ticket", token).ok().to_string();
    assert!(closed.contains("Closed") && !closed.contains(token), "{closed}");
    call(&session, "close_ticket", "panic").error("internal");
}

#[test]
fn a_tool_replaces_one_of_the_same_name_and_can_call_it() {
    let (repo, first, second) = (Dir::repo(), CloseTicket::default(), CloseTicket::default());
    let toolbox =
        repo.toolbox().with_tool(LoudLog).with_tool(first.clone()).with_tool(second.clone());
    let session =
        under(&toolbox, Policy::default().only_toolsets(&[Toolset::Git, Toolset::Managed]));
    let replaced =
        session.tools().into_iter().filter(|it| ["git_log", "close_ticket"].contains(&it.name));
    assert_eq!(
        Vec::from_iter(replaced.map(|it| it.description)),
        ["The log, loudly.", "Close a ticket."]
    );

    let log = session.call("git_log", json!({})).into_result().unwrap();
    assert!(log.text.contains(&repo.rev("HEAD").to_uppercase()), "{}", log.text);
    call(&session, "close_ticket", "1").ok();
    assert_eq!([first, second].map(|tracker| tracker.0.lock().unwrap().len()), [0, 1]);
}

#[test]
fn each_tool_can_be_denied_by_name() {
    let repo = Dir::repo();
    for name in branchme_core::catalog().iter().map(|tool| tool.name) {
        let session = under(&repo.toolbox(), Policy::default().deny_tool(name));
        assert!(!offers(&session, name) && session.tools().len() > 20, "{name}");
        let refused = Outcome(json!(session.call(name, json!({}))));
        assert_eq!(refused.error("policy_denied")["facts"]["tool"], name);
    }
}

#[test]
fn a_tool_is_hidden_only_if_every_call_would_be_refused() {
    let repo = Dir::repo();
    let offline = under(&repo.toolbox(), Policy::default().deny(Effect::Fetch));
    assert!(offers(&offline, "branch_status") && !offers(&offline, "pull_branch"));
    let careful = under(&repo.toolbox(), Policy::default().deny(Effect::Destroy));
    assert!(offers(&careful, "conclude_merge") && !offers(&careful, "retire_branch"));
}

#[test]
fn a_typed_outcome_is_reported_as_the_call_by_name_reports_it() {
    let repo = Dir::repo();
    repo.git(&["branch", "old"]);
    let (session, head) = (repo.session(), repo.rev("old"));
    let arguments = json!({ "branchName": "old", "expectedHead": head, "targetBranch": "main", "force": false });
    let mut by_name = repo.call("retire_branch", arguments);
    repo.undo(&by_name);

    let request =
        RetireBranch::new("old".parse().unwrap(), head.parse().unwrap(), "main".parse().unwrap());
    let receipt = session.run(&request).unwrap();
    by_name.0["operationId"] = json!(receipt.operation_id);
    assert_eq!(json!(session.report(&request, &receipt)), by_name.0);
}
