//! Every tool and command tells the same of a pull request, and that is true.

use branchme_tests::github::Requirements;
use branchme_tests::{Value, json};
use insta::assert_snapshot;

use super::Scene;

impl Scene {
    /// Pull request 1, with one green check from a bot.
    fn half_green() -> Self {
        let scene = Self::proposed();
        scene.github.status(&scene.head, "bot", "success");
        scene
    }

    fn feedback(&self) -> Value {
        self.repo.ok("pull_request_feedback", json!({}))["feedback"].take()
    }

    /// Asks through each door, and requires this state of the checks and these kinds of blockers.
    #[track_caller]
    fn assert_readiness(&self, state: &str, blockers: &[&str]) {
        let kinds = |of: &Value| -> Value {
            of["blockers"].as_array().unwrap().iter().map(|it| it["kind"].clone()).collect()
        };
        let checks = self.repo.ok("pull_request_checks", json!({ "number": 1 }));
        assert_eq!(json!([checks["state"], kinds(&checks)]), json!([state, blockers]));
        assert_eq!(checks["verdict"] == "passed", state == "passed");

        let feedback = self.feedback();
        assert_eq!(kinds(&feedback), json!(blockers));
        assert_eq!(feedback["checksState"] == "SUCCESS", state == "passed");
        assert_eq!(feedback["failingChecks"] != json!([]), state == "failed");

        let overview = self.repo.ok("worktree_overview", json!({}));
        assert_eq!(overview["worktrees"][0]["pullRequest"]["checks"], state);

        let mut pr = self.repo.command(env!("CARGO_BIN_EXE_branchme-under-test"));
        let shown = String::from_utf8(pr.arg("pr").output().unwrap().stdout).unwrap();
        assert_eq!(shown.contains("all passed"), state == "passed", "{shown}");
        assert_eq!(shown.contains("can't be merged"), !blockers.is_empty(), "{shown}");

        if !blockers.is_empty() {
            let refusal = self.repo.refuses("not_mergeable", "merge_pull_request", self.merging());
            assert_eq!(refusal["facts"]["blockers"], json!(blockers));
            assert_eq!(refusal["hint"], checks["blockers"][0]["hint"]);
        }
    }
}

#[test]
fn a_required_check_that_has_not_reported_is_no_pass() {
    for (in_a_ruleset, is_administrator) in [(false, false), (false, true), (true, false)] {
        let scene = Scene::half_green();
        scene.github.hub().exempts_viewer = is_administrator;
        let required = Some(Requirements { checks: vec!["test"], ..Requirements::default() });
        match in_a_ruleset {
            true => scene.github.hub().ruleset = required,
            false => scene.github.hub().protection = required,
        }
        let by_hand = scene.github.check_run(&scene.head, "test", Some("success"));
        scene.github.edit_check_run(by_hand, |run| run.event = "workflow_dispatch");
        scene.assert_readiness("pending", &["check-missing"]);
        scene.github.check_run(&scene.head, "test", Some("success"));
        scene.assert_readiness("passed", &[]);
    }
}

#[test]
fn a_workflow_counts_before_it_has_a_job() {
    for (status, conclusion, state, blocker) in [
        ("queued", None, "pending", "check-pending"),
        ("waiting", None, "pending", "workflow-held"),
        ("completed", Some("action_required"), "pending", "workflow-held"),
        ("completed", Some("startup_failure"), "failed", "check-failed"),
    ] {
        let scene = Scene::half_green();
        scene.github.jobless_run(&scene.head, Some("CI"), status, conclusion);
        scene.assert_readiness(state, &[blocker]);
    }
}

#[test]
fn an_app_that_never_reports_and_a_run_that_was_replaced_hold_nothing_up() {
    let scene = Scene::half_green();
    scene.github.jobless_run(&scene.head, None, "queued", None);
    scene.github.jobless_run(&scene.head, Some("CI"), "completed", Some("cancelled"));
    scene.github.check_run(&scene.head, "test", Some("success"));
    scene.assert_readiness("passed", &[]);
}

#[test]
fn the_jobs_of_a_run_that_gave_way_to_another_are_no_failure() {
    let scene = Scene::half_green();
    scene.github.check_run(&scene.head, "deploy", Some("cancelled"));
    scene.assert_readiness("failed", &["check-failed"]);
    scene.github.jobless_run(&scene.head, Some("CI"), "queued", None);
    scene.assert_readiness("pending", &["check-pending"]);
}

#[test]
fn a_rule_that_names_no_check_casts_doubt_while_github_blocks() {
    let scene = Scene::half_green();
    scene.github.hub().requires_a_workflow = true;
    scene.github.hub().has_merge_queue = true;
    scene.assert_readiness("unknown", &["other"]);
    scene.github.review(1, "ada", "changes_requested", "No.");
    scene.assert_readiness("unknown", &["review"]);
}

#[test]
fn green_is_no_pass_until_github_knows_of_no_conflict() {
    let scene = Scene::half_green();
    scene.github.edit_pull(1, |pull| pull.computing = true);
    let checks = scene.repo.ok("pull_request_checks", json!({ "number": 1 }));
    assert_eq!(
        json!([checks["state"], checks["blockers"][0]["kind"]]),
        json!(["pending", "computing"])
    );
    scene.github.edit_pull(1, |pull| pull.computing = false);
    scene.github.advance("main", "fix.txt", "otherwise\n");
    scene.assert_readiness("pending", &["conflict"]);
}

