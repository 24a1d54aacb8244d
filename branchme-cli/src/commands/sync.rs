use branchme_core::ops::{
    SkipReason, SyncBranches, SyncStatus, SyncStep, SyncStrategy, SyncedBranch,
};
use branchme_core::repo::Paused;

use super::prelude::*;

/// Fetch, and bring the current branch's upstream and then its base into it
#[derive(Args)]
#[command(
    after_help = "A long-lived branch only gets its upstream. A branch whose parent was rewritten or squashed
moves on without the old commits. A conflict exits with 1, except that --all skips it.

Examples:
  branchme sync
  branchme sync --all                Every worktree, parents first; one undo takes it back
  branchme sync release --rebase
  branchme sync --keep-conflicts     Then edit the files, and: branchme continue"
)]
pub(crate) struct Arguments {
    /// A branch to bring in instead of the base
    base: Option<String>,
    /// Sync every worktree that is clean and idle
    #[arg(long, conflicts_with_all = ["base", "keep_conflicts"])]
    all: bool,
    /// The remote to take the base from [default: the one that it follows]
    #[arg(long)]
    remote: Option<String>,
    /// Replay this branch's commits on the base, instead of merging
    #[arg(long)]
    rebase: bool,
    /// Leave conflicts in the files, to be resolved
    #[arg(long)]
    keep_conflicts: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = SyncBranches::default();
        (request.base, request.remote) = (parsed(&self.base)?, parsed(&self.remote)?);
        (request.all, request.strategy) =
            (self.all, SyncStrategy::of(self.rebase, self.keep_conflicts));
        let receipt = app.run(&request)?;
        let synced = &receipt.outcome;
        let code = app.show(app.session.report(&request, &receipt), || {
            synced.branches.iter().for_each(narrate);
            let has_moved = synced.branches.iter().any(|it| it.before != it.after);
            if let Some(id) = receipt.operation_id.as_ref().filter(|_| self.all && has_moved) {
                ui::hint("to take all of this back", app.branchme(["undo", id.as_str()]));
            }
            synced.branches.iter().for_each(suggest);
        })?;
        Ok(if synced.status() >= SyncStatus::Conflict { ExitCode::FAILURE } else { code })
    }
}

fn narrate(synced: &SyncedBranch) {
    let into = synced.branch.as_ref().map_or_else(|| safe(&synced.path), |it| paint(NAME, it));
    for SyncStep { source, status, conflicts, .. } in &synced.steps {
        let from = paint(NAME, source);
        let paths = safe(text::enumerate(conflicts.iter().take(20), conflicts.len()));
        match status {
            SyncStatus::FastForward => ui::narrate(format_args!("Fast-forwarded {into} to {from}")),
            SyncStatus::MergeCommit => ui::narrate(format_args!("Merged {from} into {into}")),
            SyncStatus::Rebased => ui::narrate(format_args!("Rebased {into} onto {from}")),
            SyncStatus::Conflict if synced.skip.is_some() => {}
            SyncStatus::Conflict => {
                ui::error(format_args!("{from} conflicts with {into} in {paths}"))
            }
            SyncStatus::ConflictKept if synced.paused == Some(Paused::Rebase) => {
                ui::narrate(format_args!(
                    "The rebase of {into} onto {from} is paused in {} on conflicts in {paths}",
                    safe(&synced.path)
                ))
            }
            SyncStatus::ConflictKept => ui::narrate(format_args!(
                "The merge of {from} into {into} is paused in {} on conflicts in {paths}",
                safe(&synced.path)
            )),
            _ => ui::narrate(format_args!("{into} has {from} already")),
        }
    }
    match &synced.skip {
        Some(skip) => ui::narrate(format_args!("Skipped {into}: {}", safe(&skip.explanation))),
        None if synced.steps.is_empty() => {
            ui::narrate(format_args!("There is nothing to bring into {into}"))
        }
        None => {}
    }
}

fn suggest(synced: &SyncedBranch) {
    let there = CommandLine::new("branchme").within(Some(&synced.path));
    match (synced.status(), synced.skip.as_ref().map(|skip| skip.reason)) {
        (SyncStatus::Conflict, _) => {
            ui::hint(
                "that merge was not made; to resolve the conflicts",
                CommandLine::again(&["--keep-conflicts"]),
            );
        }
        (SyncStatus::ConflictKept, _) => {
            ui::hint("once they are resolved", there.args(["continue"]))
        }
        (_, Some(SkipReason::Conflict)) => {
            ui::hint("to resolve its conflicts", there.args(["sync", "--keep-conflicts"]))
        }
        _ => {}
    }
}
