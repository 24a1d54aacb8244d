use std::fmt;

use crate::Preview;

/// What the program that embeds us can do for a call. Every method is optional.
///
/// The methods run on the call's own thread, and may block.
pub trait Host: Send + Sync {
    /// Asks the user whether a change may go ahead. No lock is held meanwhile.
    fn confirm(&self, _change: &Preview) -> Answer {
        Answer::CannotAsk
    }

    /// Has a model answer `prompt`, which asks for a commit subject; `None` if there is no
    /// model. No lock is held meanwhile.
    fn draft(&self, _prompt: &str) -> Option<String> {
        None
    }

    /// Hears that `tool` begins `step`.
    fn progress(&self, _tool: &str, _step: Step) {}

    /// Shows the user lines from a long call: what a setup script prints, or what the merge queue
    /// is checking. They are redacted, and have no final line ending.
    fn show(&self, _lines: &str) {}
}

/// A host with nobody to ask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unattended;

impl Host for Unattended {}

/// The user's reply to [`Host::confirm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Go ahead.
    Yes,
    /// Don't.
    No,
    /// There is no user.
    CannotAsk,
    /// The host tried to ask, but has no answer that it knows to be the user's. The change is
    /// refused. The text says what happened, such as "the question was dismissed".
    Unanswered(&'static str),
}

/// The steps of a change, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Running a user's script, before or after the other steps.
    Script,
    /// Merging in the merge queue's worktree, and running the check there.
    Trial,
    /// Waiting for a pull request's checks. It is reported before each pause.
    Wait,
    /// Waiting for other operations.
    Lock,
    /// Checking the request against the repository.
    Plan,
    /// Writing the intent to the journal and saving what would be destroyed.
    Record,
    /// Running a program that changes something. It is reported once for each.
    Apply,
    /// Reading the result back.
    Verify,
    /// Closing the journal entry.
    Finish,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Script => "running the setup",
            Self::Trial => "trying the merge",
            Self::Wait => "waiting for the checks",
            Self::Lock => "waiting for its turn",
            Self::Plan => "checking",
            Self::Record => "saving",
            Self::Apply => "applying",
            Self::Verify => "verifying",
            Self::Finish => "finishing",
        })
    }
}
