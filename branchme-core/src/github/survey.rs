//! The pull requests of many branches with their checks, in two requests.

use branchme_github::{LatestPullRequest, Readiness, Reported, Wanted};

use super::readiness::{self, Evidence};
use super::{ChecksState, Hub};
use crate::Result;

pub(crate) fn pull_requests(
    hub: &Hub,
    wanted: &[Wanted],
) -> Result<Vec<Option<(LatestPullRequest, ChecksState)>>> {
    let (client, repository) = (&hub.client, hub.repository());
    let found = hub.read_briefly(client.latest_pull_requests(repository, wanted))?;
    let needs_a_look = |pull: &LatestPullRequest| pull.state == "OPEN" && pull.rollup().is_some();
    let numbers =
        Vec::from_iter(found.iter().flatten().filter(|it| needs_a_look(it)).map(|it| it.number));
    let mut details =
        hub.read_briefly(client.readiness_with_checks(repository, &numbers)).into_iter().flatten();
    let mut with_state = |pull: LatestPullRequest| {
        let state = match pull.rollup() {
            None if pull.are_checks_hidden => ChecksState::Unknown,
            None => ChecksState::NoChecks,
            _ if needs_a_look(&pull) => {
                details.next().map_or(ChecksState::Unknown, |it| assess(hub, &pull, it))
            }
            // Nothing more will run on one that is closed.
            Some("SUCCESS") => ChecksState::Passed,
            Some("FAILURE" | "ERROR") => ChecksState::Failed,
            Some(_) => ChecksState::Pending,
        };
        (pull, state)
    };
    Ok(found.into_iter().map(|pull| pull.map(&mut with_state)).collect())
}

fn assess(
    hub: &Hub,
    pull: &LatestPullRequest,
    (mut readiness, reported): (Readiness, Option<Reported>),
) -> ChecksState {
    let (client, repository, head) = (&hub.client, hub.repository(), &pull.head_ref_oid);
    if readiness.head_ref_oid != *head {
        return ChecksState::Unknown;
    }
    readiness.rollup = pull.rollup().map(str::to_owned);
    let (runs, statuses) = match reported {
        Some((runs, statuses)) => (Some(runs), Some(statuses)),
        None => (
            hub.read_briefly(client.check_runs(repository, head)).ok(),
            hub.read_briefly(client.commit_statuses(repository, head)).ok(),
        ),
    };
    let runs = runs.map(|runs| readiness::newest(&runs, Some(&readiness)));
    Evidence { runs: runs.as_deref(), statuses: statuses.as_deref(), readiness: Some(&readiness) }
        .assess()
        .state
}
