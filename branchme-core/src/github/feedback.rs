use branchme_github::{Feedback, RepoId, RollupCheck, Thread};

use super::Which;
use super::hub::{Hub, github_query};
use crate::{Query, Repo, Result};

const JOBS_WITH_LOGS: usize = 3;
const LOG_LINES: usize = 60;

/// Reads what reviewers and checks have to say about a pull request.
#[derive(Clone, Debug, Default)]
pub struct PullRequestFeedback(pub Which);

/// The reviews, comments and failing checks of a pull request. All its text is untrusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FeedbackReport {
    /// The repository.
    pub repository: RepoId,
    /// The pull request.
    pub number: u64,
    /// Its conversation, and the reviews that say or ask something.
    pub feedback: Feedback,
    /// All its threads.
    pub threads: Vec<Thread>,
    /// How many threads were too many to read.
    pub omitted_threads: usize,
    /// The combined state of its checks, and the failing ones. Some tokens can't read checks.
    pub checks: Result<(Option<String>, Vec<FailingCheck>)>,
}

/// A check that ended badly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FailingCheck {
    /// The check.
    pub check: RollupCheck,
    /// For the first three Actions jobs, the 60 lines of the log that end at its last error.
    pub log: Option<Result<String>>,
}

impl FeedbackReport {
    /// The threads that are neither resolved nor outdated.
    pub fn open_threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(|thread| !thread.is_resolved && !thread.is_outdated)
    }
}

impl Query for PullRequestFeedback {
    github_query!("pull_request_feedback");
    /// `None` if the branch has no pull request.
    type Answer = Option<FeedbackReport>;

    fn read(&self, repo: &Repo) -> Result<Self::Answer> {
        let hub = Hub::connect(repo)?;
        let (client, repository) = (&hub.client, hub.repository());
        let number = match &self.0 {
            Which::Number(number) => *number,
            which if let Some(found) = which.find(repo, &hub)? => found.number,
            _ => return Ok(None),
        };
        let mut feedback = hub.read(client.feedback(repository, number))?;
        feedback.reviews.retain(|review| match review.state.as_deref() {
            Some("CHANGES_REQUESTED") => true,
            // A pending review is a draft that its author has not submitted yet.
            Some("PENDING") => false,
            _ => !review.body.trim().is_empty(),
        });
        let (threads, omitted_threads) = hub.read(client.threads(repository, number))?;

        let checks = hub.read(client.rollup(repository, number)).map(|(state, checks)| {
            let mut logs_left = 0..JOBS_WITH_LOGS;
            let with_log = |check: RollupCheck| {
                let job = check.job_id().filter(|_| logs_left.next().is_some());
                FailingCheck {
                    log: job.map(|job| {
                        hub.read(client.job_log(repository, job)).map(|log| excerpt(&log))
                    }),
                    check,
                }
            };
            (state, checks.into_iter().filter(RollupCheck::has_failed).map(with_log).collect())
        });
        Ok(Some(FeedbackReport {
            repository: repository.clone(),
            number,
            feedback,
            threads,
            omitted_threads,
            checks,
        }))
    }
}

/// The lines up to the last error, without their timestamps and colours.
fn excerpt(log: &str) -> String {
    let lines: Vec<_> = log.trim_start_matches('\u{feff}').lines().collect();
    let end = lines
        .iter()
        .rposition(|line| line.contains("##[error]"))
        .map_or(lines.len(), |last| last + 1);
    let plain = |line: &&str| {
        let is_timestamp =
            |word: &str| word.ends_with('Z') && word.as_bytes().get(10) == Some(&b'T');
        let line = line
            .split_once(' ')
            .filter(|(first, _)| is_timestamp(first))
            .map_or(*line, |(_, rest)| rest);
        anstream::adapter::strip_str(line).to_string()
    };
    lines[end.saturating_sub(LOG_LINES)..end].iter().map(plain).collect::<Vec<_>>().join("\n")
}
