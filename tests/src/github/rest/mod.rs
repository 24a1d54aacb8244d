//! The REST API: routing, and what all replies share.

mod checks;
mod issues;
mod merge;
mod pulls;
mod shapes;

use std::hash::{DefaultHasher, Hash, Hasher};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

pub(super) use checks::stored_log;
pub(super) use merge::merge_now;

use super::serve::Caller;
use super::{Hub, Repository, bare};
use crate::http::{Request, Response};

/// `Err` is a refusal, so that handlers can use `?`.
type Reply = Result<Response, Response>;

const DOCUMENTATION: &str = "https://docs.github.com/rest";

pub(super) fn answer(hub: &mut Hub, caller: Caller, request: &Request) -> Response {
    let response = route(hub, caller, request).unwrap_or_else(|refusal| refusal);
    if request.method != "GET" || response.status != 200 {
        return response;
    }
    let mut hasher = DefaultHasher::new();
    response.body.hash(&mut hasher);
    let tag = format!("W/\"{:x}\"", hasher.finish());
    let unchanged = request.header("If-None-Match") == Some(&tag);
    if unchanged { Response::new(304, "") } else { response }.header("ETag", tag)
}

fn route(hub: &mut Hub, caller: Caller, request: &Request) -> Reply {
    let path = request.path().strip_prefix("/api/v3/").ok_or_else(not_found)?;
    let segments: Vec<_> =
        path.split('/').map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    let (repository, rest) = match segments[..] {
        ["repos", owner, name, ref rest @ ..] => {
            let found = hub.find(owner, name, caller).ok_or_else(not_found)?;
            if !found.full_name().eq_ignore_ascii_case(&format!("{owner}/{name}")) {
                return Err(moved(hub, found, request));
            }
            (found.clone(), rest)
        }
        ["repositories", id, ref rest @ ..] => {
            let found = id.parse().ok().and_then(|id| hub.repository(id));
            (found.filter(|found| found.shows_to(caller)).ok_or_else(not_found)?.clone(), rest)
        }
        _ => return Err(not_found()),
    };
    if request.method != "GET" && caller != Caller::Viewer {
        let need = if request.is("PUT", "/merge") { "contents" } else { "pull_requests" };
        return Err(error(403, "Resource not accessible by personal access token")
            .header("X-Accepted-GitHub-Permissions", format!("{need}=write")));
    }

    let number = |text: &str| {
        let found = hub.pulls.iter().find(|pull| pull.number.to_string() == text);
        found.map(|pull| pull.number).ok_or_else(not_found)
    };
    let is_fork = repository.id != hub.upstream().id;
    match (request.method.as_str(), rest) {
        ("GET", []) => ok(shapes::full_repository(hub, &repository)),
        ("GET", ["git", "ref", name @ ..]) => branch(hub, &repository, &name.join("/")),
        ("GET", ["pulls"]) if is_fork => ok(json!([])),
        _ if is_fork => Err(not_found()),
        ("GET", ["pulls"]) => pulls::list(hub, request),
        ("POST", ["pulls"]) => pulls::create(hub, &request.json()),
        ("GET", ["pulls", n]) => pulls::get(hub, number(n)?),
        ("PATCH", ["pulls", n]) => pulls::edit(hub, number(n)?, &request.json()),
        ("GET", ["pulls", n, "files"]) => pulls::files(hub, number(n)?, request),
        ("PUT", ["pulls", n, "merge"]) => merge::merge(hub, number(n)?, &request.json()),
        ("POST", ["pulls", n, "comments", id, "replies"]) => {
            issues::reply(hub, number(n)?, id, &request.json())
        }
        ("POST", ["issues", n, "comments"]) => issues::comment(hub, number(n)?, &request.json()),
        ("POST", ["issues", n, "labels"]) => issues::add_labels(hub, number(n)?, &request.json()),
        ("GET", ["labels", name]) => issues::label(hub, name),
        ("GET", ["commits", sha, "check-runs"]) => checks::runs(hub, sha, request),
        ("GET", ["commits", sha, "status"]) => checks::status(hub, sha, request),
        ("GET", ["actions", "jobs", id, "logs"]) => checks::log(hub, id),
        _ => Err(not_found()),
    }
}

fn branch(hub: &Hub, repository: &Repository, name: &str) -> Reply {
    let tip = name.strip_prefix("heads/").and_then(|it| bare::tips(&repository.bare).remove(it));
    ok(shapes::reference(hub, repository, name, &tip.ok_or_else(not_found)?))
}

/// The URL of `request`, without its query, by the repository's id.
fn url_by_id(hub: &Hub, repository: &Repository, request: &Request) -> String {
    let naming = if request.path().starts_with("/api/v3/repos/") { 6 } else { 5 };
    let rest: String = request.path().split('/').skip(naming).flat_map(|it| ["/", it]).collect();
    format!("{}/api/v3/repositories/{}{rest}", hub.url, repository.id)
}

fn moved(hub: &Hub, repository: &Repository, request: &Request) -> Response {
    let url = url_by_id(hub, repository, request) + &request.target[request.path().len()..];
    let status = if request.method == "GET" { 301 } else { 307 };
    let body =
        json!({ "message": "Moved Permanently", "url": url, "documentation_url": DOCUMENTATION });
    Response::with_json(status, body).header("Location", url)
}

/// Answers with the page of `items` that `request` asks for, and links to the next.
fn page<T>(hub: &Hub, request: &Request, items: &[T], body: impl FnOnce(&[T]) -> Value) -> Reply {
    let number = |name| request.parameter(name)?.parse().ok().filter(|number| *number > 0);
    let (size, page) = (number("per_page").unwrap_or(30).min(100), number("page").unwrap_or(1));
    let response = ok(body(items.chunks(size).nth(page - 1).unwrap_or_default()))?;
    let last = items.len().div_ceil(size);
    let link = |(page, relation): (usize, &str)| {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(request.query().iter().filter(|(name, _)| name != "page"))
            .append_pair("page", &page.to_string())
            .finish();
        format!("<{}?{query}>; rel=\"{relation}\"", url_by_id(hub, hub.upstream(), request))
    };
    let links = [(page - 1, "prev"), (page + 1, "next"), (last, "last"), (1, "first")];
    let links = links.into_iter().filter(|(to, _)| *to != page && (1..=last).contains(to));
    let links: Vec<_> = links.map(link).collect();
    Ok(if links.is_empty() { response } else { response.header("Link", links.join(", ")) })
}

fn ok(body: Value) -> Reply {
    Ok(Response::with_json(200, body))
}

pub(super) fn error(status: u16, message: &str) -> Response {
    let body = json!({
        "message": message,
        "documentation_url": DOCUMENTATION,
        "status": status.to_string(),
    });
    Response::with_json(status, body)
}

fn not_found() -> Response {
    error(404, "Not Found")
}

fn invalid(detail: Value) -> Response {
    error(422, "Validation Failed").edit_json(|body| body["errors"] = json!([detail]))
}

fn required<'a>(body: &'a Value, field: &str) -> Result<&'a str, Response> {
    let text = body[field].as_str().filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| error(422, &format!("Invalid request.\n\n\"{field}\" wasn't supplied.")))
}
