use branchme_core::{AbsolutePath, BranchName, Envelope};
use serde_json::Value;

use super::prelude::*;
use crate::app::target_branch;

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
    /// The branch that it was merged into [default: its pull request's base, or the default branch]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// The remote [default: the one that the target follows, or origin]
    #[arg(long)]
    remote: Option<String>,
    /// The merged pull request [default: the branch's, if there is a token]
    #[arg(long, value_name = "NUMBER")]
    pr: Option<u32>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let repo = app.session.repo()?;
        let source: BranchName = match &self.branch {
            Some(name) => name.parse()?,
            None => repo.head()?.require_branch()?.clone(),
        };
        // Without GitHub, the commits themselves must be the proof.
        let asked =
            self.pr.map_or(json!({ "headBranch": source }), |number| json!({ "number": number }));
        let found = app
            .call("pull_request_status", asked)
            .map_or(Value::Null, |status| status.details["pullRequest"].clone());
        let merged = if found["merged"] == true { found } else { Value::Null };
        let target = target_branch(&repo, self.into.as_deref().or(merged["base"].as_str()))?;
        let number = self.pr.map(u64::from).or(merged["number"].as_u64());

        let main = repo.main_worktree();
        let is_inside =
            repo.head()?.branch.as_ref() == Some(&source) && repo.git_dir() != repo.common_dir();
        let session = if is_inside {
            app.session.moved_to(AbsolutePath::new(&main.path)?)
        } else {
            app.session.clone()
        };
        // Beside a fork, the work arrives on the remote that the target follows.
        let followed = repo.config().get(&format!("branch.{target}.remote"));
        let remote =
            self.remote.as_deref().or(followed.filter(|name| repo.remotes().contains(name)));
        let land = |number: Option<u64>| {
            let arguments = json!({
                "sourceBranch": source,
                "targetBranch": target,
                "remote": remote,
                "pullRequestNumber": number,
            });
            app.change(|_| session.call("land_branch", arguments)).into_result()
        };
        let mut reply = land(number)?;
        // The one that we found may be from an earlier branch of this name.
        let mut steps = reply.details["steps"].as_array().into_iter().flatten();
        if self.pr.is_none() && steps.any(|step| step["code"] == "pull_request_mismatch") {
            reply = land(None)?;
        }

        let is_stranded = is_inside
            && reply.details["worktree"]["outcome"] == "removed"
            && !super::shell_init::change_directory(main.path.as_str());
        app.present(&reply, || {
            let details = &reply.details;
            narrate(details, &source, &target);
            if is_stranded {
                ui::hint(
                    "this folder is gone; to go on",
                    CommandLine::new("cd").args([&main.path]),
                );
            } else if details["complete"] != true {
                ui::hint("once that is mended", CommandLine::again(&[]));
            }
        });
        Ok(Envelope::from(reply).exit_code().into())
    }
}

fn narrate(details: &Value, source: &BranchName, target: &BranchName) {
    let (source, target, path) =
        (paint(NAME, source), paint(NAME, target), safe(detail(&details["worktree"]["path"])));
    for step in details["steps"].as_array().into_iter().flatten() {
        match (detail(&step["step"]), detail(&step["outcome"]), step["cause"].as_str()) {
            ("branch", "refused", _) if details["worktree"]["outcome"] == "refused" => {
                ui::narrate(format_args!("Kept branch {source} with its worktree"))
            }
            (.., Some(cause)) => ui::error(cause),
            ("ancestry", "absent", _) => {
                ui::narrate(format_args!("There is no branch {source} any more"))
            }
            ("worktree", "removed", _) => {
                ui::narrate(format_args!("Removed worktree {path}"));
                super::remove::narrate_kept(details);
            }
            ("checkout", "switched", _) => {
                ui::narrate(format_args!("Switched the main worktree to {target}"))
            }
            ("branch", "deleted", _) => ui::narrate(format_args!("Deleted branch {source}")),
            ("targetSync", "pull-ff" | "fetch-refspec", _) => {
                ui::narrate(format_args!("Fast-forwarded {target}"))
            }
            _ => {}
        }
    }
}
