use crate::tools::merge::integrate_branch;
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Such as main, not origin/main
    base_branch: BranchName,
    /// Default: origin
    #[serde(skip_serializing_if = "Option::is_none")]
    remote: Option<RemoteName>,
    /// Leave conflicts to resolve, then call conclude_merge
    #[serde(skip_serializing_if = "Option::is_none")]
    keep_conflicts: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    request: Arguments,
    status: integrate_branch::Status,
    integration: integrate_branch::Details,
}

pub(super) struct UpdateFromBaseTool;

impl Tool for UpdateFromBaseTool {
    const NAME: &'static str = "update_from_base";
    const DESCRIPTION: &'static str = "Fetch the base branch and merge it into the current one. Safe for a pushed branch, unlike a rebase.";
    const EFFECTS: &'static [Effect] = ops::UpdateFromBase::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let mut request = ops::UpdateFromBase::new(arguments.base_branch.clone());
        (request.remote, request.keep_conflicts) =
            (arguments.remote.clone(), arguments.keep_conflicts.unwrap_or_default());
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.change(&repo, &request, |updated| reply(arguments, &repo, &updated))
    }
}

fn reply(request: Arguments, repo: &Repo, updated: &ops::Updated) -> Reply<Details> {
    let source = updated.fetched.short_name();
    integrate_branch::reply(repo, &source, &updated.branch, &updated.merged).map(|integration| {
        Details {
            action: UpdateFromBaseTool::NAME,
            request,
            status: integration.status,
            integration,
        }
    })
}
