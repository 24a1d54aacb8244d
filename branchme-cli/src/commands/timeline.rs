use std::path::PathBuf;

use branchme_core::Receipt;
use branchme_core::checkpoint::{Cause, Event, PathChange};
use branchme_core::ops::{CheckpointPage, ListCheckpoints, ListedCheckpoint, Unsaved};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::prelude::*;
use crate::table::{self, Column};

/// List the checkpoints of this worktree, and the command behind each change
#[derive(Args)]
#[command(after_help = "A line's checkpoint has the files as its command left them. To take that \
command back, rewind to the line below it.

Examples:
  branchme timeline
  branchme timeline src/main.rs
  branchme timeline --worktree ../fix-login")]
pub(crate) struct Arguments {
    /// Only the changes of this file or folder
    path: Option<PathBuf>,
    /// Of the worktree in this folder, even if it is gone
    #[arg(long, value_name = "DIR")]
    worktree: Option<PathBuf>,
    /// How many to show
    #[arg(short = 'n', long, default_value_t = ListCheckpoints::default().limit)]
    limit: usize,
    /// Only those older than this one
    #[arg(long, value_name = "ID")]
    after: Option<String>,
}

/// The cells of one line.
struct Line {
    id: String,
    when: String,
    who: String,
    command: String,
    changes: String,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut query = ListCheckpoints::default();
        query.worktree = self.worktree.as_ref().map(|folder| app.absolute(folder)).transpose()?;
        let (session, mut paths) = app.paths_in(query.worktree.as_ref(), self.path.as_slice())?;
        query.path = paths.pop();
        (query.after, query.limit) = (parsed(&self.after)?, self.limit);
        let page = session.read(&query)?;
        app.present(&Receipt::unchanged(page.clone()), || self.show(app, &page))
    }

    fn show(&self, app: &App, page: &CheckpointPage) {
        let zone = TimeZone::system();
        let saved = page.checkpoints.iter().map(|listed| Line::of(listed, &zone));
        let lines = Vec::from_iter(page.unsaved.iter().map(Line::of_unsaved).chain(saved));
        let column = |heading, dispensability, style, cell: fn(&Line) -> &String| {
            Column::new(heading, dispensability, lines.iter().map(|it| (style, cell(it).clone())))
        };
        match (&lines[..], &self.path) {
            ([], Some(path)) => {
                ui::narrate(format_args!("No checkpoint has {}", safe(path.display())))
            }
            ([], None) => ui::narrate("This worktree has no checkpoints"),
            _ => table::show([
                column("CHECKPOINT", 0, DIM, |line| &line.id).whole(),
                column("WHEN", 1, DIM, |line| &line.when),
                column("WHO", 2, ui::PLAIN, |line| &line.who),
                column("COMMAND", 0, NAME, |line| &line.command),
                column("CHANGES", 0, ui::PLAIN, |line| &line.changes),
            ]),
        }

        let timeline = |folder: Option<&str>| {
            app.branchme(["timeline"]).args(folder.into_iter().flat_map(|it| ["--worktree", it]))
        };
        if let Some(next) = &page.next {
            let older = timeline(self.worktree.as_ref().and_then(|folder| folder.to_str()));
            let path = self.path.iter().flat_map(|path| path.to_str()).flat_map(|it| ["--", it]);
            ui::hint("for older ones", older.args(["--after", next.as_str()]).args(path));
        }
        let is_plain = self.worktree.is_none() && self.path.is_none() && self.after.is_none();
        if let Some(newest) = page.removed_worktrees.first().filter(|_| is_plain) {
            let roots = &page.removed_worktrees;
            let names = roots.iter().take(5).map(|root| root.file_name().unwrap_or_default());
            let names = text::enumerate(names, roots.len());
            let purpose = format!("removed worktrees have checkpoints too ({names}); to see one's");
            ui::hint(&purpose, timeline(Some(newest.as_str())));
        }
    }
}

impl Line {
    fn of(listed: &ListedCheckpoint, zone: &TimeZone) -> Self {
        let time = Timestamp::try_from(listed.id.time()).unwrap_or_default();
        let mut line = Self::new(listed.changed_by.as_ref(), &listed.changes);
        line.id = listed.id.to_string();
        line.when = zone.to_datetime(time).strftime("%m-%d %H:%M:%S").to_string();
        let cause = &listed.event.cause;
        if listed.changed_by.is_none() {
            (line.who, line.command) = (listed.event.agent.to_string(), format!("({cause})"));
        } else if let Cause::Request { label: Some(label) } = cause {
            line.command = format!("{} ({label})", line.command);
        }
        if let Some(commit) = listed.commit.filter(|_| listed.head_has_moved) {
            let changes = Some(line.changes).filter(|changes| !changes.is_empty());
            let moved = format!("HEAD moved to {}", commit.short());
            line.changes = Vec::from_iter([moved].into_iter().chain(changes)).join("; ");
        }
        line
    }

    fn of_unsaved(unsaved: &Unsaved) -> Self {
        Self { when: "now".to_owned(), ..Self::new(unsaved.changed_by.as_ref(), &unsaved.changes) }
    }

    fn new(changed_by: Option<&Event>, changes: &[PathChange]) -> Self {
        Self {
            id: String::new(),
            when: String::new(),
            who: changed_by.map(|event| event.agent.to_string()).unwrap_or_default(),
            command: changed_by.and_then(|event| event.cause.action()).unwrap_or_default(),
            changes: PathChange::summary(changes, |path| path.to_string()),
        }
    }
}
