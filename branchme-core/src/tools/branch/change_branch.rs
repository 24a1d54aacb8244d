use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_root: String,
    previous_branch: Option<BranchName>,
    previous_detached: bool,
    current_branch: BranchName,
    head: Option<ObjectId>,
}

pub(super) struct ChangeBranchTool;

impl Tool for ChangeBranchTool {
    const NAME: &'static str = "change_branch";
    const DESCRIPTION: &'static str = "Switch a clean checkout to an existing local branch.";
    const EFFECTS: &'static [Effect] = ops::ChangeBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let request = ops::ChangeBranch::new(arguments.branch_name);
        call.change(&repo, &request, |switched| {
            let details = Details {
                repo_root: repo.location().to_string(),
                previous_detached: switched.from.branch.is_none(),
                previous_branch: switched.from.branch,
                current_branch: request.branch.clone(),
                head: switched.to.commit,
            };
            Reply::new(format!("Switched to branch {}.", quoted(&request.branch)), details)
        })
    }
}
