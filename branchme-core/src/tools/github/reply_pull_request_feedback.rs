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

impl Tool for Arguments {
    const NAME: &'static str = "reply_pull_request_feedback";
    const DESCRIPTION: &'static str =
        "Post one public reply on a pull request. Push the fix first. Calling again posts again.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Publish, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        if self.body.chars().nth(BODY_LIMIT).is_some()
            || self.thread_id.as_ref().is_some_and(|id| id.is_empty() || !text::is_exact(id, 200))
        {
            return Err(Error::invalid(format_args!(
                "body takes at most {BODY_LIMIT} characters, and threadId an id from pull_request_feedback"
            )));
        }
        let request = ReplyToFeedback {
            number: self.number.0,
            body: self.body,
            thread_id: self.thread_id,
            resolve: self.resolve,
        };
        call.change(&call.here()?, &request, |replied| {
            let details = json!({
                "action": Self::NAME,
                "repository": wire::repository(&replied.repository),
                "number": request.number,
                "threadId": request.thread_id,
                "commentUrl": replied.url,
                "resolved": request.resolve.then_some(true),
            });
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
