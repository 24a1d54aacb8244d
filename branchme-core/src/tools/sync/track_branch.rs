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

impl Tool for Arguments {
    const NAME: &'static str = "track_branch";
    const DESCRIPTION: &'static str =
        "Fetch a remote branch and switch a clean checkout to a new local branch that follows it.";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let mut request = ops::TrackBranch::new(self.branch_name.clone());
        (request.remote, request.remote_branch) =
            (self.remote, self.remote_branch.unwrap_or(self.branch_name));
        let repo = call.select(self.worktree_path.as_ref())?;
        call.change(&repo, &request, |tracked| {
            let (upstream, head) = (tracked.fetched.short_name(), tracked.fetched.head);
            let details = json!({
                "action": Self::NAME,
                "repoRoot": repo.location(),
                "branchName": request.branch,
                "previousBranch": tracked.switched.from.branch,
                "head": head,
                "upstream": upstream,
            });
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
