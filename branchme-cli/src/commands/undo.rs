use branchme_core::journal::OperationId;

use super::prelude::*;

/// Take back a change, or roll back an interrupted one
#[derive(Args)]
#[command(after_help = "It refuses if what the change touched has moved since. An undo is a \
change too, so a second `branchme undo` redoes the first.

Examples:
  branchme undo --dry-run
  branchme undo 1j3kq0v7a2b9cd --yes
  branchme undo 1j3kq0v7a2b9cd --into ../saved")]
pub(crate) struct Arguments {
    /// An id from `branchme log` [default: the last change made from this worktree]
    id: Option<String>,
    /// Instead of undoing, copy the files that it saved into this new folder
    #[arg(long, value_name = "DIR", overrides_with = "into")]
    into: Option<std::path::PathBuf>,
    /// Don't ask first. Without a terminal it never asks
    #[arg(short, long)]
    yes: bool,
    /// Only show what it would do
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let id: OperationId = match &self.id {
            Some(id) => id.parse()?,
            None => ops::UndoOperation::last(&app.session.repo()?)?.id,
        };
        let into = self.into.map(|folder| app.absolute(folder)).transpose()?;
        let (undo, copy) = (
            ops::UndoOperation::new(id.clone()),
            into.map(|it| ops::CopySaved::new(id.clone(), it)),
        );
        if self.dry_run && app.wants_json {
            let arguments = json!({ "operationId": id, "into": copy.map(|copy| copy.into) });
            return app.show(app.session.dry_run("undo_operation", arguments), || ());
        }
        let plan = match &copy {
            Some(copy) => app.session.preview(copy)?,
            None => app.session.preview(&undo)?,
        };
        if self.dry_run {
            plan.warnings.iter().for_each(ui::warn);
            ui::answer(format_args!("Would {}", plan.summary));
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(copy) = copy {
            let receipt = app.run(&copy)?;
            let (files, into) = (text::count(receipt.outcome.files, "file"), &receipt.outcome.into);
            return app.show(app.session.report(&copy, &receipt), || {
                ui::narrate(format_args!("Copied {files} into {}; nothing was undone", safe(into)));
            });
        }

        ui::narrate(format_args!("About to {}", plan.summary));
        plan.warnings.iter().for_each(ui::warn);
        if !self.yes && ui::ask("Go ahead?") == Some(false) {
            let remedy = Remedy::new("to pick another change", app.branchme(["log"]));
            return Err(Failure::new(
                Error::new(Code::NotConfirmed, "nothing was undone"),
                Some(remedy),
            ));
        }
        let mut receipt = app.run(&undo)?;
        receipt.warnings.retain(|warning| app.wants_json || !plan.warnings.contains(warning));
        app.show(app.session.report(&undo, &receipt), || {
            ui::narrate(format_args!("Undid {}", paint(NAME, &id)));
        })
    }
}
