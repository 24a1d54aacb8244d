use super::wire::Number;
use crate::Code;
use crate::github::{CheckRun, Checks, ChecksVerdict, CommitStatus, PullRequestChecks};
use crate::tools::prelude::*;

const PAGE: usize = 25;
const POLICY_SCOPE: &str =
    "The checks are those reported so far. Whether a required one is missing shows in mergeState.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    after: Option<String>,
}

impl Tool for Arguments {
    const NAME: &'static str = "pull_request_checks";
    const DESCRIPTION: &'static str = "Read a pull request's checks and whether it can be merged. Doesn't wait: call again later while some are pending.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Fetch, Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let cursor = self.after.as_deref().map(|after| {
            let parts = after.split_once('.').and_then(|(page, head)| {
                Some((page.parse::<std::num::NonZeroU16>().ok()?, head.parse::<ObjectId>().ok()?))
            });
            parts.ok_or_else(|| Error::invalid("after is not a cursor of this tool"))
        });
        let (page, head) = cursor.transpose()?.unzip();
        let page = page.map_or(1, |page| page.get().into());
        let reply = call.read(&call.here()?, &PullRequestChecks::new(self.number.0), |checks| {
            if page == 1 { reply(&checks) } else { reply_at(&checks, page) }
        })?;
        if head.is_some_and(|head| reply.details["head"] != json!(head)) {
            return Err(Error::new(Code::StaleExpectation, "the head has moved since that page")
                .with_hint("Call again without after."));
        }
        Ok(reply)
    }
}

fn run(run: &CheckRun) -> Value {
    entry(
        "runs",
        run.id,
        &run.name,
        &run.status,
        run.conclusion.as_deref(),
        run.html_url.as_deref(),
    )
}

fn status(status: &CommitStatus) -> Value {
    entry("statuses", status.id, &status.context, &status.state, None, status.target_url.as_deref())
}

fn entry(
    source: &str,
    id: u64,
    name: &str,
    state: &str,
    conclusion: Option<&str>,
    url: Option<&str>,
) -> Value {
    let name = text::line(name, text::VALUE_LIMIT);
    json!({ "source": source, "key": format!("{source}:{name}"), "id": id, "name": name, "state": state, "conclusion": conclusion, "url": url })
}

fn source<T>(items: &Result<Vec<T>>, page: usize, describe: fn(&T) -> Value) -> Value {
    let entries: Value =
        items.iter().flatten().skip((page - 1) * PAGE).take(PAGE).map(describe).collect();
    json!({
        "available": items.is_ok(),
        "total": items.as_ref().ok().map(Vec::len),
        "entries": entries,
        "error": items.as_ref().err().map(Error::message),
    })
}

/// The first page of `pull_request_checks`.
pub(crate) fn reply(checks: &Checks) -> Reply {
    reply_at(checks, 1)
}

fn reply_at(checks: &Checks, page: usize) -> Reply {
    let pull = &checks.pull_request;
    let longest =
        checks.runs.as_ref().map_or(0, Vec::len).max(checks.statuses.as_ref().map_or(0, Vec::len));
    let next = (longest > page * PAGE).then(|| format!("{}.{}", page + 1, pull.head.sha));
    let readiness = checks.readiness.as_ref().ok();
    let policy = json!({
        "available": readiness.is_some(),
        "head": readiness.map(|found| &found.head_ref_oid),
        "base": readiness.map(|found| &found.base_ref_oid),
        "mergeable": readiness.map(|found| &found.mergeable),
        "mergeState": readiness.map(|found| &found.merge_state_status),
        "reviewDecision": readiness.map(|found| &found.review_decision),
        "rollup": readiness.map(|found| &found.rollup),
    });
    let details = json!({
        "action": Arguments::NAME,
        "number": pull.number,
        "head": pull.head.sha,
        "base": pull.base.sha,
        "headChanged": checks.has_head_moved,
        "page": page,
        "runs": source(&checks.runs, page, run),
        "statuses": source(&checks.statuses, page, status),
        "policy": policy.merge(checks.readiness.as_ref().err().map(|error| json!({ "reason": error.message() }))),
        "complete": next.is_none() && checks.runs.is_ok() && checks.statuses.is_ok(),
        "verdict": checks.verdict,
        "policyScope": POLICY_SCOPE,
        "next": next,
    });

    let entries = ["runs", "statuses"]
        .into_iter()
        .flat_map(|source| details[source]["entries"].as_array().into_iter().flatten());
    let lines = entries.map(|entry| {
        format!(
            "{} {}",
            entry["name"],
            if entry["conclusion"].is_null() { &entry["state"] } else { &entry["conclusion"] }
        )
    });
    let text = shapes::page(heading(checks), lines, next.as_deref());
    let failures = [
        ("check runs", checks.runs.as_ref().err()),
        ("commit statuses", checks.statuses.as_ref().err()),
        ("merge readiness", checks.readiness.as_ref().err()),
    ];
    Reply::new(text, details).warning(failures.into_iter().filter_map(|(what, error)| {
        Some(format!("{what} could not be read: {} {}", error?, error?.hint()))
    }))
}

fn heading(checks: &Checks) -> String {
    let verdict = match checks.verdict {
        ChecksVerdict::Passed => "all checks passed",
        ChecksVerdict::NoChecks => "no checks are reported, which is not a pass",
        ChecksVerdict::InspectStates => "NOT passed",
        _ => "unknown: it moved meanwhile, or a source could not be read",
    };
    let mut heading = format!(
        "#{} at {}: {verdict}.",
        checks.pull_request.number,
        quoted(&checks.pull_request.head.sha)
    );
    if let Ok(found) = &checks.readiness {
        let (mergeable, state, review) = (
            quoted(&found.mergeable),
            quoted(&found.merge_state_status),
            json!(found.review_decision),
        );
        heading += &format!(" Mergeable {mergeable}, state {state}, review {review}.");
        if found.mergeable == "CONFLICTING" {
            heading += " It conflicts with its base, so pull request workflows don't run; use update_from_base.";
        }
    }
    heading
}
