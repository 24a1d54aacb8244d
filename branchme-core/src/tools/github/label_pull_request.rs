use super::wire::{self, Number};
use crate::github::LabelPullRequest;
use crate::tools::prelude::*;

const MOST_LABELS: usize = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    #[schemars(length(min = 1, max = MOST_LABELS))]
    labels: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repository: Option<wire::Repository>,
    number: u64,
    added: Vec<String>,
    labels: Vec<String>,
}

pub(super) struct LabelPullRequestTool;

impl Tool for LabelPullRequestTool {
    const NAME: &'static str = "label_pull_request";
    const DESCRIPTION: &'static str =
        "Add existing labels to a pull request. Never creates or removes one.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = LabelPullRequest::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let is_name =
            |label: &String| !label.trim().is_empty() && label.trim().chars().count() <= 50;
        if !(1..=MOST_LABELS).contains(&arguments.labels.len())
            || !arguments.labels.iter().all(is_name)
        {
            return Err(Error::invalid(format_args!(
                "labels takes 1 to {MOST_LABELS} names of 1 to 50 characters"
            )));
        }
        call.change(
            &call.here()?,
            &LabelPullRequest::new(arguments.number.0, arguments.labels),
            |done| {
                let pull = &done.pull_request;
                let details = Details {
                    action: Self::NAME,
                    repository: wire::home(pull),
                    number: pull.number,
                    added: done.labels,
                    labels: pull.labels(),
                };
                Reply::new(
                    format!("#{} has the labels {}.", pull.number, json!(details.labels)),
                    details,
                )
            },
        )
    }
}
