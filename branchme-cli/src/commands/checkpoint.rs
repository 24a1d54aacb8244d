use super::prelude::*;

/// Save the uncommitted work as it is now, so that `rewind` can bring it back
#[derive(Args)]
#[command(after_help = "The hooks that `branchme setup` installs do this before each command and \
edit of an agent. It prints the checkpoint's id.

Examples:
  branchme checkpoint
  branchme checkpoint 'before the codemod'")]
pub(crate) struct Arguments {
    /// What to know it by in `branchme timeline`
    label: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let request = ops::CreateCheckpoint::new(self.label);
        let receipt = app.run(&request)?;
        let taken = &receipt.outcome;
        app.show(app.session.report(&request, &receipt), || {
            ui::narrate(match taken.is_new {
                true => format!("Saved {}", text::count(taken.files, "uncommitted file")),
                false => "Nothing has changed since the last checkpoint".to_owned(),
            });
            ui::answer(&taken.id);
        })
    }
}
