use std::time::Duration;

use super::wire::{self, Number};
use crate::Code;
use crate::github::{
    CheckRun, Checks, ChecksState, ChecksVerdict, CommitStatus, PullRequestChecks, WaitForChecks,
};
use crate::tools::prelude::*;

const PAGE: usize = 25;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    /// Until the first failure, or all is settled
    #[serde(default)]
    wait_seconds: u32,
    after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    number: u64,
    head: String,
    base: String,
    head_changed: bool,
    page: usize,
    runs: Source,
    statuses: Source,
    policy: MergePolicy,
    complete: bool,
    verdict: ChecksVerdict,
    /// The verdict, with a failure told from a wait.
    state: ChecksState,
    /// What keeps it from being merged.
    blockers: Vec<wire::Obstacle>,
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    available: bool,
    total: Option<usize>,
    entries: Vec<Entry>,
    error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    source: &'static str,
    key: String,
    id: u64,
    name: String,
    state: String,
    conclusion: Option<String>,
    url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MergePolicy {
    available: bool,
    head: Option<String>,
    base: Option<String>,
    mergeable: Option<String>,
    merge_state: Option<String>,
    review_decision: Option<String>,
    rollup: Option<String>,
    /// Why it is not available.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub(super) struct PullRequestChecksTool;

impl Tool for PullRequestChecksTool {
    const NAME: &'static str = "pull_request_checks";
    const DESCRIPTION: &'static str =
        "Read a pull request's checks and what blocks its merge. Use waitSeconds, never sleep.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = PullRequestChecks::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let cursor = arguments.after.as_deref().map(|after| {
            let parts = after.split_once('.').and_then(|(page, head)| {
                Some((page.parse::<std::num::NonZeroU16>().ok()?, head.parse::<ObjectId>().ok()?))
            });
            parts.ok_or_else(|| Error::invalid("after is not a cursor of this tool"))
        });
        let (page, head) = cursor.transpose()?.unzip();
        let page = page.map_or(1, |page| page.get().into());
        let wait = Duration::from_secs(arguments.wait_seconds.into());
        let waited = call.session().run(&WaitForChecks::new(arguments.number.0, wait))?;
        let checks = waited.outcome;
        if head.is_some_and(|head| checks.pull_request.head.sha != head.to_string()) {
            return Err(Error::new(Code::StaleExpectation, "the head has moved since that page")
                .with_hint("Call again without after."));
        }
        Ok(reply(&checks, page).warning(waited.warnings).into())
    }
}

fn run(run: &CheckRun) -> Entry {
    entry(
        "runs",
        run.id,
        &run.name,
        &run.status,
        run.conclusion.as_deref(),
        run.html_url.as_deref(),
    )
}

fn status(status: &CommitStatus) -> Entry {
    entry("statuses", status.id, &status.context, &status.state, None, status.target_url.as_deref())
}

fn entry(
    source: &'static str,
    id: u64,
    name: &str,
    state: &str,
    conclusion: Option<&str>,
    url: Option<&str>,
) -> Entry {
    let name = text::line(name, text::VALUE_LIMIT);
    Entry {
        source,
        key: format!("{source}:{name}"),
        id,
        name,
        state: state.to_owned(),
        conclusion: conclusion.map(str::to_owned),
        url: url.map(str::to_owned),
    }
}

fn source<T>(items: &Result<Vec<T>>, page: usize, entry: fn(&T) -> Entry) -> Source {
    Source {
        available: items.is_ok(),
        total: items.as_ref().ok().map(Vec::len),
        entries: items.iter().flatten().skip((page - 1) * PAGE).take(PAGE).map(entry).collect(),
        error: items.as_ref().err().map(|error| error.message().to_owned()),
    }
}

/// The tool's first page, for a door that has made the typed request.
pub(crate) fn checks_reply(checks: &Checks) -> Reply {
    reply(checks, 1).into_json()
}

fn reply(checks: &Checks, page: usize) -> Reply<Details> {
    let pull = &checks.pull_request;
    let longest =
        checks.runs.as_ref().map_or(0, Vec::len).max(checks.statuses.as_ref().map_or(0, Vec::len));
    let next = (longest > page * PAGE).then(|| format!("{}.{}", page + 1, pull.head.sha));
    let readiness = checks.readiness.as_ref().ok();
    let policy = MergePolicy {
        available: readiness.is_some(),
        head: readiness.map(|found| found.head_ref_oid.clone()),
        base: readiness.map(|found| found.base_ref_oid.clone()),
        mergeable: readiness.map(|found| found.mergeable.clone()),
        merge_state: readiness.map(|found| found.merge_state_status.clone()),
        review_decision: readiness.and_then(|found| found.review_decision.clone()),
        rollup: readiness.and_then(|found| found.rollup.clone()),
        reason: checks.readiness.as_ref().err().map(|error| error.message().to_owned()),
    };
    let details = Details {
        action: PullRequestChecksTool::NAME,
        number: pull.number,
        head: pull.head.sha.clone(),
        base: pull.base.sha.clone(),
        head_changed: checks.has_head_moved,
        page,
        runs: source(&checks.runs, page, run),
        statuses: source(&checks.statuses, page, status),
        policy,
        complete: next.is_none() && checks.runs.is_ok() && checks.statuses.is_ok(),
        verdict: checks.verdict,
        state: checks.assessment.state,
        blockers: wire::obstacles(&checks.assessment.blockers, pull.number),
        next: next.clone(),
    };

    let entries = details.runs.entries.iter().chain(&details.statuses.entries);
    let lines = entries.map(|entry| {
        let result = entry.conclusion.as_ref().unwrap_or(&entry.state);
        format!("{} {}", json!(entry.name), json!(result))
    });
    let text = shapes::page(heading(checks), lines, next.as_deref());
    Reply::new(text, details).warning(gaps(checks))
}

pub(super) fn gaps(checks: &Checks) -> impl Iterator<Item = String> {
    checks.gaps().map(|(what, error)| {
        format!("{what} could not be read: {error} {}", crate::hints::of(error))
    })
}

fn heading(checks: &Checks) -> String {
    let Checks { pull_request: pull, assessment, readiness, .. } = checks;
    let verdict = match assessment.state {
        ChecksState::Passed => "all checks passed",
        ChecksState::Failed => "NOT passed: a check has failed",
        ChecksState::Pending => "NOT passed yet",
        ChecksState::NoChecks => "no checks are reported, which is not a pass",
        _ => "unknown, which is not a pass: it moved meanwhile, or not all could be read",
    };
    let merge = match readiness {
        Ok(found) if found.is_in_merge_queue => " It is in the merge queue.".to_owned(),
        Ok(_) if pull.is_open() && assessment.blockers.is_empty() => {
            " Nothing blocks its merge.".to_owned()
        }
        _ => wire::blocked_by(&assessment.blockers, pull.number),
    };
    format!("#{} at {}: {verdict}.{merge}", pull.number, quoted(&pull.head.sha))
}
