use clap::CommandFactory;

use super::prelude::*;

/// Print the script that completes commands and options in a shell
#[derive(Args)]
#[command(after_help = "Examples:
  branchme completions bash > ~/.local/share/bash-completion/completions/branchme
  branchme completions zsh > ~/.zfunc/_branchme    In a folder on $fpath
  branchme completions fish > ~/.config/fish/completions/branchme.fish")]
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
