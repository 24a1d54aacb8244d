use super::prelude::*;
use crate::table::{self, Column};

/// List the tools that `call` takes; with --json, their schemas too
#[derive(Args)]
#[command(after_help = "Examples:
  branchme tools
  branchme tools --json --all")]
pub(crate) struct Arguments {
    /// Include those that don't apply here or that the policy hides
    #[arg(long)]
    all: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let tools = if self.all { branchme_core::catalog() } else { app.session.tools() };
        if app.wants_json {
            ui::answer_json(tools);
        } else {
            table::show([
                Column::new("TOOL", 0, tools.iter().map(|tool| (NAME, tool.name.to_owned()))),
                Column::new(
                    "DOES",
                    0,
                    tools.iter().map(|tool| (ui::PLAIN, tool.description.to_owned())),
                ),
            ]);
        }
        Ok(ExitCode::SUCCESS)
    }
}
