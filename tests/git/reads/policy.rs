use std::sync::Arc;

use branchme_core::ops::{BranchStatus, CreateBranch};
use branchme_core::{Answer, Cancel, Code, Effect, Host, Policy, Preview, Session, Toolset};
use branchme_tests::{Dir, Outcome, json};

fn under(repo: &Dir, policy: Policy) -> Session {
    repo.toolbox().with_policy(policy).blocking(&Cancel::default())
}

fn create(session: &Session) -> Outcome {
    Outcome(json!(session.call("create_branch", json!({ "branchName": "new" }))))
}

struct Asked<F>(F);

impl<F: Fn() -> Answer + Send + Sync> Host for Asked<F> {
    fn confirm(&self, _: &Preview) -> Answer {
        self.0()
    }
}

fn create_asking(repo: &Dir, user: impl Fn() -> Answer + Send + Sync + 'static) -> Outcome {
    let toolbox = repo.toolbox().with_policy(Policy::default().confirm(Effect::Change));
    create(&toolbox.with_host(Arc::new(Asked(user))).blocking(&Cancel::default()))
}

#[test]
fn read_only_hides_and_refuses_changes_and_no_setting_loosens_it() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.readOnly", "false"]);
    let session = under(&repo, Policy::default().read_only());
    create(&session).error("policy_denied");
    let names: Vec<_> = session.tools().iter().map(|tool| tool.name).collect();
    assert!(names.contains(&"branch_status") && !names.contains(&"create_branch"));
    assert!(session.read(&BranchStatus::default()).is_ok() && !repo.has_branch("new"));
}

#[test]
fn a_toolset_that_is_left_out_is_hidden_and_refused() {
    let repo = Dir::repo();
    let session = under(&repo, Policy::default().only_toolsets(&[Toolset::Github]));
    assert!(session.tools().iter().all(|tool| tool.toolset == Toolset::Github));
    assert_eq!(create(&session).error("policy_denied")["facts"]["toolset"], "git");
}

#[test]
fn settings_tighten_the_policy() {
    for (code, key, value) in [
        ("policy_denied", "branchme.readOnly", "yes"),
        ("policy_denied", "branchme.deny", "change"),
        ("protected_branch", "branchme.protected", "ma*"),
    ] {
        let repo = Dir::repo();
        repo.worktree("fix").commit("new", "x");
        repo.git(&["config", key, value]);
        let merge = json!({ "sourceBranch": "fix", "targetBranch": "main" });
        repo.refuses(code, "integrate_branch", merge);
    }
}

#[test]
fn a_mistyped_setting_stops_changes_but_not_reads() {
    for key in ["readOnly", "deny", "timeoutSeconds", "journalSize"] {
        let (repo, key) = (Dir::repo(), format!("branchme.{key}"));
        repo.git(&["config", &key, "soon"]);
        let error = repo.refuses("invalid_setting", "create_branch", json!({ "branchName": "x" }));
        assert_eq!(error["facts"]["key"], key);
        repo.ok("branch_status", json!({}));
    }
}

#[test]
fn a_change_that_needs_confirming_waits_for_a_yes() {
    let repo = Dir::repo();
    create_asking(&repo, || Answer::No).error("not_confirmed");
    create_asking(&repo, || Answer::CannotAsk).error("not_confirmed");
    assert!(!repo.has_branch("new"));
    create_asking(&repo, || Answer::Yes).ok();
    assert!(repo.has_branch("new"));
}

#[test]
fn no_lock_is_held_while_the_user_is_asked() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.lockWaitSeconds", "0"]);
    let other = repo.clone();
    let user = move || {
        other.ok("create_branch", json!({ "branchName": "meanwhile" }));
        Answer::No
    };
    create_asking(&repo, user).error("not_confirmed");
    assert!(repo.has_branch("meanwhile"));
}

#[tokio::test]
async fn typed_async_calls_preview_run_and_read() {
    let repo = Dir::repo();
    let (toolbox, request) = (repo.toolbox(), || CreateBranch::new("fix".parse().unwrap()));
    assert_eq!(toolbox.preview(request()).await.unwrap().tool, "create_branch");
    assert!(!repo.has_branch("fix"));
    let receipt = toolbox.run(request()).await.unwrap();
    assert_eq!(toolbox.read(BranchStatus::default()).await.unwrap().head, receipt.outcome.to);
    assert_eq!(toolbox.run(request()).await.unwrap_err().code(), Code::BranchExists);
}
