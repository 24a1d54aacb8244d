use branchme_git::{Plan, Transaction, verify_that};
use branchme_github::{MergeMethod, PullRequest, Readiness};

use super::hub::{Hub, github_write, plan_write, uncertain};
use super::{Blocker, Checks};
use crate::{Code, Error, ObjectId, Operation, Repo, Result, text};

/// Merges a pull request that nothing [blocks](super::Blocker), or adds it to its base's merge queue.
/// It bypasses no rule, deletes no branch and changes nothing locally. It can't be undone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergePullRequest {
    /// The pull request.
    pub number: u64,
    /// The commit that was reviewed.
    pub expected_head: ObjectId,
    /// How to merge. A merge queue has a method of its own.
    pub method: MergeMethod,
}

/// A pull request that is merged, or waits in a merge queue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The pull request.
    pub pull_request: PullRequest,
    /// Whether it is in the merge queue, and so not merged yet.
    pub is_enqueued: bool,
    /// Whether it was merged before this call.
    pub was_already_merged: bool,
    /// Whether the reply was lost, and reading showed that the merge had happened.
    pub was_reconciled: bool,
}

impl MergePullRequest {
    /// Merges pull request `number` if its head is `expected_head`.
    pub fn new(number: u64, expected_head: ObjectId, method: MergeMethod) -> Self {
        Self { number, expected_head, method }
    }

    fn not_mergeable(&self, why: impl std::fmt::Display) -> Error {
        Error::new(Code::NotMergeable, format_args!("#{} can't be merged: {why}", self.number))
    }

    fn require_head(&self, head: &str) -> Result<()> {
        if head == self.expected_head.to_string() {
            return Ok(());
        }
        Err(Error::new(Code::StaleExpectation, format_args!("the head of #{} is {head}, not {}", self.number, self.expected_head))
            .with_hint("Read it again with pull_request_status, and review what is new. Just after a push, GitHub may lag.")
            .with_fact("head", head))
    }

    /// GitHub's judgement, unless something blocks the merge.
    fn require_ready(&self, checks: Checks) -> Result<Readiness> {
        let readiness = checks.readiness?;
        self.require_head(&readiness.head_ref_oid)?;
        let blockers = &checks.assessment.blockers;
        let Some(first) = blockers.first().filter(|_| !readiness.is_in_merge_queue) else {
            return Ok(readiness);
        };
        Err(self
            .not_mergeable(text::enumerate(blockers.iter().take(8), blockers.len()))
            .with_hint(first.next_step(self.number))
            .with_fact("blockers", Vec::from_iter(blockers.iter().take(50).map(Blocker::kind)))
            .with_fact("mergeable", readiness.mergeable)
            .with_fact("mergeState", readiness.merge_state_status))
    }

    fn enqueue(&self, hub: &Hub, before: &PullRequest) -> Result<Merged> {
        let look = || {
            let now =
                hub.ignore_cancellation(hub.client.readiness(hub.repository(), self.number))?;
            Ok((now.is_in_merge_queue || now.state == "MERGED").then_some(()))
        };
        let ((), was_reconciled) =
            hub.write(hub.client.enqueue(&before.node_id, &before.head.sha), look)?;
        Ok(Merged { was_reconciled, ..Merged::of(hub.reread(self.number)?) })
    }
}

impl Merged {
    fn of(pull_request: PullRequest) -> Self {
        Self {
            is_enqueued: !pull_request.is_merged(),
            pull_request,
            was_already_merged: false,
            was_reconciled: false,
        }
    }
}

impl Operation for MergePullRequest {
    // The flag says whether it goes through a merge queue.
    github_write!("merge_pull_request", (PullRequest, bool) => Merged);

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (number, method) = (self.number, format!("{:?}", self.method).to_lowercase());
        let hub = Hub::connect(repo)?;
        let pull = hub.pull_request(number)?;
        self.require_head(&pull.head.sha)?;
        let leave = |hub, pull: PullRequest, what| {
            let found = Merged { was_already_merged: pull.is_merged(), ..Merged::of(pull.clone()) };
            Ok(Plan::new(
                format_args!("leave the {what} #{number} as it is"),
                (hub, (pull, false), Some(found)),
            ))
        };
        if pull.is_merged() {
            return leave(hub, pull, "merged");
        }
        let readiness = self.require_ready(Checks::read(&hub, pull.clone())?)?;
        if readiness.is_in_merge_queue {
            return leave(hub, pull, "queued");
        }
        let is_queued = readiness.is_merge_queue_enabled;
        if !is_queued && !hub.read(hub.client.repository(hub.repository()))?.allows(self.method) {
            return Err(self
                .not_mergeable(format_args!("the repository doesn't allow the method {method}"))
                .with_hint("Pass another mergeMethod."));
        }
        let now = hub.pull_request(number)?;
        if (&now.head, &now.base, &now.state, now.draft)
            != (&pull.head, &pull.base, &pull.state, pull.draft)
        {
            return Err(Error::new(
                Code::ConcurrentChange,
                format_args!("#{number} changed while it was being checked"),
            )
            .with_hint("Read it again with pull_request_checks."));
        }
        let summary = format!(
            "merge #{number} at {} into {} of {} ({})",
            self.expected_head.short(),
            pull.base.branch,
            hub.repository(),
            if is_queued { "through its merge queue" } else { &method }
        );
        Ok(plan_write(summary, (hub, (pull, is_queued), None)))
    }

    fn apply(
        &self,
        _: &mut Transaction<'_>,
        (hub, (before, is_queued), outcome): &mut Self::Work,
    ) -> Result<()> {
        if outcome.is_some() {
            return Ok(());
        }
        if *is_queued {
            return self.enqueue(hub, before).map(|enqueued| *outcome = Some(enqueued));
        }
        let (number, head) = (self.number, &before.head.sha);
        let once_merged = || hub.settled(|| hub.reread(number), PullRequest::is_merged);
        let merge = hub.client.merge_pull_request(hub.repository(), number, head, self.method);
        let ((), was_reconciled) = hub
            .write(merge, || Ok(once_merged()?.is_merged().then_some(())))
            .map_err(explain_refusal)?;

        let now = once_merged()?;
        let is_merged_as_asked = now.merge_commit().is_some()
            && now.head.sha == *head
            && now.base.branch == before.base.branch;
        verify_that(
            is_merged_as_asked,
            format_args!("#{number} is merged at that head into that base"),
        )
        .map_err(uncertain)?;
        *outcome = Some(Merged { was_reconciled, ..Merged::of(now) });
        Ok(())
    }
}

/// GitHub tells its reasons for a 405 apart only by the message.
fn explain_refusal(error: Error) -> Error {
    let (status, message) =
        (error.facts().get("status").and_then(serde_json::Value::as_u64), error.message());
    let (code, hint) = match status {
        Some(409) => {
            (Code::StaleExpectation, "The head has moved. Read it again with pull_request_status.")
        }
        Some(405)
            if message.contains("Base branch was modified")
                || message.contains("already in progress") =>
        {
            (
                Code::ConcurrentChange,
                "Another merge came between. Check with pull_request_status, then call again.",
            )
        }
        Some(405) if message.contains("merge queue") => {
            (Code::NotMergeable, "Ask the user to add it to the merge queue.")
        }
        Some(405) => (Code::NotMergeable, crate::usual_hint(Code::NotMergeable)),
        _ => return error,
    };
    Error::new(code, message).with_hint(hint).with_fact("status", status)
}
