use std::io::{self, Read};

use branchme_core::guard::{Decision, Rules};

use super::prelude::*;

/// More than the guard reads, so that it is the one to refuse.
const INPUT_LIMIT: u64 = 1 << 20;

/// Judge a shell command without running it
#[derive(Args)]
#[command(after_help = r#"The exit code is 0 either way.

Examples:
  branchme guard 'git reset --hard'
  branchme guard --json - < script.sh"#)]
pub(crate) struct Arguments {
    /// The command, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    command: std::ffi::OsString,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut command = self.command.into_encoded_bytes();
        if command == b"-" {
            command.clear();
            let read = io::stdin().take(INPUT_LIMIT).read_to_end(&mut command);
            read.map_err(|cause| {
                Error::invalid(format_args!("the command can't be read: {cause}"))
            })?;
        }
        match app.session.guard(&String::from_utf8_lossy(&command), Rules::All) {
            decision if app.wants_json => ui::answer_json(decision),
            Decision::Allow => ui::answer(paint(GOOD, "allow")),
            Decision::Deny { reason } => {
                ui::answer(format_args!("{}: {reason}", paint(BAD, "deny")))
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
