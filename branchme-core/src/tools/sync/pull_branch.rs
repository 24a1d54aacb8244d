use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_root: String,
    current_branch: BranchName,
    upstream: BranchName,
    remote: RemoteName,
    remote_ref: String,
    output: String,
    head: ObjectId,
}

pub(super) struct PullBranchTool;

impl Tool for PullBranchTool {
    const NAME: &'static str = "pull_branch";
    const DESCRIPTION: &'static str = "Fetch the upstream and fast-forward a clean checkout to it. Refuses if they have diverged.";
    const EFFECTS: &'static [Effect] = ops::PullBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.change(&repo, &ops::PullBranch::default(), |pulled| reply(&repo, &pulled))
    }
}

fn reply(repo: &Repo, pulled: &ops::Pulled) -> Reply<Details> {
    let ops::Pulled { branch, fetched, merged, .. } = pulled;
    let (upstream, head) = (fetched.short_name(), merged.target_after);
    let details = Details {
        repo_root: repo.location().to_string(),
        current_branch: branch.clone(),
        upstream: upstream.clone(),
        remote: fetched.remote.clone(),
        remote_ref: fetched.remote_ref(),
        output: shapes::output(&fetched.output),
        head,
    };
    let verb = if head == merged.target_before { "already has" } else { "was fast-forwarded to" };
    Reply::new(
        format!("{} {verb} {}, and is at {head}.", quoted(branch), quoted(upstream)),
        details,
    )
}
