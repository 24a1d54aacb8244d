use super::prelude::*;

/// Push the current branch, and set its upstream if needed; it never forces
#[derive(Args)]
#[command(
    after_help = "A branch is published under its own name, whatever it was started from. A push can't be undone.

Example:
  branchme push"
)]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let request = ops::PushBranch::default();
        let receipt = app.run(&request)?;
        let ops::Pushed { branch, tracking_ref, output, .. } = &receipt.outcome;
        app.show(app.session.report(&request, &receipt), || {
            // The remote's own lines, such as the link that opens a pull request.
            let said = output.iter().flat_map(|said| said.lines());
            for line in said.filter(|line| line.starts_with("remote: ")) {
                ui::narrate(paint(DIM, line));
            }
            let destination = tracking_ref.trim_start_matches("refs/remotes/");
            ui::narrate(format_args!(
                "Pushed {} to {}",
                paint(NAME, branch),
                paint(NAME, destination)
            ));
        })
    }
}
