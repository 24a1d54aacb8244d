use super::prelude::*;

/// Give up the paused merge, rebase, cherry-pick or revert
#[derive(Args)]
#[command(
    after_help = "Edits of files that it doesn't involve remain. An undo brings back what was resolved.

Example:
  branchme abort"
)]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = ops::EndMerge::default();
        request.abort = true;
        super::resume::end(app, &request)
    }
}
