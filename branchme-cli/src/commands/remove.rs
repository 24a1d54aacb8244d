use branchme_core::ops::{BranchDeletion, FinishWork, Finished, Removed, RetireBranch};

use super::prelude::*;
use super::shell_init;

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
    /// The branch that must have its work [default: its base]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Also delete ignored files, such as .env
    #[arg(long)]
    delete_ignored: bool,
    /// Also drop uncommitted changes
    #[arg(long)]
    discard_changes: bool,
    /// Delete the branch even if it is not merged, or is long-lived
    #[arg(long)]
    delete_unmerged: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = FinishWork::at(app.absolute(&self.worktree)?);
        (request.branch, request.into) = (self.worktree.parse().ok(), parsed(&self.into)?);
        request.delete_ignored = self.delete_ignored;
        request.discard_changes = self.discard_changes;
        request.deletion = match (self.keep_branch, self.delete_unmerged) {
            (true, _) => BranchDeletion::Never,
            (_, true) => BranchDeletion::Always,
            _ => BranchDeletion::IfMerged,
        };
        let removed = match app.run(&request) {
            // The shell can follow us out of it.
            Err(error) if error.code() == Code::CurrentWorktree && shell_init::is_in_use() => {
                let (folder, way_out) = (app.absolute(".")?, app.session.way_out()?);
                let removed = app.change(|session| session.moved_to(way_out.clone()).run(&request));
                shell_init::leave_if_gone(folder.as_std_path(), way_out.as_str());
                removed
            }
            removed => removed,
        };
        let receipt = removed.map_err(|error| {
            let remedy = self.remedy(&error, app);
            Failure::new(error, remedy)
        })?;

        let Finished { removed, branch, retired, .. } = &receipt.outcome;
        let refusal = retired.as_ref().and_then(|retired| retired.as_ref().err());
        let has_failed = refusal.is_some_and(|error| !RetireBranch::is_kept(error));
        let code = app.present(&receipt, || {
            removed.iter().for_each(narrate_removal);
            if let Some(branch) = branch.as_ref().map(|branch| paint(NAME, branch)) {
                let Some(error) = refusal else {
                    ui::narrate(format_args!("Deleted branch {branch}"));
                    return suggest_undo(app, receipt.operation_id.as_ref());
                };
                let verb = if has_failed { "Failed to delete" } else { "Kept" };
                ui::narrate(format_args!("{verb} branch {branch}: {error}"));
                return Remedy::usual(error, app).show();
            }
            suggest_undo(app, receipt.operation_id.as_ref());
        })?;
        Ok(if has_failed { ExitCode::from(3) } else { code })
    }

    fn remedy(&self, error: &Error, app: &App) -> Option<Remedy> {
        let fact = |key: &str| error.facts().get(key);
        let (purpose, command) = match error.code() {
            Code::DirtyWorktree if fact("hasIgnored")? == true && !self.delete_ignored => (
                "commit them, or to drop them and the ignored files",
                CommandLine::again(&["--discard-changes", "--delete-ignored"]),
            ),
            Code::DirtyWorktree => {
                ("commit them, or to drop them", CommandLine::again(&["--discard-changes"]))
            }
            Code::IgnoredFiles => ("to delete them too", CommandLine::again(&["--delete-ignored"])),
            Code::CurrentWorktree => {
                let leave = CommandLine::new("cd").args([app.session.way_out().ok()?.as_str()]);
                let again = self.by_path(fact("worktreePath")?.as_str()?);
                ("to remove it from outside", leave.and(again))
            }
            Code::ProtectedBranch => ("to see the other worktrees", app.branchme(["list"])),
            _ => return None,
        };
        Some(Remedy::new(purpose, command))
    }

    /// This command in a form that means the same in any worktree.
    fn by_path(&self, root: &str) -> CommandLine {
        CommandLine::new("branchme")
            .args(["remove", root])
            .args(self.into.iter().flat_map(|into| ["--into", into]))
            .args(self.keep_branch.then_some("--keep-branch"))
            .args(self.delete_ignored.then_some("--delete-ignored"))
            .args(self.discard_changes.then_some("--discard-changes"))
            .args(self.delete_unmerged.then_some("--delete-unmerged"))
    }
}

/// Says that a worktree is gone, what is kept of it, and what is not.
pub(super) fn narrate_removal(Removed { worktree, kept, unsaved, .. }: &Removed) {
    ui::narrate(format_args!("Removed worktree {}", safe(&worktree.path)));
    kept.iter().for_each(|kept| ui::narrate(safe(kept)));
    if !unsaved.is_empty() {
        let paths = text::enumerate(unsaved.iter().take(10), unsaved.len());
        ui::narrate(format_args!("Deleted for good, as disposable: {}", safe(paths)));
    }
}

fn suggest_undo(app: &App, id: Option<&branchme_core::journal::OperationId>) {
    if let Some(id) = id {
        ui::hint("to take this back", app.branchme(["undo", id.as_str()]));
    }
}
