use std::ffi::OsString;
use std::io::{self, Read};

use serde_json::Value;

use super::prelude::*;
use crate::sandbox;

const INPUT_LIMIT: usize = 1 << 20;

/// Run a tool and print one JSON envelope
#[derive(Args)]
#[command(after_help = r#"Examples:
  branchme call branch_status
  branchme call create_branch '{"branchName": "fix-login"}' --dry-run
  branchme call remove_worktree - < arguments.json"#)]
pub(crate) struct Arguments {
    /// A name from `branchme tools`
    tool: String,
    /// Its arguments as a JSON object, or - to read them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: OsString,
    /// Stop after the plan
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let arguments = match self.arguments.as_encoded_bytes() {
            b"-" => parse(io::stdin().lock()),
            given => parse(given),
        }?;
        let envelope = app.change(|session| match self.dry_run {
            true => session.dry_run(&self.tool, arguments),
            false => session.call(&self.tool, arguments),
        });
        let way_out = |error: &Error| {
            Some(error.clone().with_hint(sandbox::way_out(error, Some(&self.tool))?))
        };
        let envelope = envelope.as_result().err().and_then(way_out).map_or(envelope, Into::into);
        ui::answer_json(&envelope);
        Ok(envelope.exit_code().into())
    }
}

fn parse(input: impl Read) -> Result<Value> {
    let mut json = Vec::new();
    input
        .take(INPUT_LIMIT as u64 + 1)
        .read_to_end(&mut json)
        .map_err(|cause| Error::invalid(format_args!("the arguments can't be read: {cause}")))?;
    if json.len() > INPUT_LIMIT {
        return Err(Error::invalid("the arguments are longer than 1 MiB"));
    }
    serde_json::from_slice(&json)
        .map_err(|cause| Error::invalid(format_args!("the arguments are not JSON: {cause}")))
}
