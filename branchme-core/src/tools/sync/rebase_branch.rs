use crate::ops::SyncStatus;
use crate::repo::Paused;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Branch, origin/x, tag or id. Default: the upstream
    base_ref: Option<Base>,
    /// Leave conflicts to resolve, then call conclude_merge
    keep_conflicts: Option<bool>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    /// `rebased`, `already_integrated` or `conflict_kept`.
    status: SyncStatus,
    conflicts: Vec<RepoPath>,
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
    const DESCRIPTION: &'static str =
        "Rebase the current branch, rewriting its commits. Fetch first.";
    const EFFECTS: &'static [Effect] = ops::RebaseBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let request = ops::RebaseBranch::onto(arguments.base_ref)
            .keep_conflicts(arguments.keep_conflicts == Some(true));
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
    let status = SyncStatus::of_rebase(rebased);
    let details = Details {
        action: RebaseBranchTool::NAME,
        status,
        conflicts: shapes::listed(&rebased.conflicts),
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
    let text = match status {
        SyncStatus::ConflictKept => shapes::kept_conflicts(Paused::Rebase, &rebased.conflicts),
        SyncStatus::AlreadyIntegrated => format!("{branch} is on {onto} already."),
        _ => format!("Rebased {branch} onto {onto}; it is at {head}."),
    };
    Reply::new(text, details)
}
