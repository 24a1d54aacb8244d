//! How a command ends when it can't do its job.

use std::process::ExitCode;

use branchme_core::{Envelope, Error, State, text};

use crate::app::App;
use crate::remedy::Remedy;
use crate::{sandbox, ui};

/// The end of a command.
pub(crate) type Outcome = Result<ExitCode, Failure>;

/// An error, and the next step if the command knows a better one than the usual.
pub(crate) struct Failure {
    error: Error,
    remedy: Option<Remedy>,
}

impl Failure {
    pub(crate) fn new(error: Error, remedy: Option<Remedy>) -> Self {
        Self { error, remedy }
    }

    /// `tool` is the one that does what the command was to do.
    pub(crate) fn report(self, app: &App, tool: Option<&str>) -> ExitCode {
        let way_out = sandbox::way_out(&self.error, tool);
        let envelope = Envelope::from(way_out.iter().fold(self.error.clone(), Error::with_hint));
        if app.wants_json {
            ui::answer_json(&envelope);
        } else {
            ui::error(text::block(self.error.message(), text::SUMMARY_LIMIT));
            match self.error.state() {
                State::Unchanged => {}
                State::Partial => ui::warn("part of the change was made"),
                _ => ui::warn("it is not known how much of the change was made"),
            }
            match way_out {
                Some(way_out) => ui::advise(way_out),
                None => self.remedy.unwrap_or_else(|| Remedy::usual(&self.error, app)).show(),
            }
        }
        envelope.exit_code().into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error, None)
    }
}
