use branchme_core::ops::{EndMerge, FindWorktree, Integration, MergeWork, MergedWork};
use branchme_core::{BranchName, Receipt};

use super::prelude::*;

/// Merge a branch into another, in whichever worktree has that one checked out
#[derive(Args)]
#[command(after_help = "A conflict exits with 1, and changes nothing without --keep-conflicts.

Examples:
  branchme merge                           This branch into its base
  branchme merge fix-login --into release
  branchme merge --keep-conflicts          Then edit the files, and:
  branchme continue")]
pub(crate) struct Arguments {
    /// The branch to merge [default: the current one]
    branch: Option<String>,
    /// The branch to merge into [default: the merged branch's base]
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
        if self.conclude || self.abort { self.end(app) } else { self.begin(app) }
    }

    fn begin(&self, app: &App) -> Outcome {
        let mut request = MergeWork::default();
        (request.source, request.target) = (parsed(&self.branch)?, parsed(&self.into)?);
        request.keep_conflicts = self.keep_conflicts;
        let receipt = app.run(&request).map_err(|error| {
            let remedy = match error.code() {
                Code::InvalidArguments => {
                    Some(Remedy::new("to see the candidates", app.branchme(["list"])))
                }
                Code::ProtectedBranch => Some(publish_instead(app, request.source.clone())),
                _ => None,
            };
            Failure::new(error, remedy)
        })?;
        present(app, &receipt)
    }

    fn end(&self, app: &App) -> Outcome {
        let mut request = EndMerge::default();
        (request.target, request.abort) = (parsed(&self.into)?, self.abort);
        super::resume::end(app, &request)
    }
}

/// A protected branch takes work only from its remote.
fn publish_instead(app: &App, source: Option<BranchName>) -> Remedy {
    let holder = source.and_then(|branch| app.session.read(&FindWorktree::new(branch)).ok());
    let push = match holder {
        Some(worktree) => CommandLine::new("branchme").within(Some(worktree.path)).args(["push"]),
        None => app.branchme(["push"]),
    };
    Remedy::new("merge it on the remote instead, and then land it; to publish it", push)
}

fn present(app: &App, receipt: &Receipt<MergedWork>) -> Outcome {
    let MergedWork { request, root, merged, .. } = &receipt.outcome;
    let [from, into] = [&request.source, &request.target].map(|branch| paint(NAME, branch));
    let listed = |paths: &[_]| safe(text::enumerate(paths.iter().take(20), paths.len()));
    let code = app.present(receipt, || match &merged.status {
        Integration::AlreadyIntegrated => ui::narrate(format_args!("{into} has {from} already")),
        Integration::FastForward => ui::narrate(format_args!("Fast-forwarded {into} to {from}")),
        Integration::Conflict(paths) => {
            ui::error(format_args!("{from} conflicts with {into} in {}", listed(paths)));
            let again = CommandLine::again(&["--keep-conflicts"]);
            ui::hint("nothing changed; to resolve the conflicts", again);
        }
        Integration::ConflictKept(paths) => {
            ui::narrate(format_args!(
                "The merge of {from} into {into} is paused in {root} on conflicts in {}",
                listed(paths)
            ));
            let conclude = CommandLine::new("branchme").within(Some(root));
            ui::hint("once they are resolved", conclude.args(["continue"]));
        }
        _ => ui::narrate(format_args!("Merged {from} into {into}")),
    })?;
    let is_conflict =
        matches!(merged.status, Integration::Conflict(_) | Integration::ConflictKept(_));
    Ok(if is_conflict { ExitCode::FAILURE } else { code })
}
