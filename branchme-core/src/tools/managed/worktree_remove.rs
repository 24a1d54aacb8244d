use super::{Times, parsed, times};
use crate::Code;
use crate::ops::managed::{BranchFate, RemoveManaged};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    worktree_path: String,
    /// Only when the user says so
    confirmed: bool,
    repo_path: Option<String>,
    #[serde(default)]
    keep_branch: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_path: String,
    worktree_path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<BranchName>,
    branch_status: BranchFate,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<shapes::Kept>,
    #[serde(flatten)]
    times: Times,
}

pub(super) struct WorktreeRemoveTool;

impl Tool for WorktreeRemoveTool {
    const NAME: &'static str = "worktree_remove";
    const DESCRIPTION: &'static str = "Remove a clean worktree that worktree_create made, with its ignored files and merged branch.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = RemoveManaged::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let request = RemoveManaged::new(
            parsed("worktreePath", Some(&arguments.worktree_path))?,
            arguments.keep_branch,
        );
        let named = super::repository(call, arguments.repo_path.as_ref())?;
        if !arguments.confirmed {
            return Err(Error::new(Code::NotConfirmed, "the removal is not confirmed")
                .with_hint("Ask the user, then pass confirmed: true."));
        }
        // The removal runs from the caller's worktree, so that removing that one is refused.
        let repo =
            call.here().ok().filter(|own| own.common_dir() == named.common_dir()).unwrap_or(named);
        call.change(&repo, &request, |gone| {
            let worktree = &gone.managed.worktree;
            let mut text = shapes::removal(&gone.removed);
            if let Some(branch) = &worktree.head.branch {
                let fate =
                    if gone.branch == BranchFate::Deleted { "is deleted" } else { "remains" };
                text += &format!("\nBranch {} {fate}.", quoted(branch));
            }
            let details = Details {
                repo_path: gone.main.to_string(),
                worktree_path: worktree.path.to_string(),
                branch: worktree.head.branch.clone(),
                branch_status: gone.branch,
                kept: shapes::kept_object(&gone.removed.kept),
                times: times(&gone.managed),
            };
            Reply::new(text, details)
        })
    }
}
