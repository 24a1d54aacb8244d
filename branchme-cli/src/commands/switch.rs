use super::prelude::*;

/// Go to the worktree that has a branch
#[derive(Args)]
#[command(
    after_help = r#"It prints the path. After `branchme shell-init` it also changes directory.

Examples:
  branchme switch fix-login
  cd "$(branchme switch)"    The default branch's worktree"#
)]
pub(crate) struct Arguments {
    /// The branch [default: the default branch, or else the main worktree's]
    branch: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let found = app.session.read(&ops::FindWorktree::new(parsed(&self.branch)?));
        let path = found.map(|worktree| worktree.path).map_err(|error| {
            let branch = self.branch.as_deref().filter(|_| error.code() == Code::WorktreeNotFound);
            Failure::new(
                error,
                branch.map(|it| Remedy::new("to make one", app.branchme(["new", it]))),
            )
        })?;
        super::shell_init::change_directory(path.as_str());
        if app.wants_json {
            ui::answer_ok(&json!({ "text": path, "details": { "path": path }, "warnings": [] }));
        } else {
            ui::answer_raw(path.into());
        }
        Ok(ExitCode::SUCCESS)
    }
}
