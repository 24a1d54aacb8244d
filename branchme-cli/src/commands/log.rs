use branchme_core::AbsolutePath;
use jiff::tz::TimeZone;

use super::prelude::*;

const LONGEST_SUMMARY: usize = 50;

/// List the changes made through BranchMe, newest first
#[derive(Args)]
#[command(
    after_help = "One marked \"no undo\" has left this machine, or has been built upon; undo --dry-run says which.
With --json each has its whole summary, and who made it.

Examples:
  branchme log
  branchme log --here -n 5
  branchme log --branch fix-login"
)]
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
        let width =
            page.operations.iter().map(|it| branch_of(it).chars().count()).max().unwrap_or(0);
        page.operations.iter().for_each(|logged| ui::answer(line(logged, &zone, width)));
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

fn line(logged: &ops::LoggedOperation, zone: &TimeZone, width: usize) -> String {
    let entry = &logged.entry;
    let when = paint(DIM, zone.to_datetime(entry.started_at).strftime("%m-%d %H:%M"));
    let branch = format!("{:width$}", branch_of(logged));
    // Whole paths would make most lines wrap, and the folder's name says enough.
    let words = entry.summary.split(' ').map(|word| match word.rsplit_once('/') {
        Some((_, name)) if word.starts_with('/') => name,
        _ => word,
    });
    let summary = text::line(&Vec::from_iter(words).join(" "), LONGEST_SUMMARY);
    let state = match (logged.status(), &logged.obstacle) {
        ("done", None) => String::new(),
        ("done", Some(_)) => paint(DIM, " (no undo)"),
        (status, _) => paint(CAUTION, format_args!(" ({status})")),
    };
    format!("{}  {when}  {}  {summary}{state}", paint(DIM, &entry.id), paint(NAME, branch))
}

fn branch_of(logged: &ops::LoggedOperation) -> String {
    logged.entry.branch().map_or("-".to_owned(), |branch| text::line(branch.as_str(), 40))
}
