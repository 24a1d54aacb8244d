//! A write is sent once, whatever becomes of its reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use branchme_tests::http::{Request, Response};
use branchme_tests::{Value, json};

use super::{Scene, saying};

fn is_write(request: &Request) -> bool {
    let query = request.json()["query"].take();
    request.method != "GET" && query.as_str().is_none_or(|query| query.starts_with("mutation"))
}

/// Answers each write with `reply`, and counts them.
fn lose_replies(scene: &Scene, reply: Response, do_arrive: bool) -> Arc<AtomicUsize> {
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    scene.github.intercept(move |request, carry_out| {
        is_write(request).then(|| {
            counter.fetch_add(1, Ordering::Relaxed);
            do_arrive.then(carry_out);
            reply.clone()
        })
    });
    sent
}

/// A call for each kind of write, with how many it sends.
fn writes(scene: &Scene) -> [(&'static str, Value, usize); 7] {
    scene.github.label("bug");
    // An earlier comment with the same words must not pass for the lost one.
    scene.github.comment(1, "tester", "Done");
    let thread = scene.github.thread(1, "tester", "fix.txt", 1, "Done");
    scene.repo.git(&["switch", "--quiet", "--create", "second"]);
    scene.github.push(&scene.repo, "second");
    scene.github.edit_pull(1, |pull| pull.draft = true);
    let in_thread = json!({ "number": 1, "body": "Done", "threadId": thread, "resolve": true });
    [
        ("pull_request", json!({}), 1),
        ("label_pull_request", json!({ "number": 1, "labels": ["bug"] }), 1),
        ("edit_pull_request", json!({ "number": 1, "title": "New" }), 1),
        ("edit_pull_request", json!({ "number": 1, "draft": false }), 1),
        ("reply_pull_request_feedback", json!({ "number": 1, "body": "Done" }), 1),
        ("reply_pull_request_feedback", in_thread, 2),
        ("merge_pull_request", scene.merging(), 1),
    ]
}

#[test]
fn one_that_arrived_is_found_by_reading() {
    let found = Response::new(302, "").header("Location", "/api/graphql");
    for reply in [saying(502, "Bad Gateway"), Response::new(200, "<html>"), found] {
        let scene = Scene::proposed();
        let sent = lose_replies(&scene, reply, true);
        for (tool, arguments, count) in writes(&scene) {
            scene.repo.ok(tool, arguments);
            assert_eq!(sent.swap(0, Ordering::Relaxed), count, "{tool}");
        }
        let pull = scene.github.pull(1);
        assert_eq!((pull.comments.len(), pull.threads[0].comments.len()), (2, 2));
        assert!(pull.merged.is_some() && pull.threads[0].resolved);
    }
}

#[test]
fn one_that_is_not_found_is_uncertain() {
    let scene = Scene::proposed();
    let sent = lose_replies(&scene, saying(502, "Bad Gateway"), false);
    for (tool, arguments, _) in writes(&scene) {
        scene.github.edit_pull(1, |pull| pull.draft = tool != "merge_pull_request");
        let error = scene.fails(tool, arguments, "github_unavailable", "may have arrived");
        assert_eq!(error["state"], "uncertain", "{tool}");
        assert_eq!(sent.swap(0, Ordering::Relaxed), 1, "{tool}");
    }
}

#[test]
fn one_that_is_refused_changes_nothing() {
    let scene = Scene::proposed();
    let sent = lose_replies(&scene, saying(429, "Slow").header("Retry-After", 0), false);
    for (tool, arguments, _) in writes(&scene) {
        scene.github.edit_pull(1, |pull| pull.draft = tool != "merge_pull_request");
        scene.refuses(tool, arguments, "rate_limited", "call again");
        assert_eq!(sent.swap(0, Ordering::Relaxed), 1, "{tool}");
    }
}

#[test]
fn a_pull_request_that_someone_opened_first_is_returned() {
    let scene = Scene::pushed();
    lose_replies(&scene, saying(422, "A pull request already exists"), true);
    assert_eq!(scene.repo.ok("pull_request", json!({}))["outcome"], "existing");
    assert_eq!(scene.github.requests("POST", "/pulls").len(), 1);
}

#[test]
fn a_fork_that_cannot_grant_collaboration_is_proposed_without() {
    let scene = Scene::pushed();
    scene.github.fork(&scene.repo);
    scene.repo.ok("push_branch", json!({}));
    scene.github.intercept(|request, _| {
        let errors = json!({ "errors": [{ "field": "fork_collab", "code": "custom" }] });
        (request.is("POST", "/pulls") && request.json()["maintainer_can_modify"] != false)
            .then(|| Response::with_json(422, errors))
    });
    assert_eq!(scene.repo.ok("pull_request", json!({}))["outcome"], "created");
}

#[test]
fn a_reply_whose_thread_stays_open_is_partial() {
    let scene = Scene::proposed();
    let thread = scene.github.thread(1, "ada", "fix.txt", 1, "Why?");
    scene.github.intercept(|request, _| {
        (request.is("POST", "/graphql") && is_write(request)).then(|| saying(403, "No"))
    });
    let reply = json!({ "number": 1, "body": "So", "threadId": thread, "resolve": true });
    let error = scene.fails("reply_pull_request_feedback", reply, "github_forbidden", "is posted");
    assert_eq!(error["state"], "partial");
    assert!(error["facts"]["commentUrl"].is_string());
}

#[test]
fn autofill_takes_a_default_branch_that_was_never_checked_out() {
    let scene = Scene::pushed();
    scene.repo.sh("git fetch origin; git remote set-head origin main; git branch -D main");
    assert_eq!(scene.repo.ok("pull_request", json!({}))["outcome"], "created");
}
