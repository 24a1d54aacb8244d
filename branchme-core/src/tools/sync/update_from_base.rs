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

impl Tool for Arguments {
    const NAME: &'static str = "update_from_base";
    const DESCRIPTION: &'static str = "Fetch the base branch and merge it into the current one. Safe for a pushed branch, unlike a rebase.";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let mut request = ops::UpdateFromBase::new(self.base_branch.clone());
        (request.remote, request.keep_conflicts) =
            (self.remote.clone(), self.keep_conflicts.unwrap_or_default());
        let repo = call.select(self.worktree_path.as_ref())?;
        let mut reply = call.run(&repo, &request)?;
        if let Some(echo) = reply.details.get_mut("request") {
            *echo = json!(self);
        }
        Ok(reply)
    }
}

impl Describe for ops::UpdateFromBase {
    fn describe(&self, repo: &Repo, updated: &Self::Outcome) -> Reply {
        let request = Arguments {
            base_branch: self.base.clone(),
            remote: self.remote.clone(),
            keep_conflicts: self.keep_conflicts.then_some(true),
            worktree_path: None,
        };
        let merge = integrate_branch::reply(
            repo,
            &updated.fetched.short_name(),
            &updated.branch,
            &updated.merged,
        );
        let details = json!({ "action": Arguments::NAME, "request": request, "status": merge.details["status"], "integration": merge.details });
        Reply { details, ..merge }
    }
}
