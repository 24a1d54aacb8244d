use branchme_core::repo::Worktree;
use branchme_core::{BranchName, Reply, Repo};

use super::prelude::*;
use crate::app::target_branch;

/// Remove a worktree, and its branch if that is merged
#[derive(Args)]
#[command(
    after_help = "Files with no other copy are kept for `branchme undo`, at any size. Disposable ones, such
as node_modules, are deleted.

Examples:
  branchme remove fix-login
  branchme remove ../hotfix --into release --delete-ignored"
)]
pub(crate) struct Arguments {
    /// Its branch or its path. For a branch with no worktree, only the branch goes
    worktree: String,
    /// Keep the branch even if it is merged
    #[arg(long, conflicts_with_all = ["into", "delete_unmerged"])]
    keep_branch: bool,
    /// The branch that must have its work [default: the default branch]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Also delete ignored files, such as .env
    #[arg(long)]
    delete_ignored: bool,
    /// Also drop uncommitted changes
    #[arg(long)]
    discard_changes: bool,
    /// Delete the branch even if it is not merged
    #[arg(long)]
    delete_unmerged: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let repo = app.session.repo()?;
        if let Some(into) = &self.into {
            repo.require_branch(&into.parse()?)?;
        }
        let named = self.worktree.parse::<BranchName>().ok();
        let by_branch = named.as_ref().map(|branch| repo.worktree_with(branch)).transpose()?;
        let worktree = match by_branch.flatten() {
            Some(worktree) => Some(worktree),
            None => repo.find_worktree(&app.absolute(&self.worktree)?.resolved()?)?,
        };
        match (worktree, named) {
            (Some(worktree), _) => self.remove(app, &repo, &worktree),
            (None, Some(branch)) if !self.keep_branch && repo.find_branch(&branch)?.is_some() => {
                let retired = self.retire(app, &repo, &branch)?;
                app.present(&retired, || narrate_deletion(&branch));
                Ok(ExitCode::SUCCESS)
            }
            _ => {
                let name = text::quoted(&self.worktree);
                let message = format_args!("no worktree has the branch or path {name}");
                Err(Error::new(Code::WorktreeNotFound, message).into())
            }
        }
    }

    fn remove(&self, app: &App, repo: &Repo, worktree: &Worktree) -> Outcome {
        let arguments = json!({
            "worktreePath": worktree.path,
            "deleteIgnored": self.delete_ignored,
            "discardChanges": self.discard_changes,
        });
        let mut reply = app.call("remove_worktree", arguments).map_err(|error| {
            let remedy = self.remedy(&error, repo, worktree);
            Failure::new(error, remedy)
        })?;

        let branch = worktree.head.branch.as_ref().filter(|_| worktree.head.commit.is_some());
        let retirement = branch
            .filter(|_| !self.keep_branch)
            .map(|branch| (branch, self.retire(app, repo, branch)));
        reply.details["retirement"] = match &retirement {
            None => json!(null),
            Some((_, Ok(retired))) => ui::success(retired),
            Some((_, Err(error))) => json!({ "ok": false, "error": error }),
        };
        app.present(&reply, || {
            ui::narrate(format_args!("Removed worktree {}", safe(&worktree.path)));
            narrate_kept(&reply.details);
            match &retirement {
                None => suggest_undo(app, &[&reply]),
                Some((branch, Ok(retired))) => {
                    retired.warnings.iter().for_each(ui::warn);
                    narrate_deletion(branch);
                    suggest_undo(app, &[retired, &reply]);
                }
                Some((branch, Err(error))) => {
                    let verb =
                        if ops::RetireBranch::is_kept(error) { "Kept" } else { "Failed to delete" };
                    ui::narrate(format_args!("{verb} branch {}: {error}", paint(NAME, branch)));
                    Remedy::usual(error, app).show();
                }
            }
        });
        Ok(match &retirement {
            Some((_, Err(error))) if !ops::RetireBranch::is_kept(error) => ExitCode::from(3),
            _ => ExitCode::SUCCESS,
        })
    }

    fn retire(&self, app: &App, repo: &Repo, branch: &BranchName) -> Result<Reply> {
        let target = target_branch(repo, self.into.as_deref())?;
        if *branch == target {
            let message = format_args!("{branch} is the branch that work is merged into");
            return Err(Error::new(Code::DefaultBranch, message));
        }
        let arguments = json!({
            "branchName": branch,
            "expectedHead": repo.require_branch(branch)?,
            "targetBranch": target,
            "force": self.delete_unmerged,
        });
        app.call("retire_branch", arguments)
    }

    fn remedy(&self, error: &Error, repo: &Repo, worktree: &Worktree) -> Option<Remedy> {
        let needs_both =
            error.facts().get("hasIgnored") == Some(&json!(true)) && !self.delete_ignored;
        let (purpose, command) = match error.code() {
            Code::DirtyWorktree if needs_both => (
                "commit them, or to drop them and the ignored files",
                CommandLine::again(&["--discard-changes", "--delete-ignored"]),
            ),
            Code::DirtyWorktree => {
                ("commit them, or to drop them", CommandLine::again(&["--discard-changes"]))
            }
            Code::IgnoredFiles => ("to delete them too", CommandLine::again(&["--delete-ignored"])),
            Code::CurrentWorktree => (
                "to remove it from outside",
                CommandLine::new("cd")
                    .args([repo.main_worktree().path])
                    .and(self.by_path(worktree)),
            ),
            _ => return None,
        };
        Some(Remedy::new(purpose, command))
    }

    /// This command in a form that means the same in any worktree.
    fn by_path(&self, worktree: &Worktree) -> CommandLine {
        CommandLine::new("branchme")
            .args(["remove", worktree.path.as_str()])
            .args(self.into.iter().flat_map(|into| ["--into", into]))
            .args(self.keep_branch.then_some("--keep-branch"))
            .args(self.delete_ignored.then_some("--delete-ignored"))
            .args(self.discard_changes.then_some("--discard-changes"))
            .args(self.delete_unmerged.then_some("--delete-unmerged"))
    }
}

/// Says what a removal with these `details` has kept, and until when.
pub(super) fn narrate_kept(details: &serde_json::Value) {
    if let Some(summary) = details["kept"]["summary"].as_str() {
        ui::narrate(safe(summary));
    }
    if let Some(paths) = details["unsavedPaths"].as_array().filter(|paths| !paths.is_empty()) {
        let paths = text::enumerate(paths.iter().take(10).map(detail), paths.len());
        ui::narrate(format_args!("Deleted for good, as disposable: {}", safe(paths)));
    }
}

fn narrate_deletion(branch: &BranchName) {
    ui::narrate(format_args!("Deleted branch {}", paint(NAME, branch)));
}

fn suggest_undo(app: &App, newest_first: &[&Reply]) {
    let ids = newest_first.iter().filter_map(|reply| reply.operation_id.as_ref());
    if let Some(undo) = ids.map(|id| app.branchme(["undo", id.as_str()])).reduce(CommandLine::and) {
        ui::hint("to take this back", undo);
    }
}
