//! The JSON of REST replies, with every field that GitHub's description requires.

use serde_json::{Value, json};

use crate::github::bare::{self, Change};
use crate::github::model::time;
use crate::github::{CheckRun, Comment, Hub, Pull, Repository, Status, Thread};

fn with(mut object: Value, more: Value) -> Value {
    let Value::Object(more) = more else { unreachable!() };
    object.as_object_mut().unwrap().extend(more);
    object
}

/// A field `<name>_url` below `url` for each of the names.
fn urls(url: &str, names: &str) -> Value {
    names.split_whitespace().map(|name| (format!("{name}_url"), format!("{url}/{name}"))).collect()
}

fn links(url: &str, names: &str) -> Value {
    names.split_whitespace().map(|name| (name, json!({ "href": url }))).collect()
}

pub(super) fn api_url(hub: &Hub, repository: &Repository) -> String {
    format!("{}/api/v3/repos/{}", hub.url, repository.full_name())
}

fn user(hub: &Hub, login: &str) -> Value {
    let url = format!("{}/api/v3/users/{login}", hub.url);
    let names = "avatar events followers following gists organizations received_events repos \
                 starred subscriptions";
    let fields = json!({
        "login": login, "id": login.bytes().map(u64::from).sum::<u64>(),
        "node_id": format!("U_{login}"), "type": "User", "site_admin": false, "gravatar_id": "",
        "url": url, "html_url": format!("{}/{login}", hub.url),
    });
    with(fields, urls(&url, names))
}

pub(super) fn repository(hub: &Hub, repository: &Repository) -> Value {
    let (url, page) = (api_url(hub, repository), format!("{}/{}", hub.url, repository.full_name()));
    let names = "archive assignees blobs branches collaborators comments commits compare contents \
                 contributors deployments downloads events forks git git_commits git_refs git_tags \
                 hooks issue_comment issue_events issues keys labels languages merges milestones \
                 notifications pulls releases ssh stargazers statuses subscribers subscription svn \
                 tags teams trees";
    let counts = "forks forks_count open_issues open_issues_count size stargazers_count watchers \
                  watchers_count";
    let flags = "archived disabled has_discussions has_downloads has_issues has_pages has_projects \
                 has_wiki";
    let created = time(repository.id);
    let fields = json!({
        "id": repository.id, "node_id": format!("R_{}", repository.id), "name": repository.name,
        "full_name": repository.full_name(), "owner": user(hub, &repository.owner),
        "private": repository.private, "fork": repository.id != hub.upstream().id,
        "default_branch": repository.default_branch,
        "url": url, "html_url": page, "clone_url": format!("{page}.git"), "mirror_url": null,
        "description": null, "homepage": null, "language": null, "license": null,
        "created_at": created, "updated_at": created, "pushed_at": created,
    });
    let counts = counts.split_whitespace().map(|name| (name, 0)).collect();
    let flags = flags.split_whitespace().map(|name| (name, false)).collect();
    [urls(&url, names), counts, flags].into_iter().fold(fields, with)
}

pub(super) fn full_repository(hub: &Hub, shown: &Repository) -> Value {
    let allows = |method| hub.merge_methods.contains(&method);
    let mut fields = json!({
        "allow_merge_commit": allows("merge"), "allow_squash_merge": allows("squash"),
        "allow_rebase_merge": allows("rebase"), "network_count": 0, "subscribers_count": 0,
    });
    if shown.id != hub.upstream().id {
        fields["parent"] = repository(hub, hub.upstream());
        fields["source"] = fields["parent"].clone();
    }
    with(repository(hub, shown), fields)
}

pub(super) fn reference(hub: &Hub, repository: &Repository, name: &str, sha: &str) -> Value {
    let url = format!("{}/git", api_url(hub, repository));
    json!({
        "ref": format!("refs/{name}"), "node_id": "REF_", "url": format!("{url}/refs/{name}"),
        "object": { "type": "commit", "sha": sha, "url": format!("{url}/commits/{sha}") },
    })
}

/// It lacks `merged`, `mergeable` and the counts.
pub(super) fn listed_pull(hub: &Hub, pull: &Pull) -> Value {
    let url = format!("{}/pulls/{}", api_url(hub, hub.upstream()), pull.number);
    let side = |owner: &str, branch: &str, sha: &str, home: Option<&Repository>| {
        json!({
            "label": format!("{owner}:{branch}"), "ref": branch, "sha": sha,
            "user": user(hub, owner), "repo": home.map(|home| repository(hub, home)),
        })
    };
    let (upstream, source) = (hub.upstream(), hub.repository(pull.head_repository));
    let head_owner = source.map_or(&pull.head_owner, |source| &source.owner);
    let merged = pull.merged.as_ref();
    let names = "comments commits issue review_comment review_comments statuses";
    let fields = json!({
        "id": pull.id, "node_id": format!("PR_{}", pull.id), "number": pull.number,
        "url": url, "html_url": hub.pull_url(pull), "title": pull.title, "body": pull.body,
        "state": if pull.closed { "closed" } else { "open" }, "draft": pull.draft, "locked": false,
        "user": user(hub, &pull.author), "author_association": "MEMBER",
        "head": side(head_owner, &pull.head, &pull.head_sha, source),
        "base": side(&upstream.owner, &pull.base, &pull.base_sha, Some(upstream)),
        "labels": pull.labels.iter().map(|name| label(hub, name)).collect::<Value>(),
        "merge_commit_sha": merged.map(|merged| &merged.commit).or(pull.test_merge.as_ref()),
        "merged_at": merged.map(|merged| time(merged.at)),
        "closed_at": pull.closed.then(|| time(pull.updated)),
        "created_at": time(pull.id), "updated_at": time(pull.updated),
        "assignee": null, "milestone": null, "auto_merge": null,
        "_links": links(&url, &format!("self html {names}")),
    });
    with(fields, urls(&url, &format!("diff patch {names}")))
}

