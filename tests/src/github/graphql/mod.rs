//! The GraphQL API: the fields that look something up or change it.

mod execute;
mod objects;

use serde_json::{Value, json};

use super::serve::Caller;
use super::{Hub, VIEWER};
use crate::http::{Request, Response};
use execute::{Failure, Resolver};

/// Failures too have status 200.
pub(super) fn answer(hub: &mut Hub, caller: Caller, request: &Request) -> Response {
    let input = request.json();
    let query = input["query"].as_str().unwrap_or_default();
    Response::with_json(200, execute::run(query, &input["variables"], &mut Api { hub, caller }))
}

struct Api<'a> {
    hub: &'a mut Hub,
    caller: Caller,
}

impl Resolver for Api<'_> {
    fn resolve(&mut self, parent: &Value, field: &str, with: &Value) -> Result<Value, Failure> {
        let hub = &*self.hub;
        if hub.missing_fields.contains(&field) {
            return Err(Failure::Undefined);
        }
        if hub.forbidden_fields.contains(&field) {
            return Err(forbidden());
        }
        let text = |name: &str| with[name].as_str().unwrap_or_default();
        let pulls = hub.pulls.iter().filter(|_| parent["isFork"] == false);
        match (parent["__typename"].as_str().unwrap_or_default(), field) {
            ("Query", "viewer") => {
                Ok(objects::user(if self.caller == Caller::Viewer { VIEWER } else { "outsider" }))
            }
            ("Query", "repository") => {
                let (owner, name) = (text("owner"), text("name"));
                let found = hub.find(owner, name, self.caller);
                found
                    .map(|repository| objects::repository(hub, repository))
                    .ok_or_else(|| not_found(&format!("Repository with the name '{owner}/{name}'")))
            }
            ("Query", "node") => self.node(text("id")),
            ("Repository", "pullRequest") => {
                let found = pulls.into_iter().find(|pull| with["number"] == pull.number);
                let what = format!("PullRequest with the number of {}", with["number"]);
                found.map(|pull| objects::pull(hub, pull)).ok_or_else(|| not_found(&what))
            }
            ("Repository", "pullRequests") => {
                let mut pulls: Vec<_> = pulls.collect();
                if with["orderBy"]["field"] == "UPDATED_AT" {
                    pulls.sort_by_key(|pull| pull.updated);
                }
                if with["orderBy"]["direction"] == "DESC" {
                    pulls.reverse();
                }
                let pulls = pulls.into_iter().map(|pull| objects::pull(hub, pull));
                Ok(execute::connection(pulls.filter(|pull| {
                    allows(&with["states"], &pull["state"])
                        && allows(&with["headRefName"], &pull["headRefName"])
                        && allows(&with["baseRefName"], &pull["baseRefName"])
                })))
            }
            // These run Git, so they wait until they are asked for.
            ("PullRequest", "commits" | "files" | "changedFiles") => {
                let pull = hub.pulls.iter().find(|pull| parent["number"] == pull.number).unwrap();
                Ok(match field {
                    "commits" => objects::commits(hub, pull),
                    "files" => execute::connection(objects::files(hub, pull)),
                    _ => json!(objects::files(hub, pull).len()),
                })
            }
            ("StatusCheckRollup", "state") if allows(&parent["_asked"], &json!("contexts")) => {
                Ok(parent["_state_with_superseded"].clone())
            }
            ("PullRequestReviewThread", "pullRequest") => {
                self.node(parent["_pull"].as_str().unwrap())
            }
            ("Mutation", "enqueuePullRequest") => self.enqueue(&with["input"]),
            ("Mutation", "resolveReviewThread") => self.resolve_thread(&with["input"]),
            ("Mutation", "markPullRequestReadyForReview") => self.set_draft(&with["input"], false),
            ("Mutation", "convertPullRequestToDraft") => self.set_draft(&with["input"], true),
            _ => parent.get(field).cloned().ok_or(Failure::Undefined),
        }
    }
}

impl Api<'_> {
    fn node(&self, id: &str) -> Result<Value, Failure> {
        let hub = &*self.hub;
        let mut pulls = hub.pulls.iter().filter(|_| hub.upstream().shows_to(self.caller));
        let found = pulls.find_map(|pull| match pull.threads.iter().find(|it| it.id == id) {
            Some(thread) => Some(objects::thread(hub, pull, thread)),
            None => (id == objects::pull_id(pull)).then(|| objects::pull(hub, pull)),
        });
        found.ok_or_else(|| not_found(&format!("node with the global id of '{id}'")))
    }

    /// The id in `input[field]`, if it names a node that the caller may change.
    fn changeable<'a>(&self, input: &'a Value, field: &str) -> Result<&'a str, Failure> {
        let id = input[field].as_str().unwrap_or_default();
        self.node(id)?;
        if self.caller != Caller::Viewer {
            return Err(forbidden());
        }
        Ok(id)
    }

    fn resolve_thread(&mut self, input: &Value) -> Result<Value, Failure> {
        let id = self.changeable(input, "threadId")?;
        let mut threads = self.hub.pulls.iter_mut().flat_map(|pull| &mut pull.threads);
        threads.find(|it| it.id == id).ok_or_else(|| not_found("review thread"))?.resolved = true;
        Ok(json!({ "clientMutationId": null, "thread": self.node(id)? }))
    }

    fn enqueue(&mut self, input: &Value) -> Result<Value, Failure> {
        let id = self.changeable(input, "pullRequestId")?;
        let pull = self.hub.pulls.iter().find(|pull| objects::pull_id(pull) == id);
        let pull = pull.ok_or_else(|| not_found("PullRequest"))?;
        let refusal = if !self.hub.has_merge_queue {
            "No merge queue found for the branch"
        } else if !allows(&input["expectedHeadOid"], &json!(pull.head_sha)) {
            "Expected head oid does not match"
        } else if pull.queued || pull.closed || !self.hub.meets_requirements(pull) {
            "Pull request is not in a state to be queued"
        } else {
            let number = pull.number;
            self.hub.pull(number).queued = true;
            let position = self.hub.pulls.iter().filter(|pull| pull.queued).count();
            return Ok(json!({ "mergeQueueEntry": { "position": position } }));
        };
        Err(Failure::Field { kind: "UNPROCESSABLE", message: refusal.into() })
    }

    fn set_draft(&mut self, input: &Value, draft: bool) -> Result<Value, Failure> {
        let (id, now) = (self.changeable(input, "pullRequestId")?, self.hub.next_id());
        if draft && !self.hub.allows_drafts {
            let message = "Draft pull requests are not supported in this repository.".into();
            return Err(Failure::Field { kind: "UNPROCESSABLE", message });
        }
        let pull = self.hub.pulls.iter_mut().find(|pull| objects::pull_id(pull) == id);
        let pull = pull.ok_or_else(|| not_found("PullRequest"))?;
        (pull.draft, pull.updated) = (draft, now);
        Ok(json!({ "clientMutationId": null, "pullRequest": self.node(id)? }))
    }
}

/// Whether a filter, which is absent, one value or a list, lets `value` through.
fn allows(filter: &Value, value: &Value) -> bool {
    filter.is_null() || filter == value || filter.as_array().is_some_and(|any| any.contains(value))
}

fn not_found(what: &str) -> Failure {
    Failure::Field { kind: "NOT_FOUND", message: format!("Could not resolve to a {what}.") }
}

fn forbidden() -> Failure {
    let message = "Resource not accessible by personal access token".into();
    Failure::Field { kind: "FORBIDDEN", message }
}
