use branchme_core::BranchName;
use camino::Utf8PathBuf;

use super::prelude::*;

/// Make a worktree for a branch, and print its path
#[derive(Args)]
#[command(after_help = r#"Examples:
  cd "$(branchme new fix-login)"
  branchme new hotfix --from origin/release --path ../hotfix"#)]
pub(crate) struct Arguments {
    /// A new branch, or an existing one that no worktree has
    branch: String,
    /// Where a new branch starts: a branch, origin/NAME or a full commit id [default: HEAD]
    #[arg(long, value_name = "BASE")]
    from: Option<String>,
    /// Where the worktree goes [default: ../PROJECT.worktrees/BRANCH]
    #[arg(long)]
    path: Option<Utf8PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let branch: BranchName = self.branch.parse()?;
        let repo = app.session.repo()?;
        let is_new = self.from.is_some() || repo.find_branch(&branch)?.is_none();
        if !is_new {
            // Says where the branch is, rather than that its usual folder is taken.
            repo.require_unoccupied(&branch)?;
        }
        let path = match &self.path {
            Some(path) => app.absolute(path)?,
            None => ops::default_path(&repo, &branch)?,
        };
        let mode = if is_new { "new" } else { "existing" };
        let arguments = json!({ "worktreePath": path, "branchName": branch, "branchMode": mode, "baseRef": self.from });
        let reply = app.call("create_worktree", arguments).map_err(|error| {
            let remedy = (error.code() == Code::BranchExists).then(|| {
                Remedy::new("to use the branch as it is", app.branchme(["new", branch.as_str()]))
            });
            Failure::new(error, remedy)
        })?;
        app.present(&reply, || {
            ui::narrate(format_args!("Made a worktree on {mode} branch {}", paint(NAME, &branch)));
            ui::answer_raw(detail(&reply.details["handoff"]["cwd"]).to_owned());
        });
        Ok(ExitCode::SUCCESS)
    }
}
