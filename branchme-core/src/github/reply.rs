use branchme_git::{Plan, Transaction};
use branchme_github::{Comment, RepoId, Thread};

use super::edit::require_publishable;
use super::hub::{Hub, github_write, plan_write};
use crate::{Code, Error, Operation, Repo, Result, State};

/// Posts one comment on a pull request, in any state. A repeated call posts again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplyToFeedback {
    /// The pull request.
    pub number: u64,
    /// The comment.
    pub body: String,
    /// The review thread to reply in; `None` for the conversation.
    pub thread_id: Option<String>,
    /// Whether to resolve that thread afterwards.
    pub resolve: bool,
}

/// A comment that was posted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replied {
    /// The repository.
    pub repository: RepoId,
    /// The URL of the comment.
    pub url: String,
}

impl ReplyToFeedback {
    /// Adds `body` to the conversation of pull request `number`.
    pub fn new(number: u64, body: impl Into<String>) -> Self {
        Self { number, body: body.into(), thread_id: None, resolve: false }
    }

    /// The URL of our comment among those in `now` that were not in `before`.
    fn find_among<'a>(
        &self,
        now: impl IntoIterator<Item = &'a Comment>,
        before: &[Comment],
    ) -> Option<String> {
        let is_ours = |comment: &&Comment| {
            comment.viewer_did_author && comment.body.trim().lines().eq(self.body.trim().lines())
        };
        let mut new =
            now.into_iter().filter(|comment| before.iter().all(|old| old.id != comment.id));
        new.find(is_ours).map(|comment| comment.url.clone())
    }

    fn reply_in(&self, hub: &Hub, thread: &Thread, before: &[Comment]) -> Result<String> {
        let first = before.first().and_then(|first| first.full_database_id.as_deref());
        let first = first.ok_or_else(|| {
            Error::new(Code::GithubNotFound, "the thread has no comment to reply to")
        })?;
        let reread = || Ok(hub.ignore_cancellation(hub.client.thread(&thread.id))?.thread);
        let posted = hub.write(
            hub.client.reply(hub.repository(), self.number, first, self.body.trim()),
            || Ok(self.find_among(reread()?.comments(), before)),
        );
        let (url, _) = posted.map_err(|error| match error.message().contains("pending review") {
            true => error.with_hint("Ask the user to submit or delete their pending review on GitHub, then call again."),
            false => error,
        })?;
        if self.resolve && !thread.is_resolved {
            hub.write(hub.client.resolve_thread(&thread.id), || Ok(reread()?.is_resolved.then_some(()))).map_err(|error| {
                let hint = "The reply is posted, so don't call again. Ask the user to resolve the thread; a token needs Contents write for that.";
                error.with_state(State::Partial).with_hint(hint).with_fact("commentUrl", &url)
            })?;
        }
        Ok(url)
    }
}

impl Operation for ReplyToFeedback {
    // The plan finds the thread, and the comments that were there before ours.
    github_write!("reply_pull_request_feedback", (Option<Thread>, Vec<Comment>) => Replied);

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let number = self.number;
        if self.body.trim().is_empty() || (self.resolve && self.thread_id.is_none()) {
            return Err(Error::invalid("the body must not be blank, and resolve needs a threadId"));
        }
        require_publishable(repo, None, Some(&self.body))?;
        let hub = Hub::connect(repo)?;
        let conversation = hub.read(hub.client.feedback(hub.repository(), number))?;
        let Some(id) = &self.thread_id else {
            return Ok(plan_write(
                format!("comment on pull request #{number}"),
                (hub, (None, conversation.comments), None),
            ));
        };
        let home = hub.read(hub.client.thread(id))?;
        if home.pull_request_id != conversation.id {
            return Err(Error::new(
                Code::PullRequestMismatch,
                format_args!("that thread is not one of #{number}"),
            )
            .with_hint("Take the threadId from pull_request_feedback."));
        }
        let summary = format!(
            "reply {}on {} in pull request #{number}",
            if self.resolve { "and resolve " } else { "" },
            home.thread.path
        );
        let before = home.thread.comments().cloned().collect();
        Ok(plan_write(summary, (hub, (Some(home.thread), before), None)))
    }

    fn apply(
        &self,
        _: &mut Transaction<'_>,
        (hub, (thread, before), outcome): &mut Self::Work,
    ) -> Result<()> {
        let (client, repository) = (&hub.client, hub.repository());
        let look = || {
            Ok(self.find_among(
                &hub.ignore_cancellation(client.feedback(repository, self.number))?.comments,
                before,
            ))
        };
        let url = match thread {
            Some(thread) => self.reply_in(hub, thread, before)?,
            None => hub.write(client.comment(repository, self.number, self.body.trim()), look)?.0,
        };
        *outcome = Some(Replied { repository: repository.clone(), url });
        Ok(())
    }
}
