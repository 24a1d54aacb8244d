use branchme_core::ops::{Continued, EndMerge, EndedMerge};

use super::prelude::*;

/// Go on with the paused merge, rebase, cherry-pick or revert, once no conflict markers remain
#[derive(Args)]
#[command(
    after_help = "It stages the files that conflicted, whether BranchMe or Git began it. The next conflict exits
with 1. Once a rebase has finished, one undo takes all of it back.

Example:
  branchme continue"
)]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        end(app, &EndMerge::default())
    }
}

pub(super) fn end(app: &App, request: &EndMerge) -> Outcome {
    let receipt = app.run(request)?;
    let code = app.present(&receipt, || match &receipt.outcome {
        EndedMerge::Concluded(_, done) => {
            ui::narrate(format_args!(
                "Committed the merge into {}",
                paint(NAME, &done.merge.branch)
            ));
        }
        EndedMerge::Aborted(_, done) => {
            ui::narrate(format_args!("Aborted the merge into {}", paint(NAME, &done.merge.branch)));
        }
        EndedMerge::Continued(_, done) => narrate(app, done),
        EndedMerge::SequenceAborted(_, done) => {
            ui::narrate(format_args!("Aborted the {}", done.sequence.kind));
        }
        _ => ui::narrate("It is over"),
    })?;
    let conflicts =
        matches!(&receipt.outcome, EndedMerge::Continued(_, it) if !it.conflicts.is_empty());
    Ok(if conflicts { ExitCode::FAILURE } else { code })
}

fn narrate(app: &App, Continued { sequence, head, next, conflicts, .. }: &Continued) {
    let kind = sequence.kind;
    let Some(next) = next else {
        return ui::narrate(format_args!(
            "Finished the {kind} on {}",
            paint(NAME, &sequence.origin)
        ));
    };
    let at = paint(DIM, next.stopped_at.unwrap_or(*head).short());
    if conflicts.is_empty() {
        ui::narrate(format_args!("The {kind} has gone on, and paused at {at}"));
        return ui::hint("to go on", app.branchme(["continue"]));
    }
    let paths = safe(text::enumerate(conflicts.iter().take(20), conflicts.len()));
    ui::narrate(format_args!("The {kind} has gone on, and paused at {at} on conflicts in {paths}"));
    ui::hint("once they are resolved", app.branchme(["continue"]));
}
