use super::prelude::*;

/// Answer one hook event of an agent's host, read from stdin
#[derive(Args)]
#[command(
    after_help = r#"`branchme setup` installs it. It never exits with 2, which would block the agent's call.

Example:
  echo '{"hook_event_name": "SessionStart"}' | branchme hook"#
)]
pub(crate) struct Arguments {
    /// Bad usage would exit with 2.
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    _ignored: Vec<std::ffi::OsString>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        Ok(match crate::hook::answer(app, std::io::stdin().lock()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                ui::error(error);
                ExitCode::FAILURE
            }
        })
    }
}
