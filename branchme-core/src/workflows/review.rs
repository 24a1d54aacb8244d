use std::time::Duration;

use crate::github::{
    Checks, FeedbackReport, ProposePullRequest, PullRequest, PullRequestChecks,
    PullRequestFeedback, PullRequestStatus, WaitForChecks, Which,
};
use crate::{Receipt, Request, Result, Session};

/// Reads a pull request with its checks and feedback. If the branch has none, it opens one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShowPullRequest {
    /// The pull request; `None` for that of the branch which is checked out.
    pub number: Option<u64>,
    /// What a new one is opened with.
    pub proposal: ProposePullRequest,
    /// How long to [wait for its checks](WaitForChecks) first.
    pub wait: Duration,
}

/// Where a pull request stands. A part that could not be read holds its error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PullRequestReport {
    /// The pull request.
    pub pull_request: PullRequest,
    /// Whether this call opened it.
    pub is_new: bool,
    /// Its checks.
    pub checks: Result<Checks>,
    /// What reviewers and failing checks say.
    pub feedback: Result<Option<FeedbackReport>>,
}

impl Request for ShowPullRequest {
    type Outcome = PullRequestReport;

    fn run_in(&self, session: &Session) -> Result<Receipt<PullRequestReport>> {
        let which = self.number.map_or(Which::Current, Which::Number);
        let head = session.repo()?.head()?.commit.map(|commit| commit.to_string());
        // A closed one is history, unless the branch is still at the commit that it ended on.
        let is_current = |found: &PullRequest| {
            self.number.is_some() || found.is_open() || head.as_ref() == Some(&found.head.sha)
        };
        let mut receipt = match session.read(&PullRequestStatus(which))?.filter(is_current) {
            Some(found) => Receipt::unchanged((found, false)),
            None => session.run(&self.proposal)?.map(|opened| (opened.pull_request, opened.is_new)),
        };

        let (number, is_new) = (receipt.outcome.0.number, receipt.outcome.1);
        let ProposePullRequest { title, body, base, is_draft, .. } = &self.proposal;
        if !is_new && (title.is_some() || body.is_some() || base.is_some() || *is_draft) {
            receipt.warnings.push("the pull request exists already, and is left as it is".into());
        }
        let theirs = &receipt.outcome.0.head.sha;
        if let Some(ours) = head.filter(|ours| self.number.is_none() && ours != theirs) {
            receipt.warnings.push(format!(
                "the checks are those of {theirs:.12}, but this branch is at {ours:.12}"
            ));
        }
        if !self.wait.is_zero() {
            receipt.warnings.extend(session.run(&WaitForChecks::new(number, self.wait))?.warnings);
        }
        let feedback = session.read(&PullRequestFeedback(Which::Number(number)));
        let checks = match &feedback {
            Ok(Some(report)) => report.checks.clone(),
            _ => session.read(&PullRequestChecks::new(number)),
        };
        for (part, error) in
            [("checks", checks.as_ref().err()), ("review", feedback.as_ref().err())]
        {
            receipt.warnings.extend(error.map(|it| format!("the {part} could not be read: {it}")));
        }
        Ok(receipt.map(|(pull_request, _)| PullRequestReport {
            pull_request,
            is_new,
            checks,
            feedback,
        }))
    }
}
