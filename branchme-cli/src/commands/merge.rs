use branchme_core::repo::Paused;
use branchme_core::{BranchName, Reply, Repo};
use camino::Utf8PathBuf;
use serde_json::Value;

use super::prelude::*;
use crate::app::target_branch;

/// Merge a branch into another, in whichever worktree has that one checked out
#[derive(Args)]
#[command(after_help = "A conflict exits with 1, and changes nothing without --keep-conflicts.

Examples:
  branchme merge                           This branch into the default branch
  branchme merge fix-login --into release
  branchme merge --keep-conflicts          Then edit the files, and:
  branchme merge --continue")]
pub(crate) struct Arguments {
    /// The branch to merge [default: the current one]
    branch: Option<String>,
    /// The branch to merge into [default: the default branch]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Leave conflicts in the files, to be resolved
    #[arg(long)]
    keep_conflicts: bool,
    /// Commit the paused merge, once no conflict markers remain
    #[arg(long = "continue", conflicts_with_all = ["branch", "keep_conflicts", "abort"])]
    conclude: bool,
    /// Give up the paused merge
    #[arg(long, conflicts_with_all = ["branch", "keep_conflicts"])]
    abort: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let repo = app.session.repo()?;
        if self.conclude || self.abort { self.end(app, &repo) } else { self.begin(app, &repo) }
    }

    fn begin(&self, app: &App, repo: &Repo) -> Outcome {
        let source: BranchName = match &self.branch {
            Some(name) => name.parse()?,
            None => repo.head()?.require_branch()?.clone(),
        };
        let target = target_branch(repo, self.into.as_deref())?;
        if source == target {
            let error = Error::invalid(format_args!("name the branch to merge into {target}"));
            return Err(Failure::new(
                error,
                Some(Remedy::new("to see the candidates", app.branchme(["list"]))),
            ));
        }
        let worktree = checkout_of(repo, &target)?;
        let arguments = json!({
            "sourceBranch": source,
            "targetBranch": target,
            "keepConflicts": self.keep_conflicts,
            "worktreePath": worktree,
        });
        let reply = app.call("integrate_branch", arguments)?;
        Ok(present(app, &reply, &reply.details))
    }

    /// Ends the merge that is paused here, or else where [`Self::begin`] would have left one.
    fn end(&self, app: &App, repo: &Repo) -> Outcome {
        let worktree = if self.into.is_none() && repo.paused()?.contains(&Paused::Merge) {
            None
        } else {
            checkout_of(repo, &target_branch(repo, self.into.as_deref())?)?
        };
        let (action, done) =
            if self.abort { ("abort", "Aborted") } else { ("conclude", "Committed") };
        let reply =
            app.call("conclude_merge", json!({ "action": action, "worktreePath": worktree }))?;
        app.present(&reply, || {
            let branch = paint(NAME, detail(&reply.details["branch"]));
            ui::narrate(format_args!("{done} the merge into {branch}"));
        });
        Ok(ExitCode::SUCCESS)
    }
}

/// Shows a reply in which `merge` has the details of `integrate_branch`.
pub(super) fn present(app: &App, reply: &Reply, merge: &Value) -> ExitCode {
    let status = detail(&merge["status"]);
    let [from, into] =
        ["sourceBranch", "targetBranch"].map(|key| paint(NAME, detail(&merge["request"][key])));
    let conflicts = || conflicting_paths(&merge["conflict"]);
    app.present(reply, || match status {
        "already_integrated" => ui::narrate(format_args!("{into} has {from} already")),
        "fast_forward" => ui::narrate(format_args!("Fast-forwarded {into} to {from}")),
        "conflict" => {
            ui::error(format_args!("{from} conflicts with {into} in {}", conflicts()));
            let again = CommandLine::again(&["--keep-conflicts"]);
            ui::hint("nothing changed; to resolve the conflicts", again);
        }
        "conflict_kept" => {
            let root = detail(&merge["worktreeRoot"]);
            ui::narrate(format_args!(
                "The merge of {from} into {into} is paused in {root} on conflicts in {}",
                conflicts()
            ));
            let conclude = CommandLine::new("branchme").within(Some(root));
            ui::hint("once they are resolved", conclude.args(["merge", "--continue"]));
        }
        _ => ui::narrate(format_args!("Merged {from} into {into}")),
    });
    let is_conflict = matches!(status, "conflict" | "conflict_kept");
    if is_conflict { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn checkout_of(repo: &Repo, branch: &BranchName) -> Result<Option<Utf8PathBuf>> {
    Ok(repo.worktree_with(branch)?.map(|worktree| worktree.path))
}

fn conflicting_paths(conflict: &Value) -> String {
    let listed = conflict["paths"].as_array().map(Vec::as_slice).unwrap_or_default();
    let total = listed.len() + conflict["omitted"].as_u64().unwrap_or(0) as usize;
    text::enumerate(listed.iter().take(20).map(|item| detail(&item["path"])), total)
}
