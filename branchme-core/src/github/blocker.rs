use std::fmt;

use crate::text::{self, quoted};

/// One thing that keeps a pull request from being merged. The names are untrusted text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blocker {
    /// It is closed, and not merged.
    Closed,
    /// It is a draft.
    Draft,
    /// It conflicts with its base.
    Conflict,
    /// Its base requires that it be up to date.
    Behind,
    /// GitHub is still working out whether it conflicts.
    Computing,
    /// This check or workflow has failed.
    CheckFailed(String),
    /// This check or workflow is queued or running.
    CheckPending(String),
    /// This required check has not reported.
    CheckMissing(String),
    /// This workflow waits for someone to approve its run.
    WorkflowHeld(String),
    /// GitHub's review decision is this, and not `APPROVED`.
    Review(String),
    /// This many threads are unresolved, where its base requires that none be.
    Threads(usize),
    /// GitHub has it in this state, for no reason that the token can see.
    Other(String),
}

impl Blocker {
    /// Its stable name.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Closed => "closed",
            Self::Draft => "draft",
            Self::Conflict => "conflict",
            Self::Behind => "behind",
            Self::Computing => "computing",
            Self::CheckFailed(_) => "check-failed",
            Self::CheckPending(_) => "check-pending",
            Self::CheckMissing(_) => "check-missing",
            Self::WorkflowHeld(_) => "workflow-held",
            Self::Review(_) => "review",
            Self::Threads(_) => "unresolved-threads",
            Self::Other(_) => "other",
        }
    }

    /// The call that deals with it on pull request `number`, or else what to ask of the user.
    pub fn next_step(&self, number: u64) -> String {
        match self {
            Self::Closed => "Ask the user whether to reopen it.".to_owned(),
            Self::Draft => {
                format!(r#"Call edit_pull_request {{"number":{number},"draft":false}}."#)
            }
            Self::Conflict => {
                r#"Call sync_branches {"keepConflicts":true}, resolve them, then push_branch."#
                    .to_owned()
            }
            Self::Behind => "Call sync_branches, then push_branch.".to_owned(),
            Self::Computing | Self::CheckPending(_) | Self::CheckMissing(_) => {
                format!(r#"Call pull_request_checks {{"number":{number},"waitSeconds":600}}."#)
            }
            Self::WorkflowHeld(_) => "Ask the user to have the run approved on GitHub.".to_owned(),
            Self::Review(decision) if decision != "CHANGES_REQUESTED" => {
                "Ask the user to get it reviewed.".to_owned()
            }
            Self::CheckFailed(_) | Self::Review(_) | Self::Threads(_) => {
                format!(r#"Call pull_request_feedback {{"number":{number}}}."#)
            }
            Self::Other(_) => "Ask the user to look at it on GitHub.".to_owned(),
        }
    }
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed => f.write_str("it is closed"),
            Self::Draft => f.write_str("it is a draft"),
            Self::Conflict => f.write_str("it conflicts with its base, so its workflows don't run"),
            Self::Behind => {
                f.write_str("it is BEHIND its base, which requires it to be up to date")
            }
            Self::Computing => f.write_str("GitHub is still working out whether it conflicts"),
            Self::CheckFailed(name) => write!(f, "{} has FAILED", quoted(name)),
            Self::CheckPending(name) => write!(f, "{} is PENDING", quoted(name)),
            Self::CheckMissing(name) => {
                write!(f, "the required check {} has not reported", quoted(name))
            }
            Self::WorkflowHeld(name) => {
                write!(f, "{} is held until someone approves its run", quoted(name))
            }
            Self::Review(decision) => write!(f, "its review decision is {}", quoted(decision)),
            Self::Threads(count) => {
                write!(f, "it has {}", text::count(*count, "unresolved thread"))
            }
            Self::Other(state) => write!(f, "GitHub has it as {}", quoted(state)),
        }
    }
}
