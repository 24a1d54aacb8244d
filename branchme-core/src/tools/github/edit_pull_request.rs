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

impl Tool for Arguments {
    const NAME: &'static str = "edit_pull_request";
    const DESCRIPTION: &'static str = "Change an open pull request's title, body or draft state.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Publish, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let fields = [
            ("title", self.title.is_some()),
            ("body", self.body.is_some()),
            ("draft", self.draft.is_some()),
        ];
        let given: Vec<_> =
            fields.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name).collect();
        let request = EditPullRequest {
            number: self.number.0,
            title: self.title,
            body: self.body,
            is_draft: self.draft,
        };
        call.change(&call.here()?, &request, |edited| {
            let pull = &edited.pull_request;
            let details = json!({ "action": Self::NAME, "number": pull.number, "verified": true, "head": pull.head.sha, "url": pull.html_url, "changedFields": given });
            let reconciled = edited.was_reconciled.then(|| json!({ "reconciledAfterUncertainResponse": true }));
            Reply::new(format!("Edited {}", wire::line(pull)), details.merge(reconciled))
        })
    }
}
