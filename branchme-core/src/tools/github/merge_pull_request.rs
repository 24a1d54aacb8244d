use super::wire::{self, Number};
use crate::github::{MergeMethod, MergePullRequest};
use crate::tools::prelude::*;

const NOTE: &str =
    "Nothing local has changed; clean up with land_branch and this pullRequestNumber.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    /// The full commit id that was reviewed
    expected_head: ObjectId,
    #[schemars(with = "String", extend("enum" = ["merge", "squash", "rebase"]))]
    merge_method: MergeMethod,
}

impl Tool for Arguments {
    const NAME: &'static str = "merge_pull_request";
    const DESCRIPTION: &'static str = "Merge a ready pull request on GitHub. Irreversible: only when the user asks. Then call land_branch.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Publish, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        call.change(&call.here()?, &MergePullRequest::new(self.number.0, self.expected_head, self.merge_method), |merged| {
            let pull = &merged.pull_request;
            let details = json!({
                "action": Self::NAME,
                "outcome": if merged.was_already_merged { "already-merged" } else { "merged" },
                "pullRequest": wire::pull_request(pull),
                "cleanupPerformed": false,
            });
            let how = json!({ "mergeMethod": self.merge_method, "reconciledAfterUncertainResponse": merged.was_reconciled, "note": NOTE });
            let verb = if merged.was_already_merged { "Merged already:" } else { "Merged" };
            Reply::new(format!("{verb} {}. {NOTE}", wire::line(pull)), details.merge((!merged.was_already_merged).then_some(how)))
        })
    }
}
