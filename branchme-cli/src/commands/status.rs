use branchme_core::repo::Status;

use super::prelude::*;

const LISTED_CHANGES: usize = 30;

/// Show where this worktree stands (the default)
#[derive(Args)]
#[command(after_help = "Examples:
  branchme
  branchme -C ../app status --json")]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        if app.wants_json {
            return app.relay("branch_status", json!({}));
        }
        let found = app.session.read(&ops::BranchStatus::default())?;
        ui::answer(format_args!("On {} in {}", paint(NAME, &found.head), safe(&found.root)));
        ui::answer(match found.recent_commits.first() {
            Some(last) => {
                let subject = text::line(&last.subject, text::VALUE_LIMIT);
                format!("Last commit: {} {subject}", paint(DIM, &last.short_id))
            }
            None => "No commits yet".to_owned(),
        });
        if let Some(upstream) = &found.upstream {
            let standing = match found.divergence.map(|by| (by.ahead, by.behind)) {
                None => "gone".to_owned(),
                Some((0, 0)) => "up to date".to_owned(),
                Some((ahead, behind)) => format!("{ahead} ahead, {behind} behind"),
            };
            ui::answer(format_args!("Upstream {}: {standing}", paint(NAME, upstream.short_name())));
        }
        if let Some((base, by)) = &found.base {
            let doubt = if base.is_guess { " (a guess)" } else { "" };
            let name = paint(NAME, &base.name);
            ui::answer(format_args!(
                "Base {name}{doubt}: {} ahead, {} behind",
                by.ahead, by.behind
            ));
        }
        match &found.status {
            Some(status) => show_changes(status),
            None => ui::answer("No working tree here"),
        }
        show_unfinished(&found, app);
        Ok(ExitCode::SUCCESS)
    }
}

fn show_changes(status: &Status) {
    let counts = status.counts();
    if counts.is_clean() {
        return ui::answer("No changes");
    }
    ui::answer(format_args!(
        "Changes: {} staged, {} unstaged, {} untracked",
        counts.staged, counts.unstaged, counts.untracked
    ));
    for entry in status.entries.iter().take(LISTED_CHANGES) {
        let style = if entry.is_staged() && !entry.is_unstaged() { GOOD } else { BAD };
        let from = entry.original_path.as_ref().map(|path| format!("{} -> ", safe(path)));
        let (letters, from) = (entry.letters(), from.unwrap_or_default());
        ui::answer(format_args!("  {style}{letters}{style:#} {from}{}", safe(&entry.path)));
    }
    if let Some(more @ 1..) = status.entries.len().checked_sub(LISTED_CHANGES) {
        ui::answer(format_args!("  and {more} more"));
    }
}

fn show_unfinished(found: &ops::Context, app: &App) {
    for paused in found.paused.iter().take(1) {
        ui::answer(paint(CAUTION, format_args!("A {paused} is in progress")));
    }
    // It may be what an interrupted operation left, and then only an undo clears it.
    let is_interrupted = found.interrupted.iter().any(|entry| entry.concerns_worktree(&found.root));
    if !found.paused.is_empty() && !is_interrupted {
        ui::hint("once its conflicts are resolved", app.branchme(["continue"]));
    }
    for entry in &found.interrupted {
        ui::answer(paint(CAUTION, format_args!("Interrupted: {}", entry.summary)));
        ui::hint("to roll it back", app.branchme(["undo", entry.id.as_str()]));
    }
}
