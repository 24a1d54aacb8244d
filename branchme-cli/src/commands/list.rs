use branchme_core::repo::Worktree;
use branchme_core::{BranchName, Repo};

use super::prelude::*;

/// List the worktrees, with their changes and unmerged commits
#[derive(Args)]
#[command(after_help = "Examples:
  branchme list
  branchme list --json")]
pub(crate) struct Arguments {
    /// With --json, which gives 100 a page: the `next` of the page before
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        if app.wants_json {
            return app.relay("list_worktrees", json!({ "after": self.after }));
        }
        let repo = app.session.repo()?;
        let default_branch = repo.default_branch()?;
        let mut query = ops::ListWorktrees::default();
        query.after = self.after;
        let mut rows = Vec::new();
        loop {
            let page = app.session.read(&query)?;
            rows.extend(page.worktrees.iter().map(|worktree| {
                let is_current = worktree.git_dir == repo.git_dir();
                // Another agent may be removing it right now; that must not hide the rest.
                let standing = standing(&repo, worktree, default_branch.as_ref())
                    .unwrap_or_else(|error| format!("unreadable ({})", error.code()));
                [
                    (GOOD, if is_current { "*" } else { "" }.to_owned()),
                    (NAME, label(worktree)),
                    (DIM, worktree.head.commit.map(|commit| commit.short()).unwrap_or_default()),
                    (ui::PLAIN, standing),
                    (DIM, worktree.path.to_string()),
                ]
            }));
            query.after = page.next;
            if query.after.is_none() {
                ui::table(&rows);
                return Ok(ExitCode::SUCCESS);
            }
        }
    }
}

fn label(worktree: &Worktree) -> String {
    match &worktree.head.branch {
        _ if worktree.is_bare => "(bare)".to_owned(),
        Some(branch) => branch.to_string(),
        None => "(detached)".to_owned(),
    }
}

fn standing(repo: &Repo, worktree: &Worktree, default: Option<&BranchName>) -> Result<String> {
    let mut notes = Vec::new();
    if worktree.is_missing {
        notes.push("folder missing".to_owned());
    } else if !worktree.is_bare {
        let (status, paused) =
            repo.within(&worktree.path, |there| Ok((there.status()?, there.paused()?)))?;
        notes.push(match status.entries.len() {
            0 => "clean".to_owned(),
            changes => text::count(changes, "change"),
        });
        notes.extend(paused.iter().map(|paused| format!("{paused} in progress")));
    }
    if let (Some(default), Some(commit)) = (default, worktree.head.commit)
        && let Some(tip) = repo.find_branch(default)?
        && let ahead @ 1.. = repo.divergence(commit, tip)?.ahead
    {
        notes.push(format!("{ahead} ahead of {default}"));
    }
    notes.extend(worktree.lock.as_ref().map(|_| "locked".to_owned()));
    Ok(notes.join(", "))
}
