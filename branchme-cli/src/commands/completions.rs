use clap::CommandFactory;

use super::prelude::*;

/// Print the script that completes commands and options in a shell
#[derive(Args)]
#[command(after_help = r#"Examples:
  eval "$(branchme completions bash)"    In ~/.bashrc
  eval "$(branchme completions zsh)"     In ~/.zshrc, after compinit
  branchme completions fish | source     In ~/.config/fish/config.fish"#)]
pub(crate) struct Arguments {
    shell: clap_complete::Shell,
}

impl Arguments {
    pub(super) fn run(self, _: &App) -> Outcome {
        // It would panic on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Arguments::command(),
            "branchme",
            &mut script,
        );
        ui::answer_raw(String::from_utf8_lossy(&script).into_owned());
        Ok(ExitCode::SUCCESS)
    }
}
