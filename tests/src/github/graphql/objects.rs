//! The GraphQL objects, as JSON. Keys that start with `_` are the fake's own.

use serde_json::{Value, json};

use super::execute::connection;
use crate::github::checks::combine;
use crate::github::model::time;
use crate::github::{
    CheckRun, Comment, Hub, Pull, Repository, Requirements, Review, Status, Thread, VIEWER,
    WorkflowRun, bare,
};

pub(super) fn user(login: &str) -> Value {
    json!({ "__typename": "User", "_interfaces": ["Actor", "RepositoryOwner"], "login": login })
}

pub(super) fn repository(hub: &Hub, repository: &Repository) -> Value {
    let allows = |method| hub.merge_methods.contains(&method);
    json!({
        "__typename": "Repository", "id": format!("R_{}", repository.id),
        "name": repository.name, "nameWithOwner": repository.full_name(),
        "owner": user(&repository.owner), "url": format!("{}/{}", hub.url, repository.full_name()),
        "isFork": repository.id != hub.upstream().id, "isPrivate": repository.private,
        "defaultBranchRef": { "__typename": "Ref", "name": repository.default_branch },
        "mergeCommitAllowed": allows("merge"), "squashMergeAllowed": allows("squash"),
        "rebaseMergeAllowed": allows("rebase"),
    })
}

pub(super) fn pull_id(pull: &Pull) -> String {
    format!("PR_{}", pull.id)
}

pub(super) fn pull(hub: &Hub, pull: &Pull) -> Value {
    let (url, merged) = (hub.pull_url(pull), pull.merged.as_ref());
    let state = match merged {
        Some(_) => "MERGED",
        None if pull.closed => "CLOSED",
        None => "OPEN",
    };
    let mergeable = match pull.mergeable() {
        Some(true) => "MERGEABLE",
        Some(false) => "CONFLICTING",
        None => "UNKNOWN",
    };
    let labels = pull.labels.iter().map(|name| json!({ "__typename": "Label", "name": name }));
    let comments = pull.comments.iter();
    let comments = comments.map(|it| comment("IssueComment", &format!("{url}#issuecomment-"), it));
    let review = |review: &Review| {
        let anchor = format!("{url}#pullrequestreview-");
        let mut object = comment("PullRequestReview", &anchor, &review.comment);
        object["state"] = json!(review.state.to_uppercase());
        object["submittedAt"] = json!((review.state != "pending").then(|| time(review.comment.id)));
        object
    };
    let verdicts = pull.verdicts().into_iter().filter(|it| it.state != "dismissed");
    json!({
        "__typename": "PullRequest", "_interfaces": ["Node"], "id": pull_id(pull),
        "number": pull.number, "url": url, "title": pull.title, "author": user(&pull.author),
        "body": pull.body.as_deref().unwrap_or_default(), "state": state, "isDraft": pull.draft,
        "createdAt": time(pull.id), "updatedAt": time(pull.updated), "closed": pull.closed,
        "merged": merged.is_some(), "mergedAt": merged.map(|merged| time(merged.at)),
        "mergeCommit": merged.map(|merged| commit(hub, &merged.commit)),
        "repository": repository(hub, hub.upstream()),
        "baseRefName": pull.base, "baseRefOid": pull.base_sha,
        "headRefName": pull.head, "headRefOid": pull.head_sha,
        "headRepository": hub.repository(pull.head_repository).map(|it| repository(hub, it)),
        "headRepositoryOwner": user(&pull.head_owner),
        "isCrossRepository": pull.head_repository != hub.upstream().id,
        "mergeable": mergeable, "mergeStateStatus": hub.merge_state(pull).to_uppercase(),
        "reviewDecision": pull.review_decision().map(str::to_uppercase),
        "isMergeQueueEnabled": hub.has_merge_queue, "isInMergeQueue": pull.queued,
        "baseRef": base(hub),
        "labels": connection(labels), "comments": connection(comments),
        "reviews": connection(pull.reviews.iter().map(review)),
        "latestOpinionatedReviews": connection(verdicts.map(review)),
        "reviewThreads": connection(pull.threads.iter().map(|it| thread(hub, pull, it))),
    })
}

/// `refUpdateRule` has the protection that binds the viewer, and knows nothing of rulesets.
fn base(hub: &Hub) -> Value {
    let protection = hub.protection.as_ref().map(|Requirements { checks, resolved_threads }| {
        json!({
            "requiredStatusCheckContexts": checks,
            "requiresConversationResolution": resolved_threads,
        })
    });
    let rules = hub.ruleset.iter().flat_map(|Requirements { checks, resolved_threads }| {
        let checks = checks.iter().map(|name| json!({ "context": name, "integrationId": null }));
        [
            json!({ "type": "DELETION", "parameters": null }),
            json!({ "type": "REQUIRED_STATUS_CHECKS", "parameters": {
                "__typename": "RequiredStatusChecksParameters",
                "requiredStatusChecks": Value::from_iter(checks),
            } }),
            json!({ "type": "PULL_REQUEST", "parameters": {
                "__typename": "PullRequestParameters",
                "requiredReviewThreadResolution": resolved_threads,
            } }),
        ]
    });
    let unnamed =
        hub.requires_a_workflow.then(|| json!({ "type": "WORKFLOWS", "parameters": null }));
    json!({
        "__typename": "Ref", "refUpdateRule": protection.as_ref().filter(|_| !hub.exempts_viewer),
        "branchProtectionRule": protection, "rules": connection(rules.chain(unnamed)),
    })
}

