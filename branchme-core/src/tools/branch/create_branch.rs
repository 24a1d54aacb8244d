use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    /// Commit id, branch or origin/x; needs a clean checkout
    base_ref: Option<Base>,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "create_branch";
    const DESCRIPTION: &'static str =
        "Create a branch and switch to it. Without baseRef it starts at HEAD and edits come along.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        let request = ops::CreateBranch::new(self.branch_name).from(self.base_ref);
        call.change(&repo, &request, |switched| {
            let at = switched.to.commit.map(|commit| format!(" at {commit}")).unwrap_or_default();
            let details = json!({
                "repoRoot": repo.location(),
                "previousBranch": switched.from.branch,
                "newBranch": request.branch,
                "head": switched.to.commit,
            });
            Reply::new(
                format!("Created branch {}{at} and switched to it.", quoted(&request.branch)),
                details,
            )
        })
    }
}
