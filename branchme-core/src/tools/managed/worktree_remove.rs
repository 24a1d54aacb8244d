use super::{parsed, times, without_nulls};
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

impl Tool for Arguments {
    const NAME: &'static str = "worktree_remove";
    const DESCRIPTION: &'static str = "Remove a clean worktree that worktree_create made, with its ignored files and merged branch.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = &[Effect::Destroy, Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let request = RemoveManaged::new(
            parsed("worktreePath", Some(&self.worktree_path))?,
            self.keep_branch,
        );
        let named = super::repository(call, self.repo_path.as_ref())?;
        if !self.confirmed {
            return Err(Error::new(Code::NotConfirmed, "the removal is not confirmed")
                .with_hint("Ask the user, then pass confirmed: true."));
        }
        // From its own place, the caller can't remove the worktree that it is in.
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
            let details = json!({
                "repoPath": gone.main,
                "worktreePath": worktree.path,
                "branch": worktree.head.branch,
                "branchStatus": gone.branch,
                "kept": shapes::kept_object(&gone.removed.kept),
            });
            Reply::new(text, without_nulls(details.merge([times(&gone.managed)])))
        })
    }
}
