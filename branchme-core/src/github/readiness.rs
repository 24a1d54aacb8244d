//! The one judgement of a pull request, which every tool and command reports.

use std::fmt;

use branchme_github::{CheckRun, CommitStatus, Readiness, RequiredCheck, Suite};

use super::Blocker;

/// `dynamic` is the event of workflows that GitHub sets up itself, such as CodeQL's.
const COUNTED_EVENTS: [&str; 7] = [
    "push",
    "pull_request",
    "pull_request_review",
    "pull_request_target",
    "deployment",
    "deployment_status",
    "dynamic",
];

/// Where the checks of a pull request stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChecksState {
    /// All that should have run has run and passed.
    Passed,
    /// One has failed.
    Failed,
    /// One has yet to start or to end.
    Pending,
    /// None is reported. This is not a pass, since checks start late.
    NoChecks,
    /// None that can be read has failed, but not all can be read.
    Unknown,
}

/// A pull request's checks, and what keeps it from being merged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assessment {
    /// Its checks.
    pub state: ChecksState,
    /// It is empty if nothing that can be read stands in the way.
    pub blockers: Vec<Blocker>,
}

/// What could be read of a pull request.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    /// Only the [newest] of each.
    pub runs: Option<&'a [CheckRun]>,
    pub statuses: Option<&'a [CommitStatus]>,
    pub readiness: Option<&'a Readiness>,
}

impl ChecksState {
    /// Its name in a result.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Pending => "pending",
            Self::NoChecks => "no-checks",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for ChecksState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Assessment {
    /// Whether the checks may yet change with nobody doing anything.
    pub fn is_unsettled(&self) -> bool {
        let has = |wanted: fn(&Blocker) -> bool| self.blockers.iter().any(wanted);
        let may_start =
            !has(|it| matches!(it, Blocker::Conflict | Blocker::WorkflowHeld(_) | Blocker::Closed));
        self.state != ChecksState::Failed
            && (has(|it| matches!(it, Blocker::CheckPending(_) | Blocker::Computing))
                || may_start && has(|it| matches!(it, Blocker::CheckMissing(_))))
    }
}

impl Evidence<'_> {
    pub(crate) fn assess(self) -> Assessment {
        let mut blockers = self.reported();
        let is_whole = self.runs.is_some() && self.statuses.is_some();
        let mut is_certain = is_whole;
        if let Some(readiness) = self.readiness {
            blockers.extend(self.unreported(readiness));
            // GitHub may know of a check that is not listed yet.
            let unlisted = || "GitHub's summary of the checks".to_owned();
            blockers.extend(match readiness.rollup.as_deref() {
                _ if !blockers.is_empty() => None,
                None | Some("SUCCESS") => None,
                Some("FAILURE" | "ERROR") => Some(Blocker::CheckFailed(unlisted())),
                Some(_) => Some(Blocker::CheckPending(unlisted())),
            });
            blockers.splice(..0, obstacles(readiness));
            let unexplained = blockers.is_empty().then(|| unexplained(readiness)).flatten();
            // A rule that names no check may be what blocks it.
            let may_await_more =
                readiness.rules.are_incomplete && readiness.merge_state_status == "BLOCKED";
            is_certain &= readiness.suites.is_some() && !may_await_more;
            blockers.extend(unexplained);
        }
        blockers.dedup();

        let has = |wanted: fn(&Blocker) -> bool| blockers.iter().any(wanted);
        let is_silent =
            self.runs.is_some_and(<[_]>::is_empty) && self.statuses.is_some_and(<[_]>::is_empty);
        let state = if has(|it| matches!(it, Blocker::CheckFailed(_))) {
            ChecksState::Failed
        } else if !is_whole {
            ChecksState::Unknown
        } else if is_silent {
            ChecksState::NoChecks
        } else if has(holds_checks_up) {
            ChecksState::Pending
        } else if is_certain && self.readiness.is_some_and(|it| it.rollup.is_some()) {
            ChecksState::Passed
        } else {
            ChecksState::Unknown
        };
        Assessment { state, blockers }
    }

    /// The checks that have reported and not passed.
    fn reported(self) -> Vec<Blocker> {
        let runs = self.runs.into_iter().flatten().filter(|run| !run.has_passed());
        let runs = runs.map(|run| match run.status.as_str() {
            "completed" => Blocker::CheckFailed(run.name.clone()),
            "waiting" => Blocker::WorkflowHeld(run.name.clone()),
            _ => Blocker::CheckPending(run.name.clone()),
        });
        let statuses =
            self.statuses.into_iter().flatten().filter_map(|status| match status.state.as_str() {
                "success" => None,
                "pending" => Some(Blocker::CheckPending(status.context.clone())),
                _ => Some(Blocker::CheckFailed(status.context.clone())),
            });
        runs.chain(statuses).collect()
    }

