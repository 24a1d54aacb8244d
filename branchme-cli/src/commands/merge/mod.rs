mod queue;

use branchme_core::ops::{EndMerge, FindWorktree, Integration, MergeWork, MergedWork};
use branchme_core::{BranchName, Receipt};

use super::prelude::*;

/// Merge branches into another, in whichever worktree has that one checked out
#[derive(Args)]
#[command(group = clap::ArgGroup::new("queued").multiple(true).conflicts_with_all(["keep_conflicts", "conclude", "abort"]))]
#[command(
    after_help = "Where branchme.check is set, only what passes it lands on the default branch. Of several branches,
those that conflict or fail are left. It exits with 0 if all landed, 3 if some and 1 if none.

Examples:
  branchme merge                           This branch into its base
  branchme merge fix-login --into release
  branchme merge --all --squash --remove   Every finished branch, each as one commit
  branchme merge a b c --check 'npm test'
  branchme merge --keep-conflicts          Then edit the files, and:
  branchme continue"
)]
pub(crate) struct Arguments {
    /// The branches to merge [default: the current one]
    branch: Vec<String>,
    /// Every branch that has work of its own and a clean, idle worktree. It shows them first
    #[arg(long, group = "queued", conflicts_with = "branch")]
    all: bool,
    /// With --all, don't ask on a terminal
    #[arg(long, short, requires = "all")]
    yes: bool,
    /// Make one commit of each branch
    #[arg(long, group = "queued")]
    squash: bool,
    /// Remove each branch that lands, and its worktree, where that loses nothing
    #[arg(long, group = "queued")]
    remove: bool,
    /// The shell command that the result must pass [default: branchme.check]
    #[arg(long, value_name = "COMMAND", group = "queued", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    check: Option<String>,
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
        let is_queued =
            self.branch.len() > 1 || self.all || self.squash || self.remove || self.check.is_some();
        match (self.conclude || self.abort, is_queued) {
            (true, _) => self.end(app),
            (_, true) => queue::run(&self, app),
            _ => self.begin(app),
        }
    }

    fn begin(&self, app: &App) -> Outcome {
        let mut request = MergeWork::default();
        (request.source, request.target) =
            (parsed(&self.branch.first().cloned())?, parsed(&self.into)?);
        request.keep_conflicts = self.keep_conflicts;
        let receipt = app.run(&request).map_err(|error| {
            let remedy = match error.code() {
                Code::InvalidArguments => {
                    Some(Remedy::new("to see the candidates", app.branchme(["list"])))
                }
                Code::ProtectedBranch => Some(publish_instead(app, request.source.clone())),
                Code::CheckFailed => error.facts().get("branch").and_then(|it| {
                    Some(queue::way_to_mend(self, app, &it.as_str()?.parse().ok()?))
                }),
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