#[test]
fn an_outdated_thread_blocks_until_it_is_resolved() {
    let scene = Scene::half_green();
    scene.github.hub().ruleset = Some(Requirements { resolved_threads: true, checks: vec![] });
    scene.github.thread(1, "ada", "fix.txt", 1, "Why?");
    scene.github.edit_pull(1, |pull| pull.threads[0].outdated = true);
    scene.assert_readiness("passed", &["unresolved-threads"]);

    let thread = &scene.feedback()["unresolvedThreads"][0];
    assert_eq!(json!([thread["outdated"], thread["line"]]), json!([true, 1]));
    let reply = json!({ "number": 1, "threadId": thread["id"], "body": "So.", "resolve": true });
    scene.repo.ok("reply_pull_request_feedback", reply);
    scene.assert_readiness("passed", &[]);
}

#[test]
fn a_green_run_on_push_hides_no_failure_on_the_pull_request() {
    let scene = Scene::proposed();
    scene.github.check_run(&scene.head, "test", Some("failure"));
    let later = scene.github.check_run(&scene.head, "test", Some("success"));
    scene.github.edit_check_run(later, |run| run.event = "push");
    scene.assert_readiness("failed", &["check-failed"]);
}

#[test]
fn a_failure_that_a_rerun_has_mended_counts_nowhere() {
    let scene = Scene::proposed();
    scene.github.check_run(&scene.head, "test", Some("failure"));
    scene.github.check_run(&scene.head, "test", Some("success"));
    scene.assert_readiness("passed", &[]);
}

#[test]
fn each_reviewer_has_one_verdict_however_old() {
    let scene = Scene::half_green();
    scene.github.review(1, "ada", "changes_requested", "No.");
    scene.github.review(1, "bob", "changes_requested", "");
    scene.github.review(1, "ada", "approved", "");
    (0..60).for_each(|_| scene.github.review(1, "bob", "commented", ""));
    let feedback = scene.feedback();
    let verdicts = feedback["reviews"].as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(verdicts.map(|it| json!([it["author"], it["state"]]))),
        json!([["bob", "CHANGES_REQUESTED"], ["ada", "APPROVED"]])
    );
    scene.assert_readiness("passed", &["review"]);
}

#[test]
fn a_missing_permission_spoils_only_its_own_part() {
    for field in ["workflowRun", "checkSuites", "rules", "refUpdateRule", "annotations", "viewer"] {
        let scene = Scene::proposed();
        scene.github.hub().forbidden_fields.push(field);
        scene.github.thread(1, "ada", "fix.txt", 1, "Why?");
        for job in 0..5 {
            scene.github.check_run(&scene.head, &format!("job {job}"), Some("failure"));
        }
        scene.assert_readiness("failed", &["check-failed"; 5]);
        let feedback = scene.feedback();
        let count = |list: &str| feedback[list].as_array().unwrap().len();
        assert_eq!([count("failingChecks"), count("unresolvedThreads")], [5, 1], "{field}");
    }
}

#[test]
fn checks_that_cannot_be_seen_are_not_taken_for_passed() {
    for field in ["checkSuites", "statusCheckRollup"] {
        let scene = Scene::half_green();
        scene.github.hub().forbidden_fields.push(field);
        scene.assert_readiness("unknown", &[]);
    }
}

#[test]
fn each_blocker_comes_with_the_call_that_deals_with_it() {
    let scene = Scene::half_green();
    scene.github.hub().protection =
        Some(Requirements { checks: vec!["e2e"], resolved_threads: true });
    scene.github.edit_pull(1, |pull| pull.draft = true);
    scene.github.thread(1, "ada", "fix.txt", 1, "Why?");
    scene.github.check_run(&scene.head, "lint", Some("failure"));
    scene.github.jobless_run(&scene.head, Some("Deploy"), "waiting", None);
    let reply = scene.repo.call("pull_request_checks", json!({ "number": 1 }));
    assert_snapshot!(reply.ok()["text"].as_str().unwrap(), @r#"
    #1 at "c3b25eb77779232747aec7cd4d9e6adcbb24b6bf": NOT passed: a check has failed.
    Blocked: it is a draft. Call edit_pull_request {"number":1,"draft":false}.
    Blocked: it has 1 unresolved thread, "lint" has FAILED. Call pull_request_feedback {"number":1}.
    Blocked: "Deploy" is held until someone approves its run. Ask the user to have the run approved on GitHub.
    Blocked: the required check "e2e" has not reported. Call pull_request_checks {"number":1,"waitSeconds":600}.
    - "lint" "failure"
    - "bot" "success"
    "#);
}

#[test]
fn a_merge_queue_gets_the_pull_request_once_and_at_the_expected_head() {
    let scene = Scene::half_green();
    scene.github.hub().has_merge_queue = true;
    scene.assert_readiness("passed", &[]);
    let main = scene.github.bare.rev("main");
    for _ in 0..2 {
        let queued = scene.repo.call("merge_pull_request", scene.merging());
        assert_eq!(queued.ok()["details"]["outcome"], "enqueued");
        assert!(queued.ok()["text"].as_str().unwrap().starts_with("NOT merged yet"));
    }
    assert!(scene.github.pull(1).queued && scene.github.bare.rev("main") == main);
    let mut sent =
        Vec::from_iter(scene.github.requests("POST", "/graphql").iter().map(|it| it.json()));
    sent.retain(|request| request["query"].as_str().unwrap().starts_with("mutation"));
    assert_eq!(
        Vec::from_iter(sent.iter().map(|it| &it["variables"]["head"])),
        [&json!(scene.head)]
    );
}
