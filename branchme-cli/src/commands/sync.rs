use branchme_core::Repo;

use super::merge;
use super::prelude::*;
use crate::app::target_branch;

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
        let repo = app.session.repo()?;
        let base = target_branch(&repo, self.base.as_deref())?;
        if self.rebase {
            let fetched =
                app.call("fetch_branch", json!({ "remote": self.remote, "branch": base }))?;
            fetched.warnings.iter().for_each(ui::warn);
            let onto =
                detail(&fetched.details["remoteTrackingRef"]).trim_start_matches("refs/remotes/");
            // Without a base, the commits that the upstream has dropped are left behind.
            let upstream = repo.head()?.branch.and_then(|branch| repo.upstream(&branch));
            let is_upstream = upstream.is_some_and(|upstream| upstream.short_name() == onto);
            return move_branch(
                app,
                &repo,
                "rebase_branch",
                json!({ "baseRef": (!is_upstream).then_some(onto) }),
                "Rebased",
                "onto",
            );
        }
        if repo.head()?.branch.as_ref() == Some(&base) && self.remote.is_none() {
            return move_branch(app, &repo, "pull_branch", json!({}), "Fast-forwarded", "to");
        }
        let arguments = json!({ "baseBranch": base, "remote": self.remote, "keepConflicts": self.keep_conflicts });
        let reply = app.call("update_from_base", arguments)?;
        Ok(merge::present(app, &reply, &reply.details["integration"]))
    }
}

fn move_branch(
    app: &App,
    repo: &Repo,
    tool: &str,
    arguments: serde_json::Value,
    verb: &str,
    preposition: &str,
) -> Outcome {
    let before = repo.head()?.commit;
    let reply = app.call(tool, arguments)?;
    app.present(&reply, || {
        let [branch, base] =
            ["currentBranch", "upstream"].map(|key| paint(NAME, detail(&reply.details[key])));
        if reply.details["head"] == json!(before) {
            ui::narrate(format_args!("{branch} has {base} already"));
        } else {
            ui::narrate(format_args!("{verb} {branch} {preposition} {base}"));
        }
    });
    Ok(ExitCode::SUCCESS)
}
