use branchme_core::ops::bare::Layout;
use branchme_core::{BranchName, Reply, Repo};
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
        let branch: BranchName = self.branch.parse()?;
        let repo = app.session.repo()?;
        let is_new = repo.find_branch(&branch)?.is_none();
        let created = if self.path.is_none() && Layout::of(&repo).is_some() {
            app.call("worktree", json!({ "action": "create", "branch": branch, "from": self.from }))
        } else {
            self.create(app, &repo, &branch, is_new || self.from.is_some())
        };
        let reply = created.map_err(|error| {
            let remedy = (error.code() == Code::BranchExists).then(|| {
                Remedy::new("to use the branch as it is", app.branchme(["new", branch.as_str()]))
            });
            Failure::new(error, remedy)
        })?;
        let details = &reply.details;
        let path = details.pointer("/worktree/path").unwrap_or(&details["handoff"]["cwd"]);
        super::shell_init::change_directory(detail(path));
        app.present(&reply, || {
            let mode = if is_new { "new" } else { "existing" };
            ui::narrate(format_args!("Made a worktree on {mode} branch {}", paint(NAME, &branch)));
            ui::answer_raw(detail(path).to_owned());
        });
        Ok(ExitCode::SUCCESS)
    }

    fn create(&self, app: &App, repo: &Repo, branch: &BranchName, is_new: bool) -> Result<Reply> {
        let path = match &self.path {
            Some(path) => app.absolute(path)?,
            None => {
                let path = ops::default_path(repo, branch)?;
                // A removed `feat/x` leaves the empty folder `feat`.
                let _ = std::fs::remove_dir(&*path);
                path
            }
        };
        let create = |mode| {
            let arguments = json!({
                "worktreePath": path,
                "branchName": branch,
                "branchMode": mode,
                "baseRef": self.from,
                "provision": true,
            });
            app.call("create_worktree", arguments)
        };
        match create(if is_new { "new" } else { "existing" }) {
            // The branch belonged to a half-made worktree, which the call has cleared away.
            Err(error) if error.code() == Code::BranchNotFound => create("new"),
            // Say where the branch is, rather than that its usual folder is taken.
            Err(error) if error.code() == Code::DestinationExists && !is_new => {
                repo.require_unoccupied(branch).and(Err(error))
            }
            created => created,
        }
    }
}
