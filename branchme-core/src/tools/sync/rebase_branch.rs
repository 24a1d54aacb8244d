use crate::tools::prelude::*;

const PUBLICATION_WARNING: &str =
    "If the old commits were pushed, push_branch will be rejected: there is no force-push.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Branch, origin/x, tag or id. Default: the upstream
    base_ref: Option<Base>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repo_root: String,
    current_branch: BranchName,
    /// What it was rebased onto: `baseRef`, or else the upstream.
    upstream: Option<String>,
    remote: Option<String>,
    remote_ref: Option<String>,
    base: ObjectId,
    previous_head: ObjectId,
    head: ObjectId,
    output: String,
}

pub(super) struct RebaseBranchTool;

impl Tool for RebaseBranchTool {
    const NAME: &'static str = "rebase_branch";
    const DESCRIPTION: &'static str = "Rebase the current branch, rewriting its commits. Fetch first. A conflict is listed and aborted.";
    const EFFECTS: &'static [Effect] = ops::RebaseBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let request = ops::RebaseBranch::onto(arguments.base_ref);
        call.change(&repo, &request, |rebased| reply(&request, &repo, &rebased))
    }
}

fn reply(request: &ops::RebaseBranch, repo: &Repo, rebased: &ops::Rebased) -> Reply<Details> {
    let followed = rebased.upstream.as_ref();
    let onto = request
        .base
        .as_ref()
        .map(Base::to_string)
        .or_else(|| Some(followed?.short_name().to_owned()));
    let details = Details {
        action: RebaseBranchTool::NAME,
        repo_root: repo.location().to_string(),
        current_branch: rebased.branch.clone(),
        upstream: onto.clone(),
        remote: followed.map(|upstream| upstream.remote.clone()),
        remote_ref: followed.map(|upstream| upstream.remote_ref.clone()),
        base: rebased.base,
        previous_head: rebased.before,
        head: rebased.after,
        output: shapes::output(rebased.output.as_deref().unwrap_or_default()),
    };
    let (branch, onto, head) =
        (quoted(&rebased.branch), quoted(onto.unwrap_or_default()), rebased.after);
    let text = match request.base {
        _ if head == rebased.before => format!("{branch} is on {onto} already."),
        Some(_) => {
            format!("Rebased {branch} onto {onto}; it is at {head}. {PUBLICATION_WARNING}")
        }
        None => format!("Rebased {branch} onto {onto}; it is at {head}."),
    };
    Reply::new(text, details)
}
