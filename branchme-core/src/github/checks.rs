use branchme_github::{CheckRun, CommitStatus, PullRequest, Readiness};
use serde::Serialize;

use super::hub::{Hub, github_query};
use crate::{Query, Repo, Result};

/// Reads all checks of a pull request's head. It neither waits for them nor reruns them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PullRequestChecks {
    /// The pull request.
    pub number: u64,
}

/// The checks of one commit. A source that could not be read holds its error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checks {
    /// The pull request, as it was before the checks were read.
    pub pull_request: PullRequest,
    /// Whether its head moved meanwhile.
    pub has_head_moved: bool,
    /// The newest run of each check, those that have not passed first.
    pub runs: Result<Vec<CheckRun>>,
    /// The commit statuses, those that have not passed first.
    pub statuses: Result<Vec<CommitStatus>>,
    /// GitHub's own judgement of whether the pull request can be merged.
    pub readiness: Result<Readiness>,
    /// The overall result.
    pub verdict: ChecksVerdict,
}

/// The overall result of a commit's checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChecksVerdict {
    /// The head or base moved, or a source could not be read.
    Unknown,
    /// No check is reported. This is not a pass: checks start late, and a required one may never
    /// start.
    NoChecks,
    /// Every check has passed, GitHub agrees, and no merge conflict keeps other checks from
    /// running.
    Passed,
    /// Some checks are pending or have failed.
    InspectStates,
}

impl PullRequestChecks {
    /// The checks of pull request `number`.
    pub fn new(number: u64) -> Self {
        Self { number }
    }
}

impl Query for PullRequestChecks {
    github_query!("pull_request_checks");
    type Answer = Checks;

    fn read(&self, repo: &Repo) -> Result<Checks> {
        let hub = Hub::connect(repo)?;
        let (client, repository) = (&hub.client, hub.repository());
        let pull_request = hub.pull_request(self.number)?;
        let head = &pull_request.head.sha;
        let runs = hub.read(client.check_runs(repository, head));
        let mut statuses = hub.read(client.commit_statuses(repository, head));
        let readiness = hub.read(client.readiness(repository, self.number));
        let now = hub.pull_request(self.number)?;

        let judgement = readiness.as_ref().ok().filter(|readiness| readiness.head_ref_oid == *head);
        let is_green =
            judgement.is_some_and(|readiness| readiness.rollup.as_deref() == Some("SUCCESS"));
        let has_conflict = judgement.is_some_and(|readiness| readiness.mergeable == "CONFLICTING");
        let runs = runs.map(|runs| newest(&runs, is_green));
        statuses
            .iter_mut()
            .for_each(|statuses| statuses.sort_by_key(|status| status.state == "success"));

        let has_head_moved = now.head.sha != *head;
        let verdict = match (&runs, &statuses) {
            _ if has_head_moved || now.base != pull_request.base => ChecksVerdict::Unknown,
            (Ok(runs), Ok(statuses)) if runs.is_empty() && statuses.is_empty() => {
                ChecksVerdict::NoChecks
            }
            (Ok(runs), Ok(statuses)) => {
                let have_passed = runs.iter().all(CheckRun::has_passed)
                    && statuses.iter().all(|status| status.state == "success");
                if have_passed && is_green && !has_conflict {
                    ChecksVerdict::Passed
                } else {
                    ChecksVerdict::InspectStates
                }
            }
            _ => ChecksVerdict::Unknown,
        };
        Ok(Checks { pull_request, has_head_moved, runs, statuses, readiness, verdict })
    }
}

/// Keeps the newest run of each check. REST doesn't say which workflow a suite belongs to. But if
/// GitHub's combined state is green, a failed run must have been superseded by a later run of the
/// same name.
fn newest(runs: &[CheckRun], is_green: bool) -> Vec<CheckRun> {
    let is_superseded = |run: &CheckRun| {
        runs.iter().any(|later| later.supersedes(run, is_green && !run.has_passed()))
    };
    let mut newest: Vec<_> = runs.iter().filter(|run| !is_superseded(run)).cloned().collect();
    newest.sort_by_key(|run| (run.has_passed(), run.status != "completed", run.id));
    newest
}
