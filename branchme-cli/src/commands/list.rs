use std::time::Duration;

use branchme_core::ops::{Conflict, Overview, Standing};
use console::Term;

use super::prelude::*;
use crate::table::{self, Column};

/// Show every worktree's work, and which of them would conflict
#[derive(Args)]
#[command(
    after_help = "A stacked branch is drawn below its parent. BASE names any other base than the default branch.
On a narrow terminal some columns are left out. A pipe gets them all.

Examples:
  branchme list
  branchme list --fetch --watch
  branchme list --json"
)]
pub(crate) struct Arguments {
    /// With --json, which gives 100 a page: the `next` of the page before
    #[arg(long, value_name = "CURSOR", requires = "json")]
    after: Option<String>,
    /// Fetch first, and with --watch every minute
    #[arg(long)]
    fetch: bool,
    /// Keep it current on the terminal, until Ctrl-C
    #[arg(long, conflicts_with = "json")]
    watch: bool,
}

const REDRAW: Duration = Duration::from_secs(2);
/// The network is asked only at every so many redraws.
const REDRAWS_OFFLINE: usize = 30;

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let screen = Term::stdout();
        if self.watch && !screen.is_term() {
            return Err(Error::invalid("--watch needs a terminal").into());
        }
        if app.wants_json {
            self.fetch(app).iter().for_each(ui::warn);
            return app.relay("worktree_overview", json!({ "after": self.after }));
        }
        let (mut failures, mut shown) = (Vec::new(), None::<Overview>);
        for round in 0.. {
            let mut query = ops::WorktreeOverview::default();
            if round % REDRAWS_OFFLINE == 0 {
                failures = self.fetch(app);
                query.pull_requests = app.session.may_ask_github(&app.session.repo()?);
            }
            let mut overview = app.session.read(&query)?;
            if let Some(earlier) = shown.take().filter(|_| !query.pull_requests) {
                overview.keep_pull_requests_of(earlier);
            }
            if self.watch {
                let _ = screen.clear_screen();
            }
            show(&overview);
            failures.iter().for_each(ui::warn);
            if !self.watch {
                break;
            }
            shown = Some(overview);
            std::thread::sleep(REDRAW);
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A list of what is known is still of use, so failures are only returned.
    fn fetch(&self, app: &App) -> Vec<String> {
        let fetched = self.fetch.then(|| app.session.run(&ops::FetchBases::default()));
        fetched.map_or(Vec::new(), |it| {
            it.map_or_else(|error| vec![format!("not fetched: {error}")], |it| it.warnings)
        })
    }
}

fn show(overview: &Overview) {
    show_worktrees(overview);
    show_conflicts(overview);
    for Standing { worktree, changes, history, .. } in &overview.worktrees {
        let error = changes.as_ref().err().or(history.as_ref().err());
        if let Some(error) = error.filter(|_| worktree.path.exists()) {
            ui::warn(format_args!("{}: {error}", worktree.path));
        }
    }
    overview.warnings().for_each(ui::warn);
}

fn show_worktrees(overview: &Overview) {
    let (now, trunk, rows) =
        (std::time::SystemTime::now(), overview.trunk.as_ref(), overview.as_tree());
    let column = |heading, dispensability, cell: &dyn Fn(&Standing) -> _| {
        Column::new(heading, dispensability, rows.iter().map(|(_, standing)| cell(standing)))
    };
    let is_merged = |it: &Standing| {
        it.history.as_ref().is_ok_and(|it| it.merged.is_some() && it.long_lived.is_none())
    };
    // A branch that is drawn below its parent needs no name for its base.
    let bases = rows.iter().map(|(depth, it)| it.other_base(trunk).filter(|_| *depth == 0));
    let bases = bases.map(|base| (NAME, base.map(ToString::to_string).unwrap_or_default()));
    let against = match trunk {
        _ if rows.iter().any(|(_, it)| it.other_base(trunk).is_some()) => {
            "AGAINST ITS BASE".to_owned()
        }
        Some(trunk) => format!("AGAINST {}", trunk.name),
        None => String::new(),
    };
    let labels = rows.iter().map(|(depth, standing)| match depth.checked_sub(1) {
        Some(indent) => (NAME, format!("{}└ {}", "  ".repeat(indent), label(standing))),
        None => (NAME, label(standing)),
    });
    let plain = |text: Option<String>| (ui::PLAIN, text.unwrap_or_default());
    table::show([
        column("", 0, &|it| (GOOD, if it.is_current { "*" } else { "" }.to_owned())),
        Column::new("BRANCH", 0, labels),
        Column::new("BASE", 0, bases),
        column("STATE", 0, &|it| match it.state_in_words() {
            words if words == "clean" => (ui::PLAIN, words),
            words => (CAUTION, words),
        }),
        column(&against, 0, &|it| {
            (if is_merged(it) { GOOD } else { ui::PLAIN }, it.progress_in_words())
        }),
        column("CHANGE", 3, &|it| plain(it.size.map(|size| size.to_string()))),
        column("UPSTREAM", 4, &|it| plain(it.upstream_in_words())),
        column("PULL REQUEST", 1, &|it| plain(it.pull_request.as_ref().map(ToString::to_string))),
        column("ACTIVE", 2, &|it| plain(it.idle_for(now).map(text::ago))),
        column("AGENT", 2, &|it| plain(it.agent_in_words(now))),
        column("PATH", 5, &|it| (DIM, it.worktree.path.to_string())),
    ]);
}

fn label(Standing { worktree, .. }: &Standing) -> String {
    match &worktree.head.branch {
        Some(branch) => branch.to_string(),
        None if worktree.is_bare => "(bare)".to_owned(),
        None => format!("(detached: {})", worktree.path.file_name().unwrap_or_default()),
    }
}

fn show_conflicts(Overview { conflicts, gaps, .. }: &Overview) {
    if conflicts.is_empty() {
        return ui::answer(if gaps.is_empty() {
            "\nNo conflicts are forecast."
        } else {
            "\nThe forecast is incomplete."
        });
    }
    ui::answer(format_args!("\n{}", paint(BAD, "These would conflict when merged:")));
    for Conflict { branches: [a, b], paths, .. } in conflicts {
        let paths = text::enumerate(paths.iter().take(3), paths.len());
        ui::answer(format_args!("  {} and {}: {}", paint(NAME, a), paint(NAME, b), safe(paths)));
    }
}
