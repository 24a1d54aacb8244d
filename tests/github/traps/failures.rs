//! A read that fails is an error with a next step, and never "no pull request".

use std::sync::atomic::{AtomicBool, Ordering};

use branchme_tests::github::{OUTSIDER_TOKEN, TOKEN};
use branchme_tests::http::{Response, Server};
use branchme_tests::json;

use super::{Scene, saying};

#[test]
fn each_bad_reply_is_named() {
    let scene = Scene::proposed();
    // Too short to wait for a retry more than once.
    scene.repo.git(&["config", "branchme.timeoutSeconds", "1"]);
    let needing = saying(403, "No").header("X-Accepted-GitHub-Permissions", "pull_requests=read");
    let spent = saying(403, "No").header("x-ratelimit-remaining", 0);
    let listing = |errors| Response::with_json(422, json!({ "errors": errors }));
    for (response, code, words) in [
        (saying(401, &format!("Bad {TOKEN}")), "github_unauthorized", "GITHUB_TOKEN"),
        (needing, "github_forbidden", "pull_requests=read"),
        (saying(404, "Not Found"), "github_not_found", "token can see"),
        (saying(429, "Slow down").header("Retry-After", 120), "rate_limited", "Wait 120 s"),
        (saying(429, "Slow").header("Retry-After", u64::MAX), "rate_limited", "Wait"),
        (spent.header("x-ratelimit-reset", u64::MAX), "rate_limited", "Wait"),
        (saying(403, "You have exceeded a secondary rate limit"), "rate_limited", "Wait 60 s"),
        (listing(json!(["in words"])), "github_rejected", "in words"),
        (listing(json!([{ "field": "head", "code": "invalid" }])), "github_rejected", "head is"),
        (Response::new(502, "<html>Unicorn</html>"), "github_unavailable", "502"),
        (Response::new(200, "<html>Sign in</html>"), "github_unavailable", "not JSON"),
        (Response::new(304, ""), "github_unavailable", "not JSON"),
        (saying(200, "no list"), "github_unavailable", "unexpected shape"),
        (Response::new(301, "").header("Location", "pulls"), "github_unavailable", "without end"),
    ] {
        scene.answer("GET", "/pulls", response);
        let error = scene.fails("pull_request_status", json!({}), code, words);
        assert!(!error.to_string().contains(TOKEN));
    }
    scene.refuses("pull_request", json!({}), "github_unavailable", "");
    scene.refuses("pull_request_feedback", json!({}), "github_unavailable", "");
    assert_eq!(scene.github.requests("POST", "/pulls").len(), 0);
}

#[test]
fn a_stalled_reply_times_out() {
    let scene = Scene::proposed();
    scene.repo.git(&["config", "branchme.timeoutSeconds", "1"]);
    let stall = scene.github.stall();
    scene.github.intercept(move |_, _| Some(stall()));
    scene.refuses("pull_request_status", json!({}), "timeout", "call again");
}

#[test]
fn a_large_reply_is_read_and_a_huge_one_is_not() {
    let scene = Scene::proposed();
    scene.github.edit_pull(1, |pull| pull.body = Some("x".repeat(256 << 10)));
    assert_eq!(scene.status()["number"], 1);
    scene.github.edit_pull(1, |pull| pull.body = Some("x".repeat(2 << 20)));
    scene.refuses("pull_request_status", json!({ "number": 1 }), "github_unavailable", "2 MiB");
}

#[test]
fn a_hidden_repository_is_not_an_empty_one() {
    let scene = Scene::proposed();
    scene.github.make_private();
    scene.repo.sandbox.set_env("GITHUB_TOKEN", OUTSIDER_TOKEN);
    for tool in ["pull_request_status", "list_pull_requests", "pull_request"] {
        scene.refuses(tool, json!({}), "github_not_found", "token can see");
    }
}

#[test]
fn a_read_outlasts_a_passing_failure() {
    let scene = Scene::proposed();
    for failure in [saying(503, "Later"), saying(403, "Slow").header("Retry-After", 0)] {
        let has_failed = AtomicBool::new(false);
        scene.github.intercept(move |_, _| {
            (!has_failed.swap(true, Ordering::Relaxed)).then(|| failure.clone())
        });
        assert_eq!(scene.status()["number"], 1);
    }
    assert_eq!(scene.github.requests("GET", "/pulls").len(), 4);
}

#[test]
fn graphql_fails_inside_a_200_even_beside_data() {
    let scene = Scene::proposed();
    for (error, code) in [
        (json!({ "type": "FORBIDDEN" }), "github_forbidden"),
        (json!({ "type": "RATE_LIMIT" }), "rate_limited"),
        (json!({ "extensions": { "code": "undefinedField" } }), "github_rejected"),
    ] {
        scene.github.intercept(move |_, carry_out| {
            Some(carry_out().edit_json(|body| body["errors"] = json!([error])))
        });
        scene.refuses("list_pull_requests", json!({}), code, "");
    }
}

#[test]
fn the_token_goes_nowhere_that_a_reply_points() {
    let scene = Scene::proposed();
    // Had it been asked, the call would succeed.
    let other = Server::start(|_| Response::with_json(200, json!([])));
    let next = format!("<{}/pulls>; rel=\"next\"", other.url());
    for response in [
        Response::new(301, "").header("Location", other.url()),
        Response::with_json(200, json!([])).header("Link", next),
    ] {
        scene.answer("GET", "/pulls", response);
        scene.refuses("pull_request_status", json!({}), "github_unavailable", "another host");
    }
}

#[test]
fn a_log_is_fetched_from_another_host_without_the_token() {
    let scene = Scene::proposed();
    scene.github.check_run(&scene.head, "test", Some("failure"));
    let storage = Server::start(|request| {
        Response::new(200, format!("token sent: {}", request.header("Authorization").is_some()))
    });
    scene.answer("GET", "/logs", Response::new(302, "").header("Location", storage.url()));
    let details = scene.repo.ok("pull_request_feedback", json!({}));
    assert_eq!(details["feedback"]["failingChecks"][0]["logTail"], "token sent: false");
}
