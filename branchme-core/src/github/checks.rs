use branchme_github::{CheckRun, CommitStatus, PullRequest, Readiness};
use serde::Serialize;

use super::hub::{Hub, github_query};
use super::readiness::{self, Assessment, ChecksState, Evidence};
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
    /// Where the checks stand, and what keeps it from being merged.
    pub assessment: Assessment,
    /// The same in fewer words.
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
    /// All that should have run has run and passed.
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
        Checks::read(&hub, hub.pull_request(self.number)?)
    }
}

impl Checks {
    pub(super) fn read(hub: &Hub, pull_request: PullRequest) -> Result<Self> {
        let (client, repository) = (&hub.client, hub.repository());
        let (number, head) = (pull_request.number, &pull_request.head.sha);
        let is_worked_out = |it: &Readiness| {
            it.state != "OPEN" || it.mergeable != "UNKNOWN" && it.merge_state_status != "UNKNOWN"
        };
        let readiness =
            hub.settled(|| hub.read(client.readiness(repository, number)), is_worked_out);
        let known = readiness.as_ref().ok();
        let runs = hub.read(client.check_runs(repository, head));
        let runs = runs.map(|runs| readiness::newest(&runs, known));
        let mut statuses = hub.read(client.commit_statuses(repository, head));
        statuses.iter_mut().for_each(|all| all.sort_by_key(|status| status.state == "success"));
        let now = hub.pull_request(number)?;

        let has_head_moved =
            now.head.sha != *head || known.is_some_and(|it| it.head_ref_oid != *head);
        let evidence = Evidence {
            runs: runs.as_deref().ok(),
            statuses: statuses.as_deref().ok(),
            readiness: known,
        };
        let mut assessment = evidence.assess();
        if has_head_moved || now.base != pull_request.base {
            assessment = Assessment {
                state: ChecksState::Unknown,
                blockers: vec![super::Blocker::Computing],
            };
        }
        let verdict = match assessment.state {
            ChecksState::Passed => ChecksVerdict::Passed,
            ChecksState::NoChecks => ChecksVerdict::NoChecks,
            ChecksState::Unknown => ChecksVerdict::Unknown,
            ChecksState::Failed | ChecksState::Pending => ChecksVerdict::InspectStates,
        };
        Ok(Self { pull_request, has_head_moved, runs, statuses, readiness, assessment, verdict })
    }

    /// Each source that could not be read, with its error.
    pub fn gaps(&self) -> impl Iterator<Item = (&'static str, &crate::Error)> {
        [
            ("check runs", self.runs.as_ref().err()),
            ("commit statuses", self.statuses.as_ref().err()),
            ("merge readiness", self.readiness.as_ref().err()),
        ]
        .into_iter()
        .filter_map(|(what, error)| Some((what, error?)))
    }
}
