use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "push_branch";
    const DESCRIPTION: &'static str = "Push the current branch, and set its upstream if needed. Never forces. Wait for it before pull_request.";
    const EFFECTS: &'static [Effect] = &[Effect::Publish, Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        call.run(&repo, &ops::PushBranch::default())
    }
}

impl Describe for ops::PushBranch {
    fn describe(&self, repo: &Repo, pushed: &Self::Outcome) -> Reply {
        let details = json!({
            "repoRoot": repo.location(),
            "currentBranch": pushed.branch,
            "upstream": pushed.upstream_before.as_ref().map(|(remote, branch)| format!("{remote}/{branch}")),
            "mode": if pushed.sets_upstream { "publish" } else { "push" },
            "remote": pushed.remote,
            "remoteRef": pushed.destination.full_ref(),
            "refspec": pushed.refspec(),
            "output": shapes::output(pushed.output.as_deref().unwrap_or_default()),
            "head": pushed.head,
            "remoteTrackingRef": BranchName::of_tracking_ref(&pushed.tracking_ref),
            "remoteHead": pushed.remote_head,
        });
        let (branch, destination, remote) =
            (quoted(&pushed.branch), quoted(&pushed.destination), quoted(&pushed.remote));
        Reply::new(
            format!(
                "Pushed {branch} at {} to {destination} on {remote}. A push can't be undone.",
                pushed.head
            ),
            details,
        )
    }
}
