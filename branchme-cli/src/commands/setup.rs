use super::prelude::*;
use crate::setup::{self, AgentHost, Scope, Wish};

/// Add the MCP server and the hooks to the settings of an agent's host
#[derive(Args)]
#[command(after_help = "Everything else in the files is kept, and it can be repeated.

Examples:
  branchme setup claude --dry-run
  branchme setup codex --user
  branchme setup claude --remove")]
pub(crate) struct Arguments {
    host: AgentHost,
    /// For all your projects, instead of this one
    #[arg(long)]
    user: bool,
    /// In the project's files, for a team to commit. Only for Claude Code is that not the default
    #[arg(long, conflicts_with = "user")]
    shared: bool,
    /// Take them out again
    #[arg(long)]
    remove: bool,
    /// Show the lines that would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let repo = (!self.user).then(|| app.session.repo()).transpose()?;
        let scope = match &repo {
            None => Scope::User,
            Some(repo) if self.shared => Scope::Shared(repo),
            Some(repo) => self.host.usual_scope(repo),
        };
        let wish = if self.remove { Wish::Absent } else { Wish::Present(setup::own_program()?) };
        // All files are read first, so that a mistake in one leaves the other as it was.
        let edits = self.host.edits(scope, &wish).map_err(|error| {
            Failure::new(
                error,
                Some(Remedy::new("once the file is corrected", CommandLine::again(&[]))),
            )
        })?;
        let changed: Vec<_> = edits.iter().filter(|edit| edit.is_change()).collect();
        for edit in &changed {
            let path = safe(edit.path.display());
            if !self.dry_run {
                edit.write()?;
            }
            match (app.wants_json, self.dry_run) {
                (true, _) => {}
                (_, true) => {
                    ui::answer(format_args!("Would change {path}:\n{}", edit.difference()))
                }
                (_, false) if edit.path.exists() => ui::narrate(format_args!("Changed {path}")),
                (_, false) => ui::narrate(format_args!("Deleted {path}, which had nothing else")),
            }
        }
        if app.wants_json {
            let files = Vec::from_iter(changed.iter().map(|edit| edit.path.to_string_lossy()));
            ui::answer_ok(
                &json!({ "text": text::count(files.len(), "file"), "details": { "changed": files, "dryRun": self.dry_run }, "warnings": [] }),
            );
        } else if changed.is_empty() {
            ui::narrate("Nothing to change");
            if self.remove && !self.user {
                ui::hint("if it was set up for all your projects", CommandLine::again(&["--user"]));
            }
        } else if !self.dry_run && !self.remove {
            ui::narrate(match self.host {
                AgentHost::Codex => {
                    "Restart Codex and trust the hooks under /hooks. Until then it skips them."
                }
                _ => "Restart the agent, and approve the server and the hooks if it asks.",
            });
            match scope {
                Scope::Shared(_) => ui::narrate(
                    "Other worktrees get these files once they are committed; --user needs none.",
                ),
                Scope::User if !self.user => ui::narrate(
                    "This is for all your projects, because the worktrees of a bare repository share no settings. With --shared it is for this one, once committed.",
                ),
                _ => {}
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
