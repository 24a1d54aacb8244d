use std::path::PathBuf;

use super::prelude::*;
use crate::setup::{self, AgentHost, Wish};

/// Add the MCP server and the hooks to the settings of Claude Code or Codex
#[derive(Args)]
#[command(after_help = "Everything else in the files is kept, and it can be repeated.

Examples:
  branchme setup claude --dry-run
  branchme setup codex --user
  branchme setup claude --remove")]
pub(crate) struct Arguments {
    host: AgentHost,
    /// For all your projects, instead of this one
    #[arg(long)]
    user: bool,
    /// Take them out again
    #[arg(long)]
    remove: bool,
    /// Show the lines that would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let project: Option<PathBuf> =
            if self.user { None } else { Some(app.session.repo()?.root()?.into()) };
        let wish = if self.remove {
            Wish::Absent
        } else {
            Wish::Present { program: setup::own_program()? }
        };
        // All files are read first, so that a mistake in one leaves the other as it was.
        let edits = self.host.edits(project.as_deref(), &wish).map_err(|error| {
            Failure::new(
                error,
                Some(Remedy::new("once the file is corrected", CommandLine::again(&[]))),
            )
        })?;
        let changed: Vec<_> = edits.iter().filter(|edit| edit.is_change()).collect();
        for edit in &changed {
            let path = safe(edit.path.display());
            if !self.dry_run {
                edit.write()?;
            }
            match (app.wants_json, self.dry_run) {
                (true, _) => {}
                (_, true) => {
                    ui::answer(format_args!("Would change {path}:\n{}", edit.difference()))
                }
                (_, false) => ui::narrate(format_args!("Changed {path}")),
            }
        }
        if app.wants_json {
            let files = Vec::from_iter(changed.iter().map(|edit| edit.path.to_string_lossy()));
            ui::answer_ok(
                &json!({ "text": text::count(files.len(), "file"), "details": { "changed": files, "dryRun": self.dry_run }, "warnings": [] }),
            );
        } else if changed.is_empty() {
            ui::narrate("Nothing to change");
        } else if !self.dry_run && !self.remove {
            ui::narrate("Restart the agent, and approve the server and the hooks when it asks.");
        }
        Ok(ExitCode::SUCCESS)
    }
}
