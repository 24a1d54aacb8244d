use branchme_git::{Plan, Transaction, verify_that};
use branchme_github::{MergeMethod, PullRequest, Readiness};

use super::hub::{Hub, github_write, plan_write, uncertain};
use crate::{Code, Error, ObjectId, Operation, Repo, Result};

/// Merges a pull request that GitHub reports as ready. It bypasses no rule, deletes no branch and
/// changes nothing locally. It can't be undone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergePullRequest {
    /// The pull request.
    pub number: u64,
    /// The commit that was reviewed.
    pub expected_head: ObjectId,
    /// How to merge.
    pub method: MergeMethod,
}

/// A pull request that is merged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The pull request.
    pub pull_request: PullRequest,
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

    fn require_ready(&self, readiness: &Readiness) -> Result<()> {
        let Readiness { mergeable, merge_state_status: state, review_decision, rollup, .. } =
            readiness;
        let why = match (mergeable.as_str(), review_decision.as_deref(), rollup.as_deref()) {
            ("CONFLICTING", ..) => "it conflicts with its base".to_owned(),
            (_, Some(decision), _) if decision != "APPROVED" => {
                format!("its review decision is {decision}")
            }
            (.., Some(checks)) if checks != "SUCCESS" => format!("its checks are {checks}"),
            // HAS_HOOKS is Enterprise Server's word for clean.
            ("MERGEABLE", ..) if state == "CLEAN" || state == "HAS_HOOKS" => return Ok(()),
            _ => format!("GitHub has it as {mergeable}, {state}"),
        };
        Err(self
            .not_mergeable(why)
            .with_fact("mergeable", mergeable)
            .with_fact("mergeState", state))
    }
}

impl Operation for MergePullRequest {
    github_write!("merge_pull_request", PullRequest => Merged);

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (number, method) = (self.number, format!("{:?}", self.method).to_lowercase());
        let hub = Hub::connect(repo)?;
        let pull = hub.pull_request(number)?;
        self.require_head(&pull.head.sha)?;
        if pull.is_merged() {
            let merged = Merged {
                pull_request: pull.clone(),
                was_already_merged: true,
                was_reconciled: false,
            };
            return Ok(Plan::new(
                format_args!("leave the merged #{number} as it is"),
                (hub, pull, Some(merged)),
            ));
        }
        if !pull.is_open() || pull.draft {
            return Err(self.not_mergeable(if pull.is_open() {
                "it is a draft"
            } else {
                "it is closed"
            }));
        }
        let is_worked_out = |readiness: &Readiness| {
            readiness.mergeable != "UNKNOWN" && readiness.merge_state_status != "UNKNOWN"
        };
        let readiness = hub
            .settled(|| hub.read(hub.client.readiness(hub.repository(), number)), is_worked_out)?;
        self.require_head(&readiness.head_ref_oid)?;
        self.require_ready(&readiness)?;
        if !hub.read(hub.client.repository(hub.repository()))?.allows(self.method) {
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
            "merge #{number} at {} into {} of {} ({method})",
            self.expected_head.short(),
            pull.base.branch,
            hub.repository()
        );
        Ok(plan_write(summary, (hub, pull, None)))
    }

    fn apply(
        &self,
        _: &mut Transaction<'_>,
        (hub, before, outcome): &mut Self::Work,
    ) -> Result<()> {
        if outcome.is_some() {
            return Ok(());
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
        *outcome = Some(Merged { pull_request: now, was_already_merged: false, was_reconciled });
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
