use branchme_core::{Envelope, Reply};
use serde_json::Value;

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
        let arguments = json!({ "minAgeHours": self.min_age_hours });
        let plan = app.session.call("prune_worktrees", arguments).into_result()?;
        let has_removals = items(&plan, "candidates").any(|item| item["verdict"] == "remove");
        let goes_ahead = self.yes && has_removals;
        if !(app.wants_json && goes_ahead) {
            app.present(&plan, || show_plan(&plan, has_removals));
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
        let done = app.call("prune_worktrees", json!({ "expectedPlan": plan.details["plan"] }))?;
        app.present(&done, || narrate(&done, app));
        Ok(Envelope::from(done).exit_code().into())
    }
}

fn items<'a>(reply: &'a Reply, key: &str) -> impl Iterator<Item = &'a Value> {
    reply.details[key].as_array().into_iter().flatten()
}

fn label(item: &Value) -> String {
    match (item["branch"].as_str(), item["path"].as_str()) {
        (Some(branch), Some(_)) => paint(NAME, branch),
        (Some(branch), None) => format!("{} (no worktree)", paint(NAME, branch)),
        (None, path) => paint(NAME, path.unwrap_or_default()),
    }
}

fn show_plan(plan: &Reply, has_removals: bool) {
    for (verdict, style) in [("keep", DIM), ("remove", CAUTION)] {
        for item in items(plan, "candidates").filter(|item| item["verdict"] == verdict) {
            let (verdict, reason) = (format!("{verdict:6}"), safe(detail(&item["reason"])));
            ui::answer(format_args!("{}  {}: {reason}", paint(style, verdict), label(item)));
        }
    }
    if !has_removals {
        ui::narrate("There is nothing to prune");
    }
}

fn narrate(done: &Reply, app: &App) {
    for item in items(done, "removed") {
        let undo = app.branchme(["undo", detail(&item["operationId"])]);
        ui::narrate(format_args!("Removed {}; to take it back: {undo}", label(item)));
        super::remove::narrate_kept(item);
    }
    for item in items(done, "skipped") {
        let verb =
            if item["error"]["state"] == "unchanged" { "Spared" } else { "Failed part way with" };
        ui::narrate(format_args!("{verb} {}: {}", label(item), safe(detail(&item["reason"]))));
    }
    if done.details["changed"] != 0 {
        ui::narrate(format_args!(
            "Spared {} that moved or went meanwhile",
            done.details["changed"]
        ));
    }
}