    /// The workflows that no job speaks for, and the required checks that have not reported.
    fn unreported(self, readiness: &Readiness) -> Vec<Blocker> {
        let suites = readiness.suites.as_deref().unwrap_or_default();
        let runs_of = |suite: &Suite| {
            let id = Some(suite.id);
            self.runs.into_iter().flatten().filter(move |run| run.suite() == id)
        };
        let current = suites.iter().filter(|it| counts(it) && !is_replaced(it, suites));
        let silent = current.filter(|it| runs_of(it).all(CheckRun::has_passed));
        let workflows = silent.filter_map(|suite| {
            let name = suite.workflow.as_ref().map_or("a workflow", |(name, _)| name).to_owned();
            match (suite.status.as_str(), suite.conclusion.as_deref()) {
                ("WAITING", _) | (_, Some("ACTION_REQUIRED")) => Some(Blocker::WorkflowHeld(name)),
                ("COMPLETED", Some("SUCCESS" | "NEUTRAL" | "SKIPPED")) => None,
                // Without its name it can't be told from a run that a later one has replaced.
                ("COMPLETED", Some("CANCELLED" | "FAILURE" | "TIMED_OUT"))
                    if suite.workflow.is_none() =>
                {
                    None
                }
                ("COMPLETED", _) => Some(Blocker::CheckFailed(name)),
                _ => Some(Blocker::CheckPending(name)),
            }
        });
        let is_missing = |RequiredCheck { name, app, .. }: &&RequiredCheck| {
            let is_it =
                |run: &CheckRun| run.name == *name && app.is_none_or(|app| run.app() == Some(app));
            self.runs.is_some_and(|runs| !runs.iter().any(is_it))
                && self
                    .statuses
                    .is_some_and(|all| !all.iter().any(|status| status.context == *name))
        };
        let missing = readiness.rules.checks.iter().filter(is_missing);
        workflows.chain(missing.map(|check| Blocker::CheckMissing(check.name.clone()))).collect()
    }
}

/// A pull request that conflicts runs none of its workflows, so green checks say little of it.
fn holds_checks_up(blocker: &Blocker) -> bool {
    use Blocker::{CheckMissing, CheckPending, Computing, Conflict, WorkflowHeld};
    matches!(blocker, CheckPending(_) | CheckMissing(_) | WorkflowHeld(_) | Conflict | Computing)
}

/// What stands in the way besides checks.
fn obstacles(readiness: &Readiness) -> Vec<Blocker> {
    let Readiness {
        mergeable, merge_state_status: state, rules, unresolved_threads: threads, ..
    } = readiness;
    if readiness.state != "OPEN" {
        return Vec::from_iter((readiness.state != "MERGED").then_some(Blocker::Closed));
    }
    let threads_count = rules.resolved_threads || rules.are_incomplete && state == "BLOCKED";
    [
        readiness.is_draft.then_some(Blocker::Draft),
        (mergeable == "CONFLICTING").then_some(Blocker::Conflict),
        (mergeable == "UNKNOWN" || state == "UNKNOWN").then_some(Blocker::Computing),
        // A merge queue brings it up to date itself.
        (state == "BEHIND" && !readiness.is_merge_queue_enabled).then_some(Blocker::Behind),
        readiness.review_decision.clone().filter(|it| it != "APPROVED").map(Blocker::Review),
        (*threads > 0 && threads_count).then_some(Blocker::Threads(*threads)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// `HAS_HOOKS` is Enterprise Server's word for clean.
fn unexplained(readiness: &Readiness) -> Option<Blocker> {
    let state = readiness.merge_state_status.as_str();
    let is_fine = matches!(state, "CLEAN" | "HAS_HOOKS")
        || readiness.is_merge_queue_enabled && state == "BEHIND";
    (readiness.state == "OPEN" && !is_fine).then(|| Blocker::Other(state.to_owned()))
}

/// Whether GitHub counts the run for a pull request. One that was started by hand does not.
fn counts(suite: &Suite) -> bool {
    suite.workflow.as_ref().is_none_or(|(_, event)| COUNTED_EVENTS.contains(&event.as_str()))
}

fn is_replaced(suite: &Suite, all: &[Suite]) -> bool {
    suite.workflow.is_some()
        && all.iter().any(|it| it.id > suite.id && it.workflow == suite.workflow)
}

/// The newest run of each check, those that have not passed first. As for `gh`, a check is a name
/// in one workflow on one event.
pub(crate) fn newest(runs: &[CheckRun], readiness: Option<&Readiness>) -> Vec<CheckRun> {
    let suites = readiness.and_then(|it| it.suites.as_deref()).unwrap_or_default();
    let is_green = readiness.is_some_and(|it| it.rollup.as_deref() == Some("SUCCESS"));
    let suite = |run: &CheckRun| suites.iter().find(|it| Some(it.id) == run.suite());
    let workflow = |run: &CheckRun| suite(run)?.workflow.as_ref();
    // A run that cancels an earlier one has its later jobs only once the first have ended.
    let gave_way =
        |it: &Suite| it.conclusion.as_deref() == Some("CANCELLED") && is_replaced(it, suites);
    let runs = Vec::from_iter(
        runs.iter().filter(|run| suite(run).is_none_or(|it| counts(it) && !gave_way(it))),
    );
    let supersedes = |later: &CheckRun, run: &CheckRun| {
        (later.id > run.id && later.name == run.name && later.app() == run.app())
            && match workflow(later).zip(workflow(run)) {
                Some((one, other)) => one == other,
                // If GitHub's own summary is green, it has counted a failed run as superseded.
                None => later.suite() == run.suite() || is_green && !run.has_passed(),
            }
    };
    let current =
        runs.iter().copied().filter(|run| !runs.iter().any(|later| supersedes(later, run)));
    let mut current = Vec::from_iter(current.cloned());
    current.sort_by_key(|run| (run.has_passed(), run.status != "completed", run.id));
    current
}
