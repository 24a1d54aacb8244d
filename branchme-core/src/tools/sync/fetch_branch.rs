use crate::ops::FetchBranch;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Only with branch. Default: origin
    remote: Option<RemoteName>,
    /// Default: the current upstream
    branch: Option<BranchName>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_root: String,
    remote: RemoteName,
    remote_ref: String,
    remote_tracking_ref: String,
    refspec: String,
    head: ObjectId,
    rewritten: bool,
    output: String,
    /// Only if `branch` was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<BranchName>,
    /// Only if `branch` was left out, as is `upstream`.
    #[serde(skip_serializing_if = "Option::is_none")]
    current_branch: Option<BranchName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upstream: Option<BranchName>,
}

pub(super) struct FetchBranchTool;

impl Tool for FetchBranchTool {
    const NAME: &'static str = "fetch_branch";
    const DESCRIPTION: &'static str =
        "Fetch one remote branch into its tracking ref. Changes no local branch or file.";
    const EFFECTS: &'static [Effect] = FetchBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let request = match (arguments.remote, arguments.branch.clone()) {
            (remote, Some(branch)) => FetchBranch::Named(remote, branch),
            (None, None) => FetchBranch::Upstream,
            (Some(_), None) => {
                return Err(Error::invalid(
                    "remote goes only with branch; fetch_remote fetches all branches",
                ));
            }
        };
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let current = repo.head()?.branch;
        call.change(&repo, &request, |fetched| {
            let is_upstream = arguments.branch.is_none();
            let details = Details {
                repo_root: repo.location().to_string(),
                remote: fetched.remote.clone(),
                remote_ref: fetched.branch.full_ref(),
                remote_tracking_ref: fetched.tracking_ref.clone(),
                refspec: fetched.refspec(),
                head: fetched.head,
                rewritten: fetched.update.as_ref().is_some_and(|update| update.was_rewritten),
                output: shapes::output(&fetched.output),
                branch: arguments.branch,
                current_branch: current.filter(|_| is_upstream),
                upstream: is_upstream.then(|| fetched.short_name()),
            };
            let news = if fetched.update.is_some() { "now" } else { "still" };
            Reply::new(
                format!("Fetched. {} is {news} at {}.", quoted(fetched.short_name()), fetched.head),
                details,
            )
        })
    }
}