pub(super) fn thread(hub: &Hub, pull: &Pull, thread: &Thread) -> Value {
    let anchor = format!("{}#discussion_r", hub.pull_url(pull));
    let comments = thread.comments.iter();
    json!({
        "__typename": "PullRequestReviewThread", "_interfaces": ["Node"], "_pull": pull_id(pull),
        "id": thread.id, "isResolved": thread.resolved, "isOutdated": thread.outdated,
        "path": thread.path, "line": thread.line.filter(|_| !thread.outdated),
        "originalLine": thread.line, "repository": repository(hub, hub.upstream()),
        "comments": connection(comments.map(|it| comment("PullRequestReviewComment", &anchor, it))),
    })
}

/// `anchor` is the URL up to the id.
fn comment(kind: &str, anchor: &str, comment: &Comment) -> Value {
    let id = comment.id;
    let prefix: String = kind.chars().filter(char::is_ascii_uppercase).collect();
    json!({
        "__typename": kind, "_interfaces": ["Node", "Comment", "UniformResourceLocatable"],
        "id": format!("{prefix}_{id}"), "fullDatabaseId": id.to_string(),
        "author": comment.author.as_deref().map(user), "body": comment.body,
        "viewerDidAuthor": comment.author.as_deref() == Some(VIEWER),
        "createdAt": time(id), "url": format!("{anchor}{id}"),
    })
}

pub(super) fn files(hub: &Hub, pull: &Pull) -> Vec<Value> {
    let files = bare::changes(&hub.upstream().bare, pull).into_iter().map(|change| {
        json!({
            "__typename": "PullRequestChangedFile", "path": change.path,
            "changeType": change.status.replace("removed", "deleted").to_uppercase(),
            "additions": change.additions, "deletions": change.deletions,
        })
    });
    files.collect()
}

pub(super) fn commits(hub: &Hub, pull: &Pull) -> Value {
    let node =
        |sha: &String| json!({ "__typename": "PullRequestCommit", "commit": commit(hub, sha) });
    connection(bare::commits(&hub.upstream().bare, pull).iter().map(node))
}

fn commit(hub: &Hub, sha: &str) -> Value {
    let rollup = hub.rollup(sha).map(|state| {
        let runs = hub.runs_of(sha).map(|run| check_run(hub, run));
        let of_all = combine(hub.runs_of(sha).map(CheckRun::state).chain([state]));
        json!({
            "__typename": "StatusCheckRollup", "state": state.to_uppercase(),
            "_state_with_superseded": of_all.map(str::to_uppercase),
            "contexts": connection(runs.chain(hub.statuses_of(sha).into_iter().map(status))),
        })
    });
    json!({
        "__typename": "Commit", "oid": sha, "statusCheckRollup": rollup,
        "checkSuites": connection(hub.suites_of(sha).iter().map(suite)),
    })
}

fn suite(run: &WorkflowRun) -> Value {
    let (app, slug) = run.app();
    json!({
        "__typename": "CheckSuite", "databaseId": run.id, "status": run.status.to_uppercase(),
        "conclusion": run.conclusion.map(str::to_uppercase),
        "app": { "__typename": "App", "databaseId": app, "slug": slug, "name": slug },
        "workflowRun": run.workflow.as_ref().map(|name| {
            json!({ "event": run.event, "workflow": { "name": name } })
        }),
    })
}

fn check_run(hub: &Hub, run: &CheckRun) -> Value {
    let url = format!("{}/{}/runs/{}", hub.url, hub.upstream().full_name(), run.id);
    let annotations = run.annotations.iter().map(|annotation| {
        let line = json!({ "line": annotation.line });
        json!({
            "__typename": "CheckAnnotation", "path": annotation.path, "title": null,
            "annotationLevel": annotation.level.to_uppercase(), "message": annotation.message,
            "location": { "start": line, "end": line },
        })
    });
    json!({
        "__typename": "CheckRun", "id": format!("CR_{}", run.id), "databaseId": run.id,
        "name": run.name, "status": run.status().to_uppercase(), "isRequired": false,
        "conclusion": run.conclusion.as_deref().map(str::to_uppercase),
        "startedAt": time(run.id), "completedAt": run.conclusion.as_ref().map(|_| time(run.id)),
        "url": url, "detailsUrl": url, "permalink": url, "title": null, "summary": null,
        "annotations": connection(annotations),
        "checkSuite": suite(&hub.suite_of(run)),
    })
}

fn status(status: &Status) -> Value {
    json!({
        "__typename": "StatusContext", "id": format!("SC_{}", status.id),
        "context": status.context, "state": status.state.to_uppercase(), "isRequired": false,
        "description": null, "targetUrl": null, "createdAt": time(status.id),
    })
}
