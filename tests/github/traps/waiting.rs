//! One call waits for the checks.

use std::thread;

use branchme_core::Cancel;
use branchme_tests::{Outcome, json, wait_until};

use super::{Scene, saying};

impl Scene {
    /// Pull request 1 with two running jobs, and their ids.
    fn running() -> (Self, [u64; 2]) {
        let scene = Self::proposed();
        let jobs = ["lint", "test"].map(|name| scene.github.check_run(&scene.head, name, None));
        (scene, jobs)
    }

    fn after_polls(&self, count: usize) {
        let is_read = || {
            let all = self.github.exchanges().into_iter();
            all.filter(|it| it.request.is("GET", "/check-runs") && it.response.is_some()).count()
                >= count
        };
        wait_until("the checks are read", is_read);
    }

    fn end(&self, job: u64, conclusion: &str) {
        self.github.edit_check_run(job, |run| run.conclusion = Some(conclusion.into()));
    }

    fn wait(&self, seconds: u32) -> Outcome {
        self.repo.call("pull_request_checks", json!({ "number": 1, "waitSeconds": seconds }))
    }
}

#[test]
fn it_ends_when_all_have_passed_and_asks_only_for_what_has_changed() {
    let (scene, jobs) = Scene::running();
    thread::scope(|scope| {
        let waiting = scope.spawn(|| scene.wait(600));
        scene.after_polls(3);
        jobs.into_iter().for_each(|job| scene.end(job, "success"));
        assert_eq!(waiting.join().unwrap().ok()["details"]["state"], "passed");
    });
    let mut exchanges = scene.github.exchanges().into_iter();
    assert!(
        exchanges
            .any(|it| it.request.is("GET", "/check-runs") && it.response.unwrap().status == 304)
    );
}

#[test]
fn it_ends_at_the_first_failure_and_outlasts_an_outage() {
    let (scene, [lint, _]) = Scene::running();
    thread::scope(|scope| {
        let waiting = scope.spawn(|| scene.wait(600));
        scene.after_polls(1);
        scene.answer("GET", "/check-runs", saying(502, "Bad Gateway"));
        scene.after_polls(5);
        scene.end(lint, "failure");
        scene.github.stop_intercepting();
        assert_eq!(waiting.join().unwrap().ok()["details"]["state"], "failed");
    });
}

#[test]
fn it_says_when_the_time_is_up_and_refuses_too_long_a_time() {
    let (scene, _) = Scene::running();
    let waited = scene.wait(1);
    assert_eq!(waited.ok()["details"]["state"], "pending");
    assert_eq!(waited.ok()["warnings"], json!(["it is not settled after 1 s"]));
    scene.wait(u32::MAX).error("invalid_arguments");
}

#[test]
fn it_does_not_wait_for_what_needs_a_person() {
    let scene = Scene::proposed();
    scene.github.jobless_run(&scene.head, Some("CI"), "completed", Some("action_required"));
    assert_eq!(scene.wait(600).ok()["details"]["blockers"][0]["kind"], "workflow-held");
    assert_eq!(scene.github.requests("GET", "/check-runs").len(), 1);
}

#[test]
fn it_can_be_cancelled() {
    let (scene, _) = Scene::running();
    let cancel = Cancel::default();
    let session = scene.repo.toolbox().blocking(&cancel);
    thread::scope(|scope| {
        let arguments = json!({ "number": 1, "waitSeconds": 600 });
        let waiting = scope.spawn(|| session.call("pull_request_checks", arguments));
        scene.after_polls(1);
        cancel.cancel();
        Outcome(json!(waiting.join().unwrap())).error("cancelled");
    });
}

#[test]
fn the_command_shows_what_it_waits_for_and_exits_by_the_result() {
    for (conclusion, code) in [("success", 0), ("failure", 1)] {
        let (scene, jobs) = Scene::running();
        let mut pr = scene.repo.command(env!("CARGO_BIN_EXE_branchme-under-test"));
        let output = thread::scope(|scope| {
            let waiting = scope.spawn(|| pr.args(["pr", "--wait"]).output().unwrap());
            scene.after_polls(1);
            jobs.into_iter().for_each(|job| scene.end(job, conclusion));
            waiting.join().unwrap()
        });
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(r#"Waiting for "lint""#),
            "{output:?}"
        );
    }
}
