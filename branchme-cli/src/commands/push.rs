use super::prelude::*;

/// Push the current branch, and set its upstream if needed
#[derive(Args)]
#[command(
    after_help = "A branch is published under its own name, whatever it was started from. A push can't be undone.
--replace asks first, unless branchme.allowReplace is set. It replaces only commits that this
branch has had, and never those of a long-lived branch.

Examples:
  branchme push
  branchme push --replace    After a rebase or an amend"
)]
pub(crate) struct Arguments {
    /// Replace the commits that this branch had before it was rewritten
    #[arg(long)]
    replace: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = ops::PushBranch::default();
        request.replace = self.replace;
        let receipt = app.run(&request)?;
        let ops::Pushed { branch, tracking_ref, output, replaced, .. } = &receipt.outcome;
        app.show(app.session.report(&request, &receipt), || {
            // The remote's own lines, such as the link that opens a pull request.
            let said = output.iter().flat_map(|said| said.lines());
            for line in said.filter(|line| line.starts_with("remote: ")) {
                ui::narrate(paint(DIM, line));
            }
            let destination = tracking_ref.trim_start_matches("refs/remotes/");
            let replacing =
                replaced.map(|old| format!(", replacing {}", old.short())).unwrap_or_default();
            ui::narrate(format_args!(
                "Pushed {} to {}{replacing}",
                paint(NAME, branch),
                paint(NAME, destination)
            ));
        })
    }
}
