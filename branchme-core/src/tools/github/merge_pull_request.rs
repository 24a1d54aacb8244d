use super::wire::{self, Number};
use crate::github::{MergeMethod, MergePullRequest};
use crate::tools::prelude::*;

const NOTE: &str =
    "Nothing local has changed; clean up with land_branch and this pullRequestNumber.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    /// The commit id that was reviewed
    expected_head: Revision,
    #[schemars(with = "String", extend("enum" = ["merge", "squash", "rebase"]))]
    merge_method: MergeMethod,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    outcome: Outcome,
    pull_request: wire::Summary,
    // Only if this call merged it.
    #[serde(flatten)]
    merge: Option<Merge>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    AlreadyMerged,
    Merged,
    /// It is in its base's merge queue, and not merged yet.
    Enqueued,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Merge {
    #[schemars(with = "String", extend("enum" = ["merge", "squash", "rebase"]))]
    merge_method: MergeMethod,
    reconciled_after_uncertain_response: bool,
}

pub(super) struct MergePullRequestTool;

impl Tool for MergePullRequestTool {
    const NAME: &'static str = "merge_pull_request";
    const DESCRIPTION: &'static str = "Merge or enqueue a ready pull request on GitHub. Irreversible: only when the user asks. Then call land_branch.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = MergePullRequest::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.here()?;
        let head = arguments.expected_head.resolve_seen(&repo)?;
        let request = MergePullRequest::new(arguments.number.0, head, arguments.merge_method);
        call.change(&repo, &request, |merged| {
            let pull = &merged.pull_request;
            let details = Details {
                action: Self::NAME,
                outcome: if merged.was_already_merged {
                    Outcome::AlreadyMerged
                } else if merged.is_enqueued {
                    Outcome::Enqueued
                } else {
                    Outcome::Merged
                },
                pull_request: wire::pull_request(pull),
                merge: (!merged.was_already_merged && !merged.is_enqueued).then_some(Merge {
                    merge_method: arguments.merge_method,
                    reconciled_after_uncertain_response: merged.was_reconciled,
                }),
            };

            if merged.is_enqueued {
                let next = "Call land_branch once pull_request_status says merged.";
                return Reply::new(
                    format!(
                        "NOT merged yet: it is in the merge queue. {}. {next}",
                        wire::line(pull)
                    ),
                    details,
                );
            }
            let verb = if merged.was_already_merged { "Merged already:" } else { "Merged" };
            Reply::new(format!("{verb} {}. {NOTE}", wire::line(pull)), details)
        })
    }
}
