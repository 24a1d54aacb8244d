//! What each tool refuses, and what it answers.

use std::sync::atomic::{AtomicBool, Ordering};

use branchme_tests::github::{Pull, TOKEN};
use branchme_tests::{Value, json};

use super::{Scene, saying};

#[test]
fn a_pull_request_needs_the_local_commit_on_github() {
    let scene = Scene::pushed();
    let refuses = |arguments, code, words| scene.refuses("pull_request", arguments, code, words);
    refuses(json!({ "headBranch": "main" }), "invalid_arguments", "both head and base");
    refuses(json!({ "headBranch": "tester:fix" }), "invalid_arguments", "");
    refuses(json!({ "headBranch": "nowhere" }), "branch_not_found", "nowhere");
    refuses(json!({ "body": TOKEN }), "invalid_arguments", "secret");
    // GitHub has `fix`, which starts so.
    scene.repo.git(&["branch", "fi"]);
    refuses(json!({ "headBranch": "fi" }), "not_pushed", "no branch fi");
    refuses(json!({ "baseBranch": "fi" }), "remote_branch_not_found", "no branch fi");
    scene.repo.commit("more.txt", "more\n");
    refuses(json!({}), "not_pushed", "on GitHub");
    assert_eq!(scene.github.requests("POST", "/pulls").len(), 0);

    scene.github.push(&scene.repo, "fix");
    scene.github.hub().allows_drafts = false;
    refuses(json!({ "draft": true }), "github_rejected", "Draft pull requests");
    scene.github.advance("release", "release.txt", "1\n");
    scene.github.open_pull("fix", "release");
    refuses(json!({}), "pull_request_mismatch", "into release");
    scene.github.open_pull("fix", "main");
    refuses(json!({}), "pull_request_mismatch", "several");
    scene.repo.sandbox.set_env("BRANCHME_PR_AUTOFILL", "false");
    refuses(json!({ "title": "T" }), "invalid_arguments", "headBranch, baseBranch, body, draft");
}

#[test]
fn autofill_publishes_no_secret_of_a_subject() {
    let scene = Scene::pushed();
    let subject = format!("Use {TOKEN}");
    scene.repo.git(&["commit", "--quiet", "--allow-empty", "--message", &subject]);
    scene.github.push(&scene.repo, "fix");
    scene.repo.ok("pull_request", json!({}));
    let published = format!("{:?}", scene.github.pull(1));
    assert!(published.contains("Use ") && !published.contains("viewer000"), "{published}");
}

#[test]
fn only_what_is_ready_is_merged() {
    let scene = Scene::proposed();
    let refuses = |code, words| scene.refuses("merge_pull_request", scene.merging(), code, words);
    let ready = scene.github.pull(1);
    let while_it_is = |edit: fn(&mut Pull), words| {
        scene.github.edit_pull(1, edit);
        refuses("not_mergeable", words);
        scene.github.edit_pull(1, |pull| *pull = ready.clone());
    };
    while_it_is(|pull| pull.draft = true, "draft");
    while_it_is(|pull| pull.closed = true, "closed");
    while_it_is(|pull| pull.forced_state = Some("behind"), "BEHIND");
    while_it_is(|pull| pull.test_merge = None, "conflicts");
    scene.github.hub().merge_methods = vec!["merge"];
    refuses("not_mergeable", "method squash");
    scene.github.check_run(&scene.head, "test", None);
    refuses("not_mergeable", "PENDING");
    scene.github.review(1, "ada", "changes_requested", "No");
    refuses("not_mergeable", "CHANGES_REQUESTED");
    scene.github.advance("fix", "more.txt", "more\n");
    refuses("stale_expectation", "review what is new");
    assert_eq!(scene.github.requests("PUT", "/merge").len(), 0);
}

#[test]
fn githubs_refusals_of_a_merge_are_told_apart() {
    let scene = Scene::proposed();
    assert!(scene.status()["mergeCommitSha"].is_null(), "a test merge is no merge");
    for (status, message, code, words) in [
        (409, "Head branch was modified", "stale_expectation", "head has moved"),
        (405, "Base branch was modified", "concurrent_change", "call again"),
        (405, "Changes must be made through the merge queue", "not_mergeable", "add it to"),
    ] {
        scene.answer("PUT", "/merge", saying(status, message));
        scene.refuses("merge_pull_request", scene.merging(), code, words);
    }
    let sent = scene.github.requests("PUT", "/merge")[0].json();
    assert_eq!(sent, json!({ "sha": scene.head, "merge_method": "squash" }));
}

