use std::path::PathBuf;

use clap::CommandFactory;

use super::prelude::*;

/// Print the man page, or write one for each command into a folder
#[derive(Args)]
#[command(after_help = "Examples:
  branchme man | man -l -
  branchme man ~/.local/share/man/man1")]
pub(crate) struct Arguments {
    /// Where branchme.1 and the pages of its commands go
    folder: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let command = crate::Arguments::command().disable_help_subcommand(true);
        let Some(folder) = self.folder else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page).map_err(Error::invalid)?;
            ui::answer_raw(String::from_utf8_lossy(&page).into_owned());
            return Ok(ExitCode::SUCCESS);
        };
        let folder = app.absolute(folder)?;
        std::fs::create_dir_all(&*folder)
            .and_then(|()| clap_mangen::generate_to(command, &*folder))
            .map_err(|cause| {
                Error::new(Code::Io, format_args!("can't write to {folder}: {cause}"))
            })?;
        ui::narrate(format_args!("Wrote the man pages to {}", safe(folder)));
        Ok(ExitCode::SUCCESS)
    }
}
