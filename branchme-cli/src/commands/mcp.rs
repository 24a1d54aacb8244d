use branchme_core::{Policy, Toolset};

use super::prelude::*;
use crate::mcp::Results;

/// Serve the tools to an MCP client on stdin and stdout
#[derive(Args)]
#[command(after_help = "Examples:
  claude mcp add branchme -- branchme mcp
  branchme -C ~/src/app mcp --read-only --toolsets git,github")]
pub(crate) struct Arguments {
    /// Refuse every change, and hide the tools that only change
    #[arg(long)]
    read_only: bool,
    /// Allow only these toolsets, which `branchme tools --json` names
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    toolsets: Option<Vec<Toolset>>,
    /// For programs: add each result's envelope as structuredContent, and output schemas
    #[arg(long)]
    structured: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut policy = Policy::default();
        if self.read_only {
            policy = policy.read_only();
        }
        if let Some(toolsets) = &self.toolsets {
            policy = policy.only_toolsets(toolsets);
        }
        let results = if self.structured { Results::Structured } else { Results::Text };
        // Not a `Failure`, which `--json` would put on the protocol's stream.
        Ok(match crate::mcp::serve(app.toolbox().with_policy(policy), results) {
            Ok(()) => ExitCode::SUCCESS,
            Err(cause) => {
                ui::error(text::line(&cause.to_string(), text::SUMMARY_LIMIT));
                ExitCode::FAILURE
            }
        })
    }
}
