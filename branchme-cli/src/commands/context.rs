use super::prelude::*;

/// Print the block that tells a model where it stands
#[derive(Args)]
#[command(
    after_help = "It has at most 4,000 characters and no file content. A failure is reported \
inside it, and the exit code is 0.

Example:
  branchme -C ~/src/app context"
)]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let block = app.session.context();
        if app.wants_json {
            ui::answer_ok(&json!({ "text": block, "details": {}, "warnings": [] }));
        } else {
            ui::answer_raw(block);
        }
        Ok(ExitCode::SUCCESS)
    }
}
