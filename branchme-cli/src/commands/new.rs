use camino::Utf8PathBuf;

use super::prelude::*;

/// Make a worktree for a branch, and print its path
#[derive(Args)]
#[command(
    after_help = r#"It links the files of .shared-env, and copies the ignored files that .worktreeinclude names.
In a bare layout it follows that layout's settings.

Examples:
  cd "$(branchme new fix-login)"
  branchme new hotfix --from origin/release --path ../hotfix"#
)]
pub(crate) struct Arguments {
    /// A new branch, or an existing one that no worktree has
    branch: String,
    /// Where a new branch starts: a branch, origin/NAME or a full commit id [default: HEAD, or a
    /// bare layout's base branch]
    #[arg(long, value_name = "BASE")]
    from: Option<String>,
    /// Where the worktree goes [default: ../PROJECT.worktrees/BRANCH, or BRANCH in a bare layout]
    #[arg(long)]
    path: Option<Utf8PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = ops::StartWork::new(self.branch.parse()?);
        request.from = parsed(&self.from)?;
        request.path = self.path.map(|path| app.absolute(path)).transpose()?;
        let receipt = app.run(&request).map_err(|error| {
            let remedy = (error.code() == Code::BranchExists).then(|| {
                Remedy::new("to use the branch as it is", app.branchme(["new", &self.branch]))
            });
            Failure::new(error, remedy)
        })?;
        let ops::Started { path, is_new_branch, .. } = &receipt.outcome;
        super::shell_init::change_directory(path.as_str());
        app.present(&receipt, || {
            let mode = if *is_new_branch { "new" } else { "existing" };
            let branch = paint(NAME, &request.branch);
            ui::narrate(format_args!("Made a worktree on {mode} branch {branch}"));
            ui::answer_raw(path.to_string());
        })
    }
}
