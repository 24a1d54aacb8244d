use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    /// Default: origin
    remote: Option<RemoteName>,
    /// Default: branchName
    remote_branch: Option<BranchName>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repo_root: String,
    branch_name: BranchName,
    previous_branch: Option<BranchName>,
    head: ObjectId,
    upstream: BranchName,
}

pub(super) struct TrackBranchTool;

impl Tool for TrackBranchTool {
    const NAME: &'static str = "track_branch";
    const DESCRIPTION: &'static str =
        "Fetch a remote branch and switch a clean checkout to a new local branch that follows it.";
    const EFFECTS: &'static [Effect] = ops::TrackBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let mut request = ops::TrackBranch::new(arguments.branch_name.clone());
        (request.remote, request.remote_branch) =
            (arguments.remote, arguments.remote_branch.unwrap_or(arguments.branch_name));
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.change(&repo, &request, |tracked| {
            let (upstream, head) = (tracked.fetched.short_name(), tracked.fetched.head);
            let details = Details {
                action: Self::NAME,
                repo_root: repo.location().to_string(),
                branch_name: request.branch.clone(),
                previous_branch: tracked.switched.from.branch,
                head,
                upstream: upstream.clone(),
            };
            Reply::new(
                format!(
                    "Switched to new branch {} at {head}, following {}.",
                    quoted(&request.branch),
                    quoted(upstream)
                ),
                details,
            )
        })
    }
}
