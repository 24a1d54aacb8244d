use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    /// Branch, origin/x, tag or id; needs a clean checkout
    base_ref: Option<Base>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_root: String,
    previous_branch: Option<BranchName>,
    new_branch: BranchName,
    head: Option<ObjectId>,
}

pub(super) struct CreateBranchTool;

impl Tool for CreateBranchTool {
    const NAME: &'static str = "create_branch";
    const DESCRIPTION: &'static str =
        "Create a branch and switch to it. Without baseRef it starts at HEAD and edits come along.";
    const EFFECTS: &'static [Effect] = ops::CreateBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let request = ops::CreateBranch::new(arguments.branch_name).from(arguments.base_ref);
        call.change(&repo, &request, |switched| {
            let at = switched.to.commit.map(|commit| format!(" at {commit}")).unwrap_or_default();
            let details = Details {
                repo_root: repo.location().to_string(),
                previous_branch: switched.from.branch,
                new_branch: request.branch.clone(),
                head: switched.to.commit,
            };
            Reply::new(
                format!("Created branch {}{at} and switched to it.", quoted(&request.branch)),
                details,
            )
        })
    }
}
