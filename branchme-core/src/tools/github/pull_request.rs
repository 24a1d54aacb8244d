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

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repository: Option<wire::Repository>,
    number: u64,
    url: String,
    state: String,
    head: String,
    head_sha: String,
    base: String,
    draft: bool,
    outcome: Outcome,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    autofilled_fields: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Created,
    Existing,
}

pub(super) struct PullRequestTool;

impl Tool for PullRequestTool {
    const NAME: &'static str = "pull_request";
    const DESCRIPTION: &'static str = "Open a pull request, or return the open one. Call after push_branch has finished. Give all five fields unless autofill is enabled.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = ProposePullRequest::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let fields = [
            ("headBranch", arguments.head_branch.is_some()),
            ("baseBranch", arguments.base_branch.is_some()),
            ("title", arguments.title.is_some()),
            ("body", arguments.body.is_some()),
            ("draft", arguments.draft.is_some()),
        ];
        let missing: Vec<_> =
            fields.into_iter().filter(|(_, is_given)| !is_given).map(|(name, _)| name).collect();
        let repo = call.select(arguments.worktree_path.as_ref())?;
        if !missing.is_empty() && !repo.autofills_pull_requests()? {
            return Err(Error::invalid(format_args!(
                "autofill is off, so these are needed too: {}",
                missing.join(", ")
            ))
            .with_hint("Pass them, or ask the user to set BRANCHME_PR_AUTOFILL=true."));
        }
        let is_draft = arguments.draft.unwrap_or_default();
        let request = ProposePullRequest {
            head: arguments.head_branch,
            base: arguments.base_branch,
            title: arguments.title,
            body: arguments.body,
            is_draft,
        };
        call.change(&repo, &request, |opened| {
            let pull = &opened.pull_request;
            let details = Details {
                repository: wire::home(pull),
                number: pull.number,
                url: pull.html_url.clone(),
                state: pull.state.clone(),
                head: pull.head.branch.clone(),
                head_sha: pull.head.sha.clone(),
                base: pull.base.branch.clone(),
                draft: pull.draft,
                outcome: if opened.is_new { Outcome::Created } else { Outcome::Existing },
                autofilled_fields: missing,
            };
            let verb = if opened.is_new { "Opened" } else { "Already open, and left as it is:" };
            Reply::new(format!("{verb} {}", wire::line(pull)), details)
        })
    }
}
