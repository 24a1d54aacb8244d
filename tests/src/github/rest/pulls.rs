//! Finding, opening and editing pull requests.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::{Reply, error, invalid, ok, page, required, shapes};
use crate::github::{Hub, Pull, bare};
use crate::http::{Request, Response};

/// GitHub lists no more files than this.
const MOST_FILES: usize = 3000;

pub(super) fn list(hub: &Hub, request: &Request) -> Reply {
    let [state, head, base, sort, direction] =
        ["state", "head", "base", "sort", "direction"].map(|name| request.parameter(name));
    let mut pulls: Vec<_> = hub.pulls.iter().collect();
    if state.as_deref() != Some("all") {
        pulls.retain(|pull| pull.closed == (state.as_deref() == Some("closed")));
    }
    // Without an owner, the filter is silently ignored.
    if let Some((owner, branch)) = head.as_deref().and_then(|head| head.split_once(':')) {
        pulls.retain(|pull| pull.head_owner.eq_ignore_ascii_case(owner) && pull.head == branch);
    }
    pulls.retain(|pull| base.as_ref().is_none_or(|base| pull.base == *base));
    let by_update = sort.as_deref() == Some("updated");
    pulls.sort_by_key(|pull| Reverse(if by_update { pull.updated } else { pull.number }));
    // Only the order of creation is newest first by default.
    if direction.map_or(by_update, |direction| direction == "asc") {
        pulls.reverse();
    }
    page(hub, request, &pulls, |pulls| {
        pulls.iter().map(|it| shapes::listed_pull(hub, it)).collect()
    })
}

pub(super) fn get(hub: &mut Hub, number: u64) -> Reply {
    let pull = hub.pull(number).clone();
    ok(shapes::pull(hub, &pull))
}

pub(super) fn create(hub: &mut Hub, input: &Value) -> Reply {
    let (head, base) = (required(input, "head")?, required(input, "base")?);
    let pull = Pull {
        title: required(input, "title")?.into(),
        body: description(input)?,
        draft: input["draft"] == true,
        ..hub.propose(head, base).ok_or_else(|| invalid_field("head"))?
    };
    let (upstream, source) = (&hub.upstream().bare, hub.repository(pull.head_repository).unwrap());
    let tip = bare::tips(&source.bare).remove(&pull.head).ok_or_else(|| invalid_field("head"))?;
    let base_tip = bare::tips(upstream).remove(base).ok_or_else(|| invalid_field("base"))?;
    let branches = |pull: &Pull| (pull.head_repository, pull.head.clone(), pull.base.clone());
    if hub.pulls.iter().any(|other| !other.closed && branches(other) == branches(&pull)) {
        let label = format!("{}:{}", pull.head_owner, pull.head);
        return Err(custom(&format!("A pull request already exists for {label}.")));
    }
    if upstream.try_git(&["merge-base", "--is-ancestor", &tip, &base_tip]).is_ok() {
        return Err(custom(&format!("No commits between {base} and {}", pull.head)));
    }
    if pull.draft && !hub.allows_drafts {
        return Err(error(422, "Draft pull requests are not supported in this repository."));
    }
    let number = hub.open(pull);
    get(hub, number).map(|response| Response { status: 201, ..response })
}

/// As on GitHub, `draft` is ignored here.
pub(super) fn edit(hub: &mut Hub, number: u64, input: &Value) -> Reply {
    let mut pull = Pull { updated: hub.next_id(), ..hub.pull(number).clone() };
    if input.get("title").is_some() {
        pull.title = required(input, "title")?.trim().into();
    }
    if input.get("body").is_some() {
        pull.body = description(input)?;
    }
    if let Some(state) = input["state"].as_str() {
        pull.closed = state == "closed" || pull.merged.is_some();
    }
    if let Some(base) = input["base"].as_str() {
        if !hub.upstream().bare.has_branch(base) {
            return Err(invalid_field("base"));
        }
        pull.base = base.into();
    }
    *hub.pull(number) = pull;
    hub.notice_pushes();
    get(hub, number)
}

pub(super) fn files(hub: &mut Hub, number: u64, request: &Request) -> Reply {
    let pull = hub.pull(number).clone();
    let mut changes = bare::changes(&hub.upstream().bare, &pull);
    changes.truncate(MOST_FILES);
    page(hub, request, &changes, |page| {
        page.iter().map(|it| shapes::file(hub, &pull, it)).collect()
    })
}

/// An empty body is stored as null.
fn description(input: &Value) -> Result<Option<String>, Response> {
    match input["body"].as_str().unwrap_or_default() {
        "" => Ok(None),
        body if body.chars().count() <= 65536 => Ok(Some(body.into())),
        _ => Err(custom("body is too long (maximum is 65536 characters)")),
    }
}

fn invalid_field(field: &str) -> Response {
    invalid(json!({ "resource": "PullRequest", "field": field, "code": "invalid" }))
}

fn custom(message: &str) -> Response {
    invalid(json!({ "resource": "PullRequest", "code": "custom", "message": message }))
}
