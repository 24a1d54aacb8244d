use branchme_core::ops::{SyncStrategy, SyncWork, Synced};

use super::prelude::*;

/// Fetch the base branch and bring it into the current one
#[derive(Args)]
#[command(after_help = "On the base branch itself it only fast-forwards. A conflict exits with 1.

Examples:
  branchme sync                      Merge the remote's default branch
  branchme sync release --rebase
  branchme sync --keep-conflicts     Then edit the files, and: branchme merge --continue")]
pub(crate) struct Arguments {
    /// The branch on the remote [default: the default branch]
    base: Option<String>,
    /// The remote [default: origin, or the only one]
    #[arg(long)]
    remote: Option<String>,
    /// Replay this branch's commits on the base, instead of merging
    #[arg(long, conflicts_with = "keep_conflicts")]
    rebase: bool,
    /// Leave conflicts in the files, to be resolved
    #[arg(long)]
    keep_conflicts: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = SyncWork::default();
        (request.base, request.remote) = (parsed(&self.base)?, parsed(&self.remote)?);
        request.strategy = match (self.rebase, self.keep_conflicts) {
            (true, _) => SyncStrategy::Rebase,
            (_, true) => SyncStrategy::MergeKeepingConflicts,
            _ => SyncStrategy::Merge,
        };
        let receipt = app.run(&request)?;
        let (branch, base, has_moved, [verb, preposition]) = match &receipt.outcome {
            Synced::Merged(_, ops::Updated { branch, fetched, merged, .. }) => {
                let root = app.session.repo()?.location().to_owned();
                return super::merge::present(
                    app,
                    &receipt,
                    [&fetched.short_name(), branch],
                    merged,
                    &root,
                );
            }
            Synced::Pulled(ops::Pulled { branch, fetched, merged, .. }) => {
                let has_moved = merged.target_after != merged.target_before;
                (branch, fetched.short_name(), has_moved, ["Fast-forwarded", "to"])
            }
            Synced::Rebased(_, done, onto) => {
                (&done.branch, onto.clone(), done.after != done.before, ["Rebased", "onto"])
            }
        };
        let [branch, base] = [branch, &base].map(|name| paint(NAME, name));
        app.present(&receipt, || match has_moved {
            true => ui::narrate(format_args!("{verb} {branch} {preposition} {base}")),
            false => ui::narrate(format_args!("{branch} has {base} already")),
        })
    }
}
