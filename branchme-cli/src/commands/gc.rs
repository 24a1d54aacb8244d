use indicatif::HumanBytes;

use super::prelude::*;

/// Expire old journal entries, checkpoints and their saved files now, and say how much is held
#[derive(Args)]
#[command(after_help = "Changes do this in passing. The limits are branchme.journalDays and \
branchme.journalSize in Git configuration.

Examples:
  git config branchme.journalDays 3 && branchme gc
  branchme gc --all")]
pub(crate) struct Arguments {
    /// Free all that is held, after asking. No past change can then be undone
    #[arg(long)]
    all: bool,
    /// Don't ask first
    #[arg(short, long, requires = "all")]
    yes: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let request = if self.all { ops::Expire::all(self.yes) } else { ops::Expire::default() };
        let receipt = app.change(|session| session.run(&request)).map_err(|error| {
            let remedy = Remedy::new("to go ahead unasked", CommandLine::again(&["--yes"]));
            let remedy = (error.code() == Code::NotConfirmed).then_some(remedy);
            Failure::new(error, remedy)
        })?;
        let expired = receipt.outcome;
        let summary = format!(
            "Expired {} ({}); kept {} ({})",
            text::count(expired.removed, "operation"),
            HumanBytes(expired.removed_bytes),
            expired.kept,
            HumanBytes(expired.kept_bytes),
        );
        if app.wants_json {
            let warnings = Vec::from_iter(receipt.warnings.iter().map(safe));
            ui::answer_ok(&json!({ "text": summary, "details": expired, "warnings": warnings }));
        } else {
            receipt.warnings.iter().for_each(ui::warn);
            ui::narrate(summary);
        }
        Ok(ExitCode::SUCCESS)
    }
}