#[test]
fn no_label_is_created_and_no_reply_goes_astray() {
    let scene = Scene::proposed();
    scene.github.label("Bug");
    let labels = json!({ "number": 1, "labels": ["bug", "new"] });
    scene.refuses("label_pull_request", labels, "label_not_found", "new");
    assert_eq!(scene.github.hub().labels, ["Bug"]);

    scene.github.advance("other", "other.txt", "1\n");
    scene.github.open_pull("other", "main");
    let thread = scene.github.thread(2, "ada", "other.txt", 1, "Why?");
    scene.github.review(2, "tester", "pending", "");
    for (number, thread, code, words) in [
        (1, Some(&thread), "pull_request_mismatch", "not one of #1"),
        (2, Some(&thread), "github_rejected", "submit or delete"),
        (9, None, "github_not_found", "list_pull_requests"),
    ] {
        let reply = json!({ "number": number, "body": "So", "threadId": thread });
        scene.refuses("reply_pull_request_feedback", reply, code, words);
    }
    assert_eq!(scene.github.pull(2).threads[0].comments.len(), 1);
}

#[test]
fn an_edit_needs_an_open_pull_request_and_something_to_say() {
    let scene = Scene::proposed();
    let refuses = |edit, code, words| scene.refuses("edit_pull_request", edit, code, words);
    refuses(json!({ "number": 1 }), "invalid_arguments", "give a title");
    refuses(json!({ "number": 1, "title": " " }), "invalid_arguments", "blank");
    refuses(json!({ "number": 1, "body": "\u{1b}[2J" }), "invalid_arguments", "control");
    scene.github.edit_pull(1, |pull| pull.closed = true);
    refuses(json!({ "number": 1, "title": "New" }), "pull_request_mismatch", "not open");
}

#[test]
fn the_details_have_their_keys() {
    let scene = Scene::proposed();
    scene.github.label("bug");
    let has = |tool, arguments: Value, pointer, keys: &str| {
        let details = scene.repo.ok(tool, arguments);
        for key in keys.split(' ') {
            assert!(details.pointer(&format!("{pointer}/{key}")).is_some(), "{tool}: {key}");
        }
    };
    let one = || json!({ "number": 1 });
    let keys = "repository number url state head base draft outcome autofilledFields";
    has("pull_request", json!({}), "", keys);
    let keys = "url title state draft merged mergedAt head base headSha baseSha mergeCommitSha";
    has("pull_request_status", one(), "/pullRequest", keys);
    has("list_pull_requests", json!({}), "/pullRequests/0", "number title head base draft labels");
    let keys = "head base headChanged page runs statuses policy complete verdict next";
    has("pull_request_checks", one(), "", keys);
    let keys = "id viewer url headSha checksState unresolvedThreads resolvedThreadCount \
                outdatedThreadCount reviews comments failingChecks omitted/threads";
    has("pull_request_feedback", one(), "/feedback", keys);
    has("pull_request_files", one(), "", "labels omitted files/0/path files/0/change");
    let reply = json!({ "number": 1, "body": "So" });
    has("reply_pull_request_feedback", reply, "", "threadId commentUrl resolved");
    has("label_pull_request", json!({ "number": 1, "labels": ["BUG"] }), "", "added/0 labels/0");
    has("edit_pull_request", json!({ "number": 1, "body": "" }), "", "changedFields/0");
    let keys = "outcome pullRequest mergeMethod reconciledAfterUncertainResponse";
    has("merge_pull_request", scene.merging(), "", keys);
}

#[test]
fn a_head_that_lags_a_push_is_asked_for_again() {
    let scene = Scene::proposed();
    let has_lagged = AtomicBool::new(false);
    scene.github.intercept(move |request, carry_out| {
        (request.is("GET", "/pulls") && !has_lagged.swap(true, Ordering::Relaxed))
            .then(|| carry_out().edit_json(|list| list[0]["head"]["sha"] = "1".repeat(40).into()))
    });
    assert_eq!(scene.repo.ok("pull_request", json!({}))["headSha"], scene.head);
    assert_eq!(scene.github.requests("GET", "/pulls").len(), 2);
}
