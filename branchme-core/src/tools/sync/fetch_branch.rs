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

impl Tool for Arguments {
    const NAME: &'static str = "fetch_branch";
    const DESCRIPTION: &'static str =
        "Fetch one remote branch into its tracking ref. Changes no local branch or file.";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let request = match (self.remote, self.branch.clone()) {
            (remote, Some(branch)) => FetchBranch::Named(remote, branch),
            (None, None) => FetchBranch::Upstream,
            (Some(_), None) => {
                return Err(Error::invalid(
                    "remote goes only with branch; fetch_remote fetches all branches",
                ));
            }
        };
        let repo = call.select(self.worktree_path.as_ref())?;
        let current = repo.head()?.branch;
        call.change(&repo, &request, |fetched| {
            let asked = match self.branch {
                Some(branch) => json!({ "branch": branch }),
                None => json!({ "currentBranch": current, "upstream": fetched.short_name() }),
            };
            let details = json!({
                "repoRoot": repo.location(),
                "remote": fetched.remote,
                "remoteRef": fetched.branch.full_ref(),
                "remoteTrackingRef": fetched.tracking_ref,
                "refspec": fetched.refspec(),
                "head": fetched.head,
                "rewritten": fetched.update.as_ref().is_some_and(|update| update.was_rewritten),
                "output": shapes::output(&fetched.output),
            });
            let news = if fetched.update.is_some() { "now" } else { "still" };
            Reply::new(
                format!("Fetched. {} is {news} at {}.", quoted(fetched.short_name()), fetched.head),
                details.merge([asked]),
            )
        })
    }
}
