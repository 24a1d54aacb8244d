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
        let path = match &self.path {
            Some(path) => app.absolute(path)?,
            None => {
                let path = ops::default_path(&repo, &branch)?;
                // A removed `feat/x` leaves the empty folder `feat`.
                let _ = std::fs::remove_dir(&*path);
                path
            }
        };
        let create = |mode| {
            let arguments = json!({ "worktreePath": path, "branchName": branch, "branchMode": mode, "baseRef": self.from });
            app.call("create_worktree", arguments).map(|reply| (reply, mode))
        };
        let is_new = self.from.is_some() || repo.find_branch(&branch)?.is_none();
        let created = match create(if is_new { "new" } else { "existing" }) {
            // The branch belonged to a half-made worktree, which the call has cleared away.
            Err(error) if error.code() == Code::BranchNotFound => create("new"),
            // Say where the branch is, rather than that its usual folder is taken.
            Err(error) if error.code() == Code::DestinationExists && !is_new => {
                repo.require_unoccupied(&branch).and(Err(error))
            }
            created => created,
        };
        let (reply, mode) = created.map_err(|error| {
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
