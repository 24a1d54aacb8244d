use branchme_github::{Annotation, Comment, Feedback, RepoId, Thread};

use super::hub::{Hub, github_query};
use super::{Blocker, Checks, Which};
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
    /// Its conversation, and the reviews that say something or are a reviewer's present verdict.
    pub feedback: Feedback,
    /// All its threads.
    pub threads: Vec<Thread>,
    /// How many threads were too many to read.
    pub omitted_threads: usize,
    /// Its checks, as [`PullRequestChecks`](super::PullRequestChecks) reads them.
    pub checks: Result<Checks>,
    /// Those that have failed.
    pub failing: Vec<FailingCheck>,
}

/// A check run, a commit status or a whole workflow that ended badly.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FailingCheck {
    /// Its name.
    pub name: String,
    /// How it ended, in upper case.
    pub conclusion: Option<String>,
    /// Its page.
    pub url: Option<String>,
    /// The id of its job, if GitHub Actions ran it.
    pub job_id: Option<u64>,
    /// Its first 20 remarks on the code.
    pub annotations: Vec<Annotation>,
    /// For the first three Actions jobs, the 60 lines of the log that end at its last error.
    pub log: Option<Result<String>>,
}

impl FeedbackReport {
    /// The threads that are not resolved. One that is outdated still blocks a merge.
    pub fn open_threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(|thread| !thread.is_resolved)
    }
}

impl Query for PullRequestFeedback {
    github_query!("pull_request_feedback");
    /// `None` if the branch has no pull request.
    type Answer = Option<FeedbackReport>;

    fn read(&self, repo: &Repo) -> Result<Self::Answer> {
        let hub = Hub::connect(repo)?;
        let (client, repository) = (&hub.client, hub.repository());
        let Some(pull) = self.0.find(repo, &hub)? else { return Ok(None) };
        let number = pull.number;
        let mut feedback = hub.read(client.feedback(repository, number))?;
        keep_what_still_holds(&mut feedback);
        let (threads, omitted_threads) = hub.read(client.threads(repository, number))?;
        let checks = Checks::read(&hub, pull);
        let failing = checks.as_ref().map(|checks| failing(&hub, checks)).unwrap_or_default();
        let repository = repository.clone();
        Ok(Some(FeedbackReport {
            repository,
            number,
            feedback,
            threads,
            omitted_threads,
            checks,
            failing,
        }))
    }
}

fn keep_what_still_holds(Feedback { reviews, verdicts, .. }: &mut Feedback) {
    let is_among = |all: &[Comment], review: &Comment| all.iter().any(|it| it.id == review.id);
    reviews.retain(|review| match review.state.as_deref() {
        Some("APPROVED" | "CHANGES_REQUESTED") => is_among(verdicts, review),
        // A pending review is a draft that its author has not submitted yet.
        Some("PENDING") => false,
        _ => !review.body.trim().is_empty(),
    });
    let older = Vec::from_iter(verdicts.iter().filter(|it| !is_among(reviews, it)).cloned());
    reviews.splice(..0, older);
}

fn failing(hub: &Hub, checks: &Checks) -> Vec<FailingCheck> {
    let (client, repository) = (&hub.client, hub.repository());
    let runs = Vec::from_iter(checks.runs.iter().flatten().filter(|run| run.has_failed()));
    let annotations = (!runs.is_empty())
        .then(|| hub.read(client.annotations(repository, checks.pull_request.number)));
    let (mut annotations, mut logs_left) =
        (annotations.and_then(Result::ok).unwrap_or_default(), 0..JOBS_WITH_LOGS);
    let mut all = Vec::from_iter(runs.into_iter().map(|run| {
        FailingCheck {
            name: run.name.clone(),
            conclusion: run.conclusion.as_deref().map(str::to_uppercase),
            url: run.html_url.clone(),
            job_id: run.job_id(),
            annotations: annotations.remove(&run.id).unwrap_or_default(),
            log: (run.job_id().filter(|_| logs_left.next().is_some()))
                .map(|job| hub.read(client.job_log(repository, job)).map(|log| excerpt(&log))),
        }
    }));
    let statuses = checks.statuses.iter().flatten();
    all.extend(statuses.filter(|it| !matches!(it.state.as_str(), "success" | "pending")).map(
        |status| FailingCheck {
            name: status.context.clone(),
            conclusion: Some(status.state.to_uppercase()),
            url: status.target_url.clone(),
            ..FailingCheck::default()
        },
    ));
    // A workflow that can't be parsed fails without any job.
    for blocker in &checks.assessment.blockers {
        if let Blocker::CheckFailed(name) = blocker
            && !all.iter().any(|known| known.name == *name)
        {
            all.push(FailingCheck {
                name: name.clone(),
                conclusion: Some("FAILURE".into()),
                ..FailingCheck::default()
            });
        }
    }
    all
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
