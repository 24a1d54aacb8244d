use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "change_branch";
    const DESCRIPTION: &'static str = "Switch a clean checkout to an existing local branch.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        let request = ops::ChangeBranch::new(self.branch_name);
        call.change(&repo, &request, |switched| {
            let details = json!({
                "repoRoot": repo.location(),
                "previousBranch": switched.from.branch,
                "previousDetached": switched.from.branch.is_none(),
                "currentBranch": request.branch,
                "hasChangesBeforeSwitch": false,
                "head": switched.to.commit,
            });
            Reply::new(format!("Switched to branch {}.", quoted(&request.branch)), details)
        })
    }
}
