use std::time::Duration;

use crate::State;
use crate::ops::{Candidate, PlanId, PrunePlan, Pruned, Verdict};
use crate::tools::prelude::*;

/// Most that a reply lists of what stays.
const LISTED_KEPT: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Default 24
    min_age_hours: Option<f64>,
    /// The plan to carry out
    expected_plan: Option<String>,
}

impl Tool for Arguments {
    const NAME: &'static str = "prune_worktrees";
    const DESCRIPTION: &'static str = "Clean up merged, idle worktrees and branches. Without expectedPlan it only shows a plan; pass that back to remove what it listed.";
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Change, Effect::Destroy];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let session = call.session();
        let min_age = self.min_age_hours.map(duration).transpose();
        let Some(plan) = self.expected_plan else {
            let min_age = min_age?.unwrap_or(Duration::from_secs(24 * 3600));
            return session.plan_prune(min_age).map(|plan| planned(&plan));
        };
        let plan: PlanId = call.here().and_then(|_| plan.parse())?;
        if min_age?.is_some_and(|given| given != plan.min_age()) {
            return Err(Error::invalid("the plan was made with another minAgeHours")
                .with_hint("Leave minAgeHours out, or make a new plan."));
        }
        if call.is_dry_run() {
            return session.plan_prune(plan.min_age()).map(|plan| planned(&plan));
        }
        session.prune(&plan).map(|done| pruned(&done))
    }
}

fn duration(hours: f64) -> Result<Duration> {
    if !(0.0..=1e6).contains(&hours) {
        return Err(Error::invalid("minAgeHours must be from 0 to 1,000,000"));
    }
    Ok(Duration::from_secs((hours * 3600.0).round() as u64))
}

fn label(Candidate { path, head, .. }: &Candidate) -> String {
    let worktree = path.iter().map(|path| format!("worktree {}", shapes::quoted_path(path)));
    let branch = head.branch.iter().map(|branch| format!("branch {}", quoted(branch)));
    Vec::from_iter(worktree.chain(branch)).join(" and ")
}

fn identity(Candidate { path, head, .. }: &Candidate) -> Value {
    json!({ "path": path, "branch": head.branch, "head": head.commit })
}

/// The reply of `prune_worktrees` without `expectedPlan`.
pub(crate) fn planned(PrunePlan { id, candidates }: &PrunePlan) -> Reply {
    let (going, mut kept): (Vec<_>, Vec<_>) = candidates.iter().partition(|it| it.is_removable());
    let omitted = kept.len().saturating_sub(LISTED_KEPT);
    kept.truncate(LISTED_KEPT);
    let heading = match going.len() {
        0 => "Nothing changed, and nothing can be pruned.".to_owned(),
        _ => format!(
            "Nothing changed. To carry this plan out, call again with expectedPlan \"{id}\"."
        ),
    };
    let listed = || going.iter().chain(&kept);
    let lines = listed().map(|it| {
        let verb = if it.is_removable() { "Remove" } else { "Keep" };
        format!("{verb} {}: {}", label(it), quoted(&it.explanation))
    });
    let lines = lines.chain((omitted > 0).then(|| format!("Keep {omitted} more")));
    let wire = |it: &&Candidate| {
        let verdict = match &it.verdict {
            Verdict::Remove(merged) => json!({ "verdict": "remove", "mergeProof": merged.proof }),
            Verdict::Keep(reason) => json!({ "verdict": "keep", "keptAs": reason }),
        };
        identity(it)
            .merge([verdict, json!({ "reason": text::line(&it.explanation, text::SUMMARY_LIMIT) })])
    };
    let details = json!({
        "action": Arguments::NAME,
        "plan": id.to_string(),
        "candidates": Value::from_iter(listed().map(wire)),
        "omitted": omitted,
    });
    Reply::new(shapes::page(heading, lines, None), details)
}

/// The reply of `prune_worktrees` with `expectedPlan`.
pub(crate) fn pruned(Pruned { outcomes, changed }: &Pruned) -> Reply {
    let changed = *changed;
    let (mut lines, mut removed, mut skipped, mut receipts) = (vec![], vec![], vec![], vec![]);
    let mut shortfall = None;
    for (candidate, outcome) in outcomes {
        let (label, identity) = (label(candidate), identity(candidate));
        match outcome {
            Ok(receipt) => {
                let id = receipt.operation_id.as_ref().map(|id| format!(" (operationId {id})"));
                let kept = receipt.outcome.as_ref().map(|kept| format!(". {kept}"));
                lines.push(format!(
                    "Removed {label}{}{}",
                    id.unwrap_or_default(),
                    kept.unwrap_or_default()
                ));
                removed.push(
                    identity.merge([
                        json!({ "operationId": receipt.operation_id, "undo": receipt.undo, "kept": shapes::kept_object(&receipt.outcome) }),
                    ]),
                );
                receipts.push(receipt);
            }
            Err(error) => {
                let is_intact = error.state() == State::Unchanged;
                shortfall = shortfall.or((!is_intact).then_some(error.state()));
                let verb = if is_intact { "Spared" } else { "Failed part way with" };
                lines.push(format!("{verb} {label}: {}", quoted(error)));
                skipped
                    .push(identity.merge([json!({ "reason": error.message(), "error": error })]));
            }
        }
    }
    lines.extend(
        (changed > 0).then(|| format!("Spared {changed} that moved or went since the plan")),
    );
    let heading = format!(
        "Removed {} of the plan's {}.",
        removed.len(),
        removed.len() + skipped.len() + changed
    );
    let details = json!({ "action": Arguments::NAME, "removed": removed, "skipped": skipped, "changed": changed });
    let reply = Reply { shortfall, ..Reply::new(shapes::page(heading, lines, None), details) };
    match <[_; 1]>::try_from(receipts) {
        Ok([only]) => reply.with_receipt(only),
        Err(each) => reply.warning(each.into_iter().flat_map(|receipt| receipt.warnings.clone())),
    }
}
