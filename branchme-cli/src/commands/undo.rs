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
    #[arg(long, value_name = "DIR")]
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
        let arguments = json!({ "operationId": id, "into": into });
        let preview = app.session.dry_run("undo_operation", arguments.clone()).into_result()?;
        let plan = detail(&preview.details["plan"]);
        if self.dry_run {
            app.present(&preview, || ui::answer(format_args!("Would {plan}")));
            return Ok(ExitCode::SUCCESS);
        }

        if into.is_some() {
            let reply = app.call("undo_operation", arguments)?;
            app.present(&reply, || ui::narrate(&reply.text));
            return Ok(ExitCode::SUCCESS);
        }

        ui::narrate(format_args!("About to {plan}"));
        preview.warnings.iter().for_each(ui::warn);
        if !self.yes && ui::ask("Go ahead?") == Some(false) {
            let remedy = Remedy::new("to pick another change", app.branchme(["log"]));
            return Err(Failure::new(
                Error::new(Code::NotConfirmed, "nothing was undone"),
                Some(remedy),
            ));
        }
        let mut reply = app.call("undo_operation", arguments)?;
        if !app.wants_json {
            reply.warnings.retain(|warning| !preview.warnings.contains(warning));
        }
        app.present(&reply, || ui::narrate(format_args!("Undid {}", paint(NAME, &id))));
        Ok(ExitCode::SUCCESS)
    }
}
