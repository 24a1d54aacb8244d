use indicatif::HumanBytes;

use super::prelude::*;

/// Expire old journal entries and their saved files now
#[derive(Args)]
#[command(after_help = "Changes do this in passing. The limits are branchme.journalDays and \
branchme.journalSize in Git configuration.

Example:
  git config branchme.journalDays 3 && branchme gc")]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let receipt = app.change(|session| session.run(&ops::Expire::default()))?;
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
