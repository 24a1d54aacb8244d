use super::prelude::*;

/// Push the current branch, and set its upstream if needed; it never forces
#[derive(Args)]
#[command(
    after_help = "A branch that follows main is published under its own name. A push can't be undone.

Example:
  branchme push"
)]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let reply = app.call("push_branch", json!({}))?;
        app.present(&reply, || {
            let [branch, destination] = ["currentBranch", "remoteTrackingRef"]
                .map(|key| paint(NAME, detail(&reply.details[key])));
            // The remote's own lines, such as the link that opens a pull request.
            let said = detail(&reply.details["output"])
                .lines()
                .filter(|line| line.starts_with("remote: "));
            said.for_each(|line| ui::narrate(paint(DIM, line)));
            ui::narrate(format_args!("Pushed {branch} to {destination}"));
        });
        Ok(ExitCode::SUCCESS)
    }
}
