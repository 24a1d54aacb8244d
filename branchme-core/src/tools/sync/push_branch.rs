use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Publish a rebased or amended branch, if the user consents
    replace: Option<bool>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_root: String,
    current_branch: BranchName,
    /// The upstream before the push.
    upstream: Option<String>,
    mode: Mode,
    remote: RemoteName,
    remote_ref: String,
    refspec: String,
    output: String,
    head: ObjectId,
    remote_tracking_ref: BranchName,
    remote_head: Option<ObjectId>,
    /// The remote's former tip, if it was replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced: Option<ObjectId>,
}

/// `publish` if the push also set the upstream.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Publish,
    Push,
}

pub(super) struct PushBranchTool;

impl Tool for PushBranchTool {
    const NAME: &'static str = "push_branch";
    const DESCRIPTION: &'static str =
        "Push the current branch, and set its upstream if needed. Wait for it before pull_request.";
    const EFFECTS: &'static [Effect] = ops::PushBranch::EFFECTS;
    const REQUIRED_EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Publish];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let mut request = ops::PushBranch::default();
        request.replace = arguments.replace == Some(true);
        call.change(&repo, &request, |pushed| reply(&repo, &pushed))
    }
}

impl Describe for ops::PushBranch {
    fn describe(&self, repo: &Repo, pushed: &Self::Outcome) -> Reply {
        reply(repo, pushed).into_json()
    }
}

fn reply(repo: &Repo, pushed: &ops::Pushed) -> Reply<Details> {
    let details = Details {
        repo_root: repo.location().to_string(),
        current_branch: pushed.branch.clone(),
        upstream: pushed
            .upstream_before
            .as_ref()
            .map(|(remote, branch)| format!("{remote}/{branch}")),
        mode: if pushed.sets_upstream { Mode::Publish } else { Mode::Push },
        remote: pushed.remote.clone(),
        remote_ref: pushed.destination.full_ref(),
        refspec: pushed.refspec(),
        output: shapes::output(pushed.output.as_deref().unwrap_or_default()),
        head: pushed.head,
        remote_tracking_ref: BranchName::of_tracking_ref(&pushed.tracking_ref),
        remote_head: pushed.remote_head,
        replaced: pushed.replaced,
    };
    let (branch, destination, remote) =
        (quoted(&pushed.branch), quoted(&pushed.destination), quoted(&pushed.remote));
    let replacing = pushed.replaced.map(|old| format!(", replacing {old}")).unwrap_or_default();
    Reply::new(
        format!(
            "Pushed {branch} at {} to {destination} on {remote}{replacing}. A push can't be undone.",
            pushed.head
        ),
        details,
    )
}
