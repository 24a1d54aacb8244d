use super::wire;
use crate::github::ProposePullRequest;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    head_branch: Option<BranchName>,
    base_branch: Option<BranchName>,
    title: Option<String>,
    body: Option<String>,
    draft: Option<bool>,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "pull_request";
    const DESCRIPTION: &'static str = "Open a pull request, or return the open one. Call after push_branch has finished. Give all five fields unless autofill is enabled.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Publish, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let fields = [
            ("headBranch", self.head_branch.is_some()),
            ("baseBranch", self.base_branch.is_some()),
            ("title", self.title.is_some()),
            ("body", self.body.is_some()),
            ("draft", self.draft.is_some()),
        ];
        let missing: Vec<_> =
            fields.into_iter().filter(|(_, is_given)| !is_given).map(|(name, _)| name).collect();
        let repo = call.select(self.worktree_path.as_ref())?;
        if !missing.is_empty() && !repo.autofills_pull_requests()? {
            return Err(Error::invalid(format_args!(
                "autofill is off, so these are needed too: {}",
                missing.join(", ")
            ))
            .with_hint("Pass them, or ask the user to set BRANCHME_PR_AUTOFILL=true."));
        }
        let is_draft = self.draft.unwrap_or_default();
        let request = ProposePullRequest {
            head: self.head_branch,
            base: self.base_branch,
            title: self.title,
            body: self.body,
            is_draft,
        };
        call.change(&repo, &request, |opened| {
            let pull = &opened.pull_request;
            let details = json!({
                "repository": wire::home(pull),
                "number": pull.number,
                "url": pull.html_url,
                "state": pull.state,
                "head": pull.head.branch,
                "headSha": pull.head.sha,
                "base": pull.base.branch,
                "draft": pull.draft,
                "outcome": if opened.is_new { "created" } else { "existing" },
            });
            let verb = if opened.is_new { "Opened" } else { "Already open, and left as it is:" };
            Reply::new(
                format!("{verb} {}", wire::line(pull)),
                details
                    .merge((!missing.is_empty()).then(|| json!({ "autofilledFields": missing }))),
            )
        })
    }
}
