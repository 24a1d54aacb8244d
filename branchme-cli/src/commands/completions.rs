use clap::CommandFactory;

use super::prelude::*;
use crate::complete;

/// Print the script that completes commands, options and branch names in a shell
#[derive(Args)]
#[command(after_help = r#"Examples:
  eval "$(branchme completions bash)"    In ~/.bashrc
  eval "$(branchme completions zsh)"     In ~/.zshrc, after compinit
  branchme completions fish | source     In ~/.config/fish/config.fish"#)]
pub(crate) struct Arguments {
    shell: clap_complete::Shell,
    /// The words of a command line, for the script to get the branches that may end it
    #[arg(last = true, hide = true)]
    typed: Vec<String>,
}

impl Arguments {
    pub(super) fn run(self, _: &App) -> Outcome {
        if !self.typed.is_empty() {
            let Some(names) = complete::branches(&self.typed) else { return Ok(ExitCode::FAILURE) };
            names.into_iter().for_each(ui::answer_raw);
            return Ok(ExitCode::SUCCESS);
        }
        // It would panic on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Arguments::command(),
            "branchme",
            &mut script,
        );
        ui::answer_raw(format!(
            "{}{}",
            String::from_utf8_lossy(&script),
            complete::script(self.shell)
        ));
        Ok(ExitCode::SUCCESS)
    }
}
