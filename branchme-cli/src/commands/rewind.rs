use std::path::PathBuf;
use std::time::SystemTime;

use branchme_core::Session;
use branchme_core::ops::{CopyCheckpoint, Moment, RestoreCheckpoint};

use super::prelude::*;

/// Take back what a shell command or an editor did to the files
#[derive(Args)]
#[command(
    after_help = "It moves no branch. Files that were made since the checkpoint are removed, \
except ignored ones. `branchme undo` takes a rewind back.

Examples:
  branchme rewind
  branchme rewind src .env --at 10m
  branchme rewind --at 1j3kq0v7a2b9cd --into ../then"
)]
pub(crate) struct Arguments {
    /// The files and folders to bring back [default: all]
    paths: Vec<PathBuf>,
    /// An id from `branchme timeline`, or how long ago, such as 10m or 2h [default: the newest
    /// checkpoint in which those paths differ from now]
    #[arg(long, value_name = "ID|TIME")]
    at: Option<String>,
    /// Write copies into this new folder, and leave the worktree as it is
    #[arg(long, value_name = "DIR", overrides_with = "into")]
    into: Option<PathBuf>,
    /// Rewind the worktree in this folder. With --into it may be gone
    #[arg(long, value_name = "DIR")]
    worktree: Option<PathBuf>,
    /// Don't ask first. Without a terminal it never asks
    #[arg(short, long)]
    yes: bool,
    /// Only show what it would do
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let at: Moment = parsed(&self.at)?.unwrap_or_default();
        let worktree = self.worktree.as_ref().map(|folder| app.absolute(folder)).transpose()?;
        let (session, paths) = app.paths_in(worktree.as_ref(), &self.paths)?;
        if let Some(into) = &self.into {
            let mut request = CopyCheckpoint::new(at, paths, app.absolute(into)?);
            request.worktree = worktree;
            return self.copy(app, &session, &request);
        }

        let session = worktree.map_or(session, |root| app.session.in_worktree(root));
        let mut request = RestoreCheckpoint::new(at, paths);
        request.asks = !self.yes;
        if self.dry_run {
            return app.show_plan(session.preview(&request)?);
        }
        let receipt = app.change(|_| session.run(&request)).map_err(|error| {
            let is_gone = matches!(error.code(), Code::WorktreeNotFound | Code::WorktreeMissing);
            let copy = CommandLine::again(&["--into", "../rewound"]);
            Failure::new(
                error,
                is_gone.then(|| Remedy::new("if it was removed, to get its files", copy)),
            )
        })?;
        let done = &receipt.outcome;
        app.show(session.report(&request, &receipt), || {
            let checkpoint =
                format!("checkpoint {}, taken {}", done.id, safe(done.when(SystemTime::now())));
            if done.is_empty() {
                return ui::narrate(format_args!("Nothing to bring back from {checkpoint}"));
            }
            ui::narrate(format_args!("Rewound to {checkpoint}"));
            let steps =
                [("restored", &done.restored), ("removed", &done.removed), ("index", &done.staged)];
            for (verb, paths) in steps.into_iter().filter(|(_, paths)| !paths.is_empty()) {
                let paths = text::enumerate(paths.iter().take(10), paths.len());
                ui::narrate(format_args!("  {} {paths}", paint(DIM, format_args!("{verb:8}"))));
            }
        })
    }

    fn copy(&self, app: &App, session: &Session, request: &CopyCheckpoint) -> Outcome {
        if self.dry_run {
            return app.show_plan(session.preview(request)?);
        }
        let receipt = app.change(|_| session.run(request))?;
        let (id, copied) = (&receipt.outcome.id, &receipt.outcome.copied);
        app.show(session.report(request, &receipt), || {
            let files = text::count(copied.files, "file");
            ui::narrate(format_args!(
                "Copied {files} of checkpoint {id} into {}",
                safe(&copied.into)
            ));
        })
    }
}
