use branchme_core::ops::{Candidate, PrunePlan, Pruned, Reason, Verdict};
use branchme_core::{Receipt, State};

use super::prelude::*;

/// Remove the worktrees and branches that are merged and idle
#[derive(Args)]
#[command(
    after_help = "It shows its plan and asks. Without a terminal it only shows the plan, unless given --yes.
It spares what is unmerged, dirty, locked, protected, young or in use. Each removal can be undone,
with its ignored files, but for disposable ones such as node_modules.

Examples:
  branchme prune
  branchme prune --min-age-hours 0 --yes"
)]
pub(crate) struct Arguments {
    /// Spare what was active within this time [default: 24]
    #[arg(long, value_name = "HOURS")]
    min_age_hours: Option<f64>,
    /// Don't ask first
    #[arg(short, long)]
    yes: bool,
    /// Only show the plan
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let plan =
            Receipt::unchanged(app.session.plan_prune(PrunePlan::min_age(self.min_age_hours)?)?);
        let has_removals = plan.outcome.candidates.iter().any(Candidate::is_removable);
        let goes_ahead = self.yes && has_removals;
        if !(app.wants_json && goes_ahead) {
            app.present(&plan, || show_plan(&plan.outcome, has_removals, app))?;
        }
        if !goes_ahead {
            if app.wants_json || self.dry_run || !has_removals {
                return Ok(ExitCode::SUCCESS);
            }
            match ui::ask("Remove them?") {
                Some(true) => {}
                Some(false) => return Ok(ExitCode::FAILURE),
                None => {
                    ui::hint("nothing was removed; to go ahead", CommandLine::again(&["--yes"]));
                    return Ok(ExitCode::SUCCESS);
                }
            }
        }
        let done = Receipt::unchanged(app.change(|session| session.prune(&plan.outcome.id))?);
        app.present(&done, || narrate(&done.outcome, app))
    }
}

fn label(Candidate { path, head, .. }: &Candidate) -> String {
    match (&head.branch, path) {
        (Some(branch), Some(_)) => paint(NAME, branch),
        (Some(branch), None) => format!("{} (no worktree)", paint(NAME, branch)),
        (None, path) => paint(NAME, path.clone().unwrap_or_default()),
    }
}

fn show_plan(plan: &PrunePlan, has_removals: bool, app: &App) {
    for (goes, verdict) in [(false, paint(DIM, "keep  ")), (true, paint(CAUTION, "remove"))] {
        for it in plan.candidates.iter().filter(|it| it.is_removable() == goes) {
            ui::answer(format_args!("{verdict}  {}: {}", label(it), safe(&it.explanation)));
        }
    }
    let is_young = |it: &&Candidate| it.verdict == Verdict::Keep(Reason::Young);
    let young = Vec::from_iter(plan.candidates.iter().filter(is_young).map(label));
    if !has_removals && young.is_empty() {
        ui::narrate("There is nothing to prune");
    } else if !has_removals {
        ui::narrate(format_args!(
            "There is nothing to prune; spared as young: {}",
            young.join(", ")
        ));
        ui::hint("to prune those too", app.branchme(["prune", "--min-age-hours", "0"]));
    }
}

fn narrate(Pruned { outcomes, changed, .. }: &Pruned, app: &App) {
    for (candidate, outcome) in outcomes {
        match outcome {
            Ok(receipt) => {
                let undo = app
                    .branchme(["undo"])
                    .args(receipt.operation_id.as_ref().map(|id| id.as_str()));
                ui::narrate(format_args!("Removed {}; to take it back: {undo}", label(candidate)));
                receipt.outcome.iter().for_each(|kept| ui::narrate(safe(kept)));
            }
            Err(error) => {
                let is_intact = error.state() == State::Unchanged;
                let verb = if is_intact { "Spared" } else { "Failed part way with" };
                ui::narrate(format_args!("{verb} {}: {}", label(candidate), safe(error)));
            }
        }
    }
    if *changed > 0 {
        ui::narrate(format_args!("Spared {changed} that moved or went meanwhile"));
    }
}
