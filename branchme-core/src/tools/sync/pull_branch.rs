use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "pull_branch";
    const DESCRIPTION: &'static str = "Fetch the upstream and fast-forward a clean checkout to it. Refuses if they have diverged.";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        call.run(&repo, &ops::PullBranch::default())
    }
}

impl Describe for ops::PullBranch {
    fn describe(&self, repo: &Repo, pulled: &Self::Outcome) -> Reply {
        let ops::Pulled { branch, fetched, merged, .. } = pulled;
        let (upstream, head) = (fetched.short_name(), merged.target_after);
        let details = json!({
            "repoRoot": repo.location(),
            "currentBranch": branch,
            "upstream": upstream,
            "remote": fetched.remote,
            "remoteRef": fetched.branch.full_ref(),
            "output": shapes::output(&fetched.output),
            "head": head,
        });
        let verb =
            if head == merged.target_before { "already has" } else { "was fast-forwarded to" };
        Reply::new(
            format!("{} {verb} {}, and is at {head}.", quoted(branch), quoted(upstream)),
            details,
        )
    }
}
