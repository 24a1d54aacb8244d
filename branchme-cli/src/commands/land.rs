use branchme_core::ops::{LandWork, Landed, LandedWork, Progress};

use super::prelude::*;
use super::shell_init::change_directory;

/// Clean up after a branch that was merged on the remote: its worktree, itself, and the local target
#[derive(Args)]
#[command(
    after_help = "Ignored files go with the worktree, and are kept. One undo takes it all back.

Examples:
  branchme land                  This branch, even from inside its worktree
  branchme land fix-login --pr 12"
)]
pub(crate) struct Arguments {
    /// The branch that was merged [default: the current one]
    branch: Option<String>,
    /// The branch that it was merged into [default: its pull request's base, or its own]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// The remote [default: the one that the target follows, or origin]
    #[arg(long)]
    remote: Option<String>,
    /// The merged pull request [default: the branch's, if there is a token]
    #[arg(long, value_name = "NUMBER")]
    pr: Option<std::num::NonZeroU32>,
    /// Have the open pull requests that were stacked on it go into the target
    #[arg(long)]
    retarget: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = LandWork::default();
        (request.source, request.target) = (parsed(&self.branch)?, parsed(&self.into)?);
        (request.remote, request.pull_request) =
            (parsed(&self.remote)?, self.pr.map(|it| it.get().into()));
        request.retarget = self.retarget;
        let receipt = app.run(&request)?;
        let LandedWork { request, landed, way_out, .. } = &receipt.outcome;
        let way_out = way_out.as_ref().filter(|it| !change_directory(it.as_str()));
        app.present(&receipt, || {
            narrate(landed, &paint(NAME, &request.source), &paint(NAME, &request.target));
            let is_shared =
                landed.proof.refusal().is_some_and(|it| it.code() == Code::SharedBranch);
            for pull in &landed.stacked {
                let (fate, base) = if pull.retargeted {
                    ("now", &request.target)
                } else {
                    ("still", &request.source)
                };
                ui::narrate(format_args!(
                    "Pull request #{} {fate} goes into {}",
                    pull.number,
                    paint(NAME, base)
                ));
            }
            if !self.retarget && !landed.stacked.is_empty() {
                let again = [
                    "land",
                    request.source.as_str(),
                    "--into",
                    request.target.as_str(),
                    "--retarget",
                ];
                ui::hint(
                    "to change that",
                    CommandLine::new("branchme").within(Some(&landed.root)).args(again),
                );
            }
            if !landed.children.is_empty() {
                let sync = CommandLine::new("branchme").within(Some(&landed.root));
                ui::hint("to move what was stacked on it", sync.args(["sync", "--all"]));
            }
            if let Some(folder) = way_out {
                let go = CommandLine::new("cd").args([folder.as_str()]);
                ui::hint("this folder is gone; to go on", go);
            } else if landed.proof.refusal().is_some_and(|it| it.code() == Code::NotMerged) {
                ui::hint("once it is pushed and merged on the remote", CommandLine::again(&[]));
            } else if is_shared {
                ui::hint(
                    "to only remove its worktree",
                    app.branchme(["remove", request.source.as_str()]),
                );
            } else if !landed.is_complete() {
                ui::hint("once that is mended", CommandLine::again(&[]));
            }
        })
    }
}

fn narrate(landed: &Landed, source: &str, target: &str) {
    fn step<T>(progress: &Progress<T>, done: std::fmt::Arguments<'_>) {
        match progress {
            Progress::Done(_) => ui::narrate(done),
            Progress::Refused(cause) => ui::error(cause),
            _ => {}
        }
    }

    let Landed { cwd, fetch, proof, worktree, .. } = landed;
    [cwd.refusal(), fetch.refusal(), proof.refusal()].into_iter().flatten().for_each(ui::error);
    if matches!(proof, Progress::NotNeeded) {
        ui::narrate(format_args!("There is no branch {source} any more"));
    }
    worktree.refusal().into_iter().for_each(ui::error);
    landed.removed.iter().for_each(super::remove::narrate_removal);
    step(&landed.checkout, format_args!("Switched the main worktree to {target}"));
    if worktree.refusal().and(landed.branch.refusal()).is_some() {
        ui::narrate(format_args!("Kept branch {source} with its worktree"));
    } else {
        step(&landed.branch, format_args!("Deleted branch {source}"));
    }
    for child in &landed.children {
        ui::narrate(format_args!("The base of {} is now {target}", paint(NAME, child)));
    }
    step(&landed.target_sync, format_args!("Fast-forwarded {target}"));
}
