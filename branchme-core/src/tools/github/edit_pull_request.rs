use super::wire::{self, Number};
use crate::github::EditPullRequest;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    title: Option<String>,
    /// Replaces the whole body
    body: Option<String>,
    draft: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    number: u64,
    head: String,
    url: String,
    changed_fields: Vec<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reconciled_after_uncertain_response: bool,
}

pub(super) struct EditPullRequestTool;

impl Tool for EditPullRequestTool {
    const NAME: &'static str = "edit_pull_request";
    const DESCRIPTION: &'static str = "Change an open pull request's title, body or draft state.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = EditPullRequest::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let fields = [
            ("title", arguments.title.is_some()),
            ("body", arguments.body.is_some()),
            ("draft", arguments.draft.is_some()),
        ];
        let given: Vec<_> =
            fields.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name).collect();
        let request = EditPullRequest {
            number: arguments.number.0,
            title: arguments.title,
            body: arguments.body,
            is_draft: arguments.draft,
        };
        call.change(&call.here()?, &request, |edited| {
            let pull = &edited.pull_request;
            let details = Details {
                action: Self::NAME,
                number: pull.number,
                head: pull.head.sha.clone(),
                url: pull.html_url.clone(),
                changed_fields: given,
                reconciled_after_uncertain_response: edited.was_reconciled,
            };

            Reply::new(format!("Edited {}", wire::line(pull)), details)
        })
    }
}
