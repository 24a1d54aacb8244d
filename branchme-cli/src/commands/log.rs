use branchme_core::AbsolutePath;
use jiff::tz::TimeZone;

use super::prelude::*;

/// List the changes made through BranchMe, newest first
#[derive(Args)]
#[command(after_help = "Examples:
  branchme log
  branchme log --here -n 5
  branchme log --branch fix-login")]
pub(crate) struct Arguments {
    /// Only those made from or on this worktree
    #[arg(long)]
    here: bool,
    /// Only those that touched this branch
    #[arg(long)]
    branch: Option<String>,
    /// How many to show, at most 100
    #[arg(short = 'n', long, default_value_t = ops::ListOperations::default().limit)]
    limit: usize,
    /// Only those older than this one
    #[arg(long, value_name = "ID")]
    after: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let here = || AbsolutePath::new(app.session.repo()?.location());
        let mut query = ops::ListOperations::default();
        query.worktree = self.here.then(here).transpose()?;
        query.branch = parsed(&self.branch)?;
        query.after = parsed(&self.after)?;
        query.limit = self.limit;
        if app.wants_json {
            let arguments = json!({ "worktreePath": query.worktree, "branch": query.branch, "limit": query.limit, "after": query.after });
            return app.relay("list_operations", arguments);
        }

        let page = app.session.read(&query)?;
        let zone = TimeZone::system();
        page.operations.iter().for_each(|logged| show(logged, &zone));
        page.skipped.iter().for_each(ui::warn);
        if page.operations.is_empty() {
            ui::narrate("No changes are recorded");
        }
        if let Some(next) = page.next {
            let older = app
                .branchme(["log", "--after", next.as_str()])
                .args(self.here.then_some("--here"))
                .args(self.branch.iter().flat_map(|branch| ["--branch", branch]));
            ui::hint("for older ones", older);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show(logged: &ops::LoggedOperation, zone: &TimeZone) {
    let entry = &logged.entry;
    let started = zone.to_datetime(entry.started_at);
    let by = entry.actor.name.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
    let when = started.strftime("%Y-%m-%d %H:%M:%S");
    let status = paint(if logged.status() == "done" { GOOD } else { CAUTION }, logged.status());
    let stamp = paint(DIM, format_args!("{when}{by}"));
    ui::answer(format_args!("{} {stamp}, {status}", paint(NAME, &entry.id)));
    ui::answer(format_args!("  {}", safe(&entry.summary)));
    if let Some(obstacle) = &logged.obstacle {
        ui::answer(format_args!("  {}", paint(DIM, format_args!("can't be undone: {obstacle}"))));
    }
}
