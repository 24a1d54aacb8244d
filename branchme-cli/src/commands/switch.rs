use branchme_core::BranchName;

use super::prelude::*;
use super::shell_init;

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
        let repo = app.session.repo()?;
        let named: Option<BranchName> = self.branch.as_deref().map(str::parse).transpose()?;
        let branch =
            named.clone().map_or_else(|| repo.default_branch(), |named| Ok(Some(named)))?;
        let worktree = match (
            branch.map(|branch| repo.worktree_with(&branch)).transpose()?.flatten(),
            named,
        ) {
            (Some(worktree), _) => worktree,
            (None, None) => repo.main_worktree(),
            (None, Some(branch)) => {
                let message = format_args!("no worktree has branch {branch}");
                let remedy = Remedy::new("to make one", app.branchme(["new", branch.as_str()]));
                return Err(Failure::new(
                    Error::new(Code::WorktreeNotFound, message),
                    Some(remedy),
                ));
            }
        };
        if worktree.is_missing {
            repo.open_worktree(&worktree.path)?;
        }
        shell_init::change_directory(worktree.path.as_str());
        if app.wants_json {
            let details = json!({ "path": worktree.path });
            ui::answer_ok(&json!({ "text": worktree.path, "details": details, "warnings": [] }));
        } else {
            ui::answer_raw(worktree.path.into());
        }
        Ok(ExitCode::SUCCESS)
    }
}
