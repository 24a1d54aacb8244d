use anstyle::{AnsiColor, Style};
use branchme_core::Receipt;
use branchme_core::ops::{BranchWork, DiffFormat, ShowWork};

use super::prelude::*;
use crate::pager;

/// Show all that a branch has done since it left its base: commits, edits and new files
#[derive(Args)]
#[command(after_help = "It goes through Git's pager. Secrets are redacted.

Examples:
  branchme diff
  branchme diff fix-login --stat")]
pub(crate) struct Arguments {
    /// The branch [default: the current one]
    branch: Option<String>,
    /// Only count the changed lines of each file
    #[arg(long)]
    stat: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut query = ShowWork::default();
        query.branch = parsed(&self.branch)?;
        if self.stat {
            query.format = DiffFormat::Stat;
        }
        let work = app.session.read(&query)?;
        if app.wants_json {
            return app.present(&Receipt::unchanged(work), || ());
        }
        let BranchWork { head, base, from, commits, diff, .. } = work;
        let since = base.map_or_else(|| from.short(), |base| paint(NAME, base));
        if commits.is_empty() && diff.is_empty() {
            ui::narrate(format_args!("Nothing is new on {} since {since}", safe(head)));
            return Ok(ExitCode::SUCCESS);
        }
        let mut lines = vec![format!(
            "{} on {} since {since}",
            text::count(commits.len(), "commit"),
            safe(head)
        )];
        lines.extend(commits.iter().map(|commit| format!("  {commit}")));
        lines.push(String::new());
        lines.extend(diff.split_terminator('\n').map(coloured));
        pager::show(&app.session.repo()?, &lines.join("\n"));
        Ok(ExitCode::SUCCESS)
    }
}

fn coloured(line: &str) -> String {
    let style = match line.as_bytes() {
        _ if ["diff ", "--- a/", "+++ b/"].iter().any(|start| line.starts_with(start)) => NAME,
        [b'+', ..] => GOOD,
        [b'-', ..] => BAD,
        [b'@', ..] => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    };
    format!("{style}{line}{style:#}")
}
