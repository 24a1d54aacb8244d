use super::wire::{self, Number};
use crate::github::ReplyToFeedback;
use crate::tools::prelude::*;

const BODY_LIMIT: usize = 4000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    #[schemars(length(max = BODY_LIMIT))]
    body: String,
    /// From pull_request_feedback. Without it: a general comment
    thread_id: Option<String>,
    /// Also resolve the thread
    #[serde(default)]
    resolve: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repository: wire::Repository,
    number: u64,
    thread_id: Option<String>,
    comment_url: String,
    /// Null unless `resolve` was given.
    resolved: Option<bool>,
}

pub(super) struct ReplyPullRequestFeedbackTool;

impl Tool for ReplyPullRequestFeedbackTool {
    const NAME: &'static str = "reply_pull_request_feedback";
    const DESCRIPTION: &'static str =
        "Post one public reply on a pull request. Push the fix first. Calling again posts again.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = ReplyToFeedback::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        if arguments.body.chars().nth(BODY_LIMIT).is_some()
            || arguments
                .thread_id
                .as_ref()
                .is_some_and(|id| id.is_empty() || !text::is_exact(id, 200))
        {
            return Err(Error::invalid(format_args!(
                "body takes at most {BODY_LIMIT} characters, and threadId an id from pull_request_feedback"
            )));
        }
        let request = ReplyToFeedback {
            number: arguments.number.0,
            body: arguments.body,
            thread_id: arguments.thread_id,
            resolve: arguments.resolve,
        };
        call.change(&call.here()?, &request, |replied| {
            let details = Details {
                action: Self::NAME,
                repository: wire::repository(&replied.repository),
                number: request.number,
                thread_id: request.thread_id.clone(),
                comment_url: replied.url.clone(),
                resolved: request.resolve.then_some(true),
            };
            Reply::new(
                format!(
                    "Posted {}{}.",
                    quoted(&replied.url),
                    if request.resolve { "; the thread is resolved" } else { "" }
                ),
                details,
            )
        })
    }
}