pub(super) fn pull(hub: &Hub, pull: &Pull) -> Value {
    let changes = bare::changes(&hub.upstream().bare, pull);
    let fields = json!({
        "merged": pull.merged.is_some(),
        "merged_by": pull.merged.as_ref().map(|_| user(hub, &pull.author)),
        "mergeable": pull.mergeable(), "mergeable_state": hub.merge_state(pull),
        "maintainer_can_modify": false, "comments": pull.comments.len(),
        "review_comments": pull.threads.iter().map(|it| it.comments.len()).sum::<usize>(),
        "commits": bare::commits(&hub.upstream().bare, pull).len(), "changed_files": changes.len(),
        "additions": changes.iter().map(|change| change.additions).sum::<u64>(),
        "deletions": changes.iter().map(|change| change.deletions).sum::<u64>(),
    });
    with(listed_pull(hub, pull), fields)
}

/// It has no `patch`, which GitHub too may leave out.
pub(super) fn file(hub: &Hub, pull: &Pull, change: &Change) -> Value {
    let mut fields = json!({
        "filename": change.path, "status": change.status, "sha": change.blob,
        "additions": change.additions, "deletions": change.deletions,
        "changes": change.additions + change.deletions,
    });
    if let Some(previous) = &change.previous_path {
        fields["previous_filename"] = json!(previous);
    }
    with(fields, urls(&hub.pull_url(pull), "blob contents raw"))
}

pub(super) fn label(hub: &Hub, name: &str) -> Value {
    let id = hub.labels.iter().position(|label| label == name).map_or(0, |index| index + 1);
    json!({
        "id": id, "node_id": format!("LA_{id}"), "name": name, "description": "", "color": "ededed",
        "url": format!("{}/labels/{id}", api_url(hub, hub.upstream())),
        "default": false, "archived_at": null, "archived_by": null,
    })
}

pub(super) fn comment(hub: &Hub, pull: &Pull, comment: &Comment) -> Value {
    let (id, api) = (comment.id, api_url(hub, hub.upstream()));
    json!({
        "id": id, "node_id": format!("IC_{id}"), "body": comment.body,
        "user": comment.author.as_ref().map(|login| user(hub, login)),
        "author_association": "MEMBER", "created_at": time(id), "updated_at": time(id),
        "html_url": format!("{}#issuecomment-{id}", hub.pull_url(pull)),
        "url": format!("{api}/issues/comments/{id}"),
        "issue_url": format!("{api}/issues/{}", pull.number),
    })
}

pub(super) fn reply(hub: &Hub, pull: &Pull, thread: &Thread, reply: &Comment) -> Value {
    let (id, api) = (reply.id, api_url(hub, hub.upstream()));
    let url = format!("{api}/pulls/comments/{id}");
    let fields = json!({
        "node_id": format!("PRRC_{id}"), "in_reply_to_id": thread.comments[0].id,
        "pull_request_review_id": null, "path": thread.path, "diff_hunk": "",
        "commit_id": pull.head_sha, "original_commit_id": pull.head_sha,
        "html_url": format!("{}#discussion_r{id}", hub.pull_url(pull)), "url": url,
        "pull_request_url": format!("{api}/pulls/{}", pull.number),
        "_links": links(&url, "self html pull_request"),
    });
    let mut reply = with(comment(hub, pull, reply), fields);
    reply.as_object_mut().unwrap().remove("issue_url");
    reply
}

pub(super) fn check_run(hub: &Hub, run: &CheckRun) -> Value {
    let url = format!("{}/check-runs/{}", api_url(hub, hub.upstream()), run.id);
    let page = format!("{}/{}/runs/{}", hub.url, hub.upstream().full_name(), run.id);
    let suite = hub.suite_of(run);
    let (app, slug) = suite.app();
    json!({
        "id": run.id, "node_id": format!("CR_{}", run.id), "name": run.name, "head_sha": run.sha,
        "status": run.status(), "conclusion": run.conclusion, "external_id": "",
        "url": url, "html_url": page, "details_url": page, "started_at": time(run.id),
        "completed_at": run.conclusion.as_ref().map(|_| time(run.id)),
        "check_suite": { "id": suite.id }, "pull_requests": [],
        "output": {
            "title": null, "summary": null, "text": null,
            "annotations_count": run.annotations.len(),
            "annotations_url": format!("{url}/annotations"),
        },
        "app": {
            "id": app, "slug": slug, "name": slug, "node_id": format!("A_{app}"),
            "owner": user(hub, "github"), "description": null, "permissions": {}, "events": [],
            "external_url": hub.url, "html_url": hub.url,
            "created_at": time(0), "updated_at": time(0),
        },
    })
}

pub(super) fn status(hub: &Hub, status: &Status) -> Value {
    json!({
        "id": status.id, "node_id": format!("SC_{}", status.id),
        "context": status.context, "state": status.state,
        "description": null, "target_url": null, "avatar_url": null,
        "url": format!("{}/statuses/{}", api_url(hub, hub.upstream()), status.sha),
        "created_at": time(status.id), "updated_at": time(status.id),
    })
}
