use camino::Utf8PathBuf;

use super::prelude::*;

/// Go to the worktree that has a branch
#[derive(Args)]
#[command(
    after_help = r#"It prints the path. After `branchme shell-init` it also changes directory.

Examples:
  branchme switch fix-login
  branchme switch -          Back to the worktree that you came from
  cd "$(branchme switch)"    The default branch's worktree"#
)]
pub(crate) struct Arguments {
    /// The branch, or - to go back [default: the default branch, or else the main worktree's]
    branch: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let path =
            if self.branch.as_deref() == Some("-") { previous(app)? } else { self.find(app)? };
        super::shell_init::change_directory(path.as_str());
        if app.wants_json {
            ui::answer_ok(&json!({ "text": path, "details": { "path": path }, "warnings": [] }));
        } else {
            ui::answer_raw(path.into());
        }
        Ok(ExitCode::SUCCESS)
    }

    fn find(&self, app: &App) -> std::result::Result<Utf8PathBuf, Failure> {
        let found = app.session.read(&ops::FindWorktree::new(parsed(&self.branch)?));
        found.map(|worktree| worktree.path).map_err(|error| {
            let branch = self.branch.as_deref().filter(|_| error.code() == Code::WorktreeNotFound);
            Failure::new(
                error,
                branch.map(|it| Remedy::new("to make one", app.branchme(["new", it]))),
            )
        })
    }
}

/// The other worktree that this shell was in last. Each shell knows its own, so several agents
/// don't send each other astray.
fn previous(app: &App) -> Result<Utf8PathBuf> {
    let here = app.session.repo()?;
    let root_of = |variable| {
        let there =
            app.session.moved_to(here.environment().get(variable)?.parse().ok()?).repo().ok()?;
        let is_other = there.common_dir() == here.common_dir() && there.git_dir() != here.git_dir();
        there.root().ok().filter(|_| is_other).map(ToOwned::to_owned)
    };
    ["OLDPWD", super::shell_init::PREVIOUS].into_iter().find_map(root_of).ok_or_else(|| {
        Error::new(
            Code::WorktreeNotFound,
            "this shell has not come here from a worktree that still exists",
        )
    })
}
