use branchme_core::Base;
use branchme_core::ops::StartedFrom;
use camino::Utf8PathBuf;

use super::prelude::*;

/// Make a worktree for a branch, and print its path
#[derive(Args)]
#[command(
    after_help = r#"It links the files of .shared-env, and copies the ignored files that .worktreeinclude names.
In a bare layout it follows that layout's settings.

Examples:
  cd "$(branchme new fix-login)"
  branchme new fix-login --move    After beginning the work on the wrong branch
  branchme new hotfix --from origin/release --path ../hotfix"#
)]
pub(crate) struct Arguments {
    /// A new branch, an existing one that no worktree has, or a remote's, which is then followed
    branch: String,
    /// Where a new branch starts: a branch, which becomes its base, a tag or a commit [default:
    /// HEAD, or a bare layout's base branch]
    #[arg(long, value_name = "BASE")]
    from: Option<String>,
    /// Where the worktree goes [default: ../PROJECT.worktrees/BRANCH, or BRANCH in a bare layout]
    #[arg(long)]
    path: Option<Utf8PathBuf>,
    /// Take this worktree's uncommitted changes along
    #[arg(long = "move")]
    move_changes: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = ops::StartWork::new(self.branch.parse()?);
        request.from = parsed(&self.from)?;
        request.move_changes = self.move_changes;
        request.path = self.path.map(|path| app.absolute(path)).transpose()?;
        let receipt = app.run(&request).map_err(|error| {
            let candidate = error.facts().get("candidate").and_then(|name| name.as_str());
            let remedy = match error.code() {
                Code::BranchExists => Some(Remedy::new(
                    "to use the branch as it is",
                    app.branchme(["new", &self.branch]),
                )),
                Code::RemoteBranchNotFound => Some(Remedy::new(
                    "if it is new there",
                    app.git(["fetch"]).and(CommandLine::again(&[])),
                )),
                Code::Conflict => Some(Remedy::new(
                    "to start from the commit that the changes were made on",
                    app.branchme(["new", &self.branch, "--move", "--from", "HEAD"]),
                )),
                _ => candidate.map(|name| Remedy::new("to pick one", app.branchme(["new", name]))),
            };
            Failure::new(error, remedy)
        })?;
        let ops::Started { path, branch, from, moved, .. } = &receipt.outcome;
        super::shell_init::change_directory(path.as_str());
        app.present(&receipt, || {
            let name = paint(NAME, branch);
            let what = match from {
                Some(StartedFrom::Remote(remote)) => {
                    format!(
                        "new branch {name}, which follows {}",
                        paint(NAME, format_args!("{remote}/{branch}"))
                    )
                }
                Some(StartedFrom::Commit(commit, Base::Head | Base::Commit(_))) => {
                    format!("new branch {name}, from {}", commit.short())
                }
                Some(StartedFrom::Commit(commit, named)) => {
                    format!("new branch {name}, from {} at {}", paint(NAME, named), commit.short())
                }
                _ => format!("existing branch {name}"),
            };
            ui::narrate(format_args!("Made a worktree on {what}"));
            if self.move_changes {
                ui::narrate(format_args!(
                    "Moved {} there",
                    text::count(moved.len(), "uncommitted change")
                ));
            }
            ui::answer_raw(path.to_string());
        })
    }
}
