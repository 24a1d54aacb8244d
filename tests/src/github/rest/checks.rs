//! Check runs, commit statuses and the logs of jobs.

use serde_json::{Value, json};

use super::{Reply, error, not_found, page, shapes};
use crate::github::Hub;
use crate::github::checks::combine;
use crate::http::{Request, Response};

fn commit(hub: &Hub, name: &str) -> Result<String, Response> {
    let found = hub.upstream().bare.try_git(&["rev-parse", "--verify", &format!("{name}^0")]);
    found.map_err(|_| error(422, &format!("No commit found for SHA: {name}")))
}

/// Newest first. Runs that others have superseded stay listed.
pub(super) fn runs(hub: &Hub, name: &str, request: &Request) -> Reply {
    let sha = commit(hub, name)?;
    let mut runs: Vec<_> = hub.runs_of(&sha).collect();
    runs.reverse();
    page(hub, request, &runs, |page| {
        let page: Value = page.iter().map(|run| shapes::check_run(hub, run)).collect();
        json!({ "total_count": runs.len(), "check_runs": page })
    })
}

/// With no statuses at all, the state is `pending`.
pub(super) fn status(hub: &Hub, name: &str, request: &Request) -> Reply {
    let sha = commit(hub, name)?;
    let statuses = hub.statuses_of(&sha);
    let url = format!("{}/commits/{sha}", shapes::api_url(hub, hub.upstream()));
    page(hub, request, &statuses, |page| {
        json!({
            "state": combine(statuses.iter().map(|it| it.state.as_str())).unwrap_or("pending"),
            "statuses": page.iter().map(|status| shapes::status(hub, status)).collect::<Value>(),
            "total_count": statuses.len(),
            "sha": sha,
            "repository": shapes::repository(hub, hub.upstream()),
            "commit_url": url,
            "url": format!("{url}/status"),
        })
    })
}

pub(super) fn log(hub: &Hub, job: &str) -> Reply {
    let run = hub.check_runs.iter().find(|run| run.id.to_string() == job && run.workflow.is_some());
    run.ok_or_else(not_found)?.log.as_ref().ok_or_else(|| error(410, "Gone"))?;
    Ok(Response::new(302, "").header("Location", format!("{}/job-logs/{job}?sig=signed", hub.url)))
}

/// Where [`log`] redirects to. It needs no token.
pub(in crate::github) fn stored_log(hub: &Hub, job: &str) -> Response {
    let run = hub.check_runs.iter().find(|run| run.id.to_string() == job);
    match run.and_then(|run| run.log.as_deref()) {
        Some(log) => Response::new(200, log).header("Content-Type", "text/plain"),
        None => Response::new(404, "The specified blob does not exist."),
    }
}
