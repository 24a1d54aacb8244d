use crate::State;
use crate::journal::{OperationId, Undoable};
use crate::ops::{Candidate, PlanId, PrunePlan, Pruned, Verdict};
use crate::repo::MergeProof;
use crate::tools::prelude::*;

/// The most worktrees and branches that a plan lists as kept.
const LISTED_KEPT: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Default 24
    min_age_hours: Option<f64>,
    /// The plan to carry out
    expected_plan: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Details {
    Plan {
        action: &'static str,
        /// What to pass as `expectedPlan`.
        plan: String,
        candidates: Vec<Planned>,
        omitted: usize,
    },
    Pruned {
        action: &'static str,
        removed: Vec<Removed>,
        skipped: Vec<Skipped>,
        /// How many of the plan's removals had moved or gone since.
        changed: usize,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Identity {
    path: Option<String>,
    branch: Option<BranchName>,
    head: Option<ObjectId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Planned {
    #[serde(flatten)]
    identity: Identity,
    verdict: Decision,
    #[serde(skip_serializing_if = "Option::is_none")]
    merge_proof: Option<MergeProof>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept_as: Option<ops::Reason>,
    reason: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Remove,
    Keep,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Removed {
    #[serde(flatten)]
    identity: Identity,
    operation_id: Option<OperationId>,
    undo: Undoable,
    kept: Option<shapes::Kept>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skipped {
    #[serde(flatten)]
    identity: Identity,
    reason: String,
    /// The same as the `error` of a failed call.
    #[schemars(with = "serde_json::Map<String, Value>")]
    error: Error,
}

pub(super) struct PruneWorktreesTool;

impl Tool for PruneWorktreesTool {
    const NAME: &'static str = "prune_worktrees";
    const DESCRIPTION: &'static str = "Clean up merged, idle worktrees and branches. Without expectedPlan it only shows a plan; pass that back to remove what it listed.";
    const EFFECTS: &'static [Effect] =
        effects![ops::ListWorktrees, ops::RemoveWorktree, ops::RetireBranch];
    const REQUIRED_EFFECTS: &'static [Effect] = ops::ListWorktrees::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let session = call.session();
        let min_age = PrunePlan::min_age(arguments.min_age_hours);
        let Some(plan) = arguments.expected_plan else {
            return session.plan_prune(min_age?).map(|plan| planned(&plan).into());
        };
        let plan: PlanId = call.here().and_then(|_| plan.parse())?;
        if min_age? != plan.min_age() && arguments.min_age_hours.is_some() {
            return Err(Error::invalid("the plan was made with another minAgeHours")
                .with_hint("Leave minAgeHours out, or make a new plan."));
        }
        if call.is_dry_run() {
            return session.plan_prune(plan.min_age()).map(|plan| planned(&plan).into());
        }
        session.prune(&plan).map(|done| pruned(&done).into())
    }
}

fn label(Candidate { path, head, .. }: &Candidate) -> String {
    let worktree = path.iter().map(|path| format!("worktree {}", shapes::quoted_path(path)));
    let branch = head.branch.iter().map(|branch| format!("branch {}", quoted(branch)));
    Vec::from_iter(worktree.chain(branch)).join(" and ")
}

fn identity(Candidate { path, head, .. }: &Candidate) -> Identity {
    Identity {
        path: path.as_ref().map(ToString::to_string),
        branch: head.branch.clone(),
        head: head.commit,
    }
}

/// The reply of `prune_worktrees` without `expectedPlan`.
fn planned(PrunePlan { id, candidates }: &PrunePlan) -> Reply<Details> {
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
    let entry = |it: &&Candidate| {
        let (verdict, merge_proof, kept_as) = match &it.verdict {
            Verdict::Remove(merged) => (Decision::Remove, Some(merged.proof), None),
            Verdict::Keep(reason) => (Decision::Keep, None, Some(*reason)),
        };
        let reason = text::line(&it.explanation, text::SUMMARY_LIMIT);
        Planned { identity: identity(it), verdict, merge_proof, kept_as, reason }
    };
    let details = Details::Plan {
        action: PruneWorktreesTool::NAME,
        plan: id.to_string(),
        candidates: listed().map(entry).collect(),
        omitted,
    };
    Reply::new(shapes::page(heading, lines, None), details)
}

/// The reply of `prune_worktrees` with `expectedPlan`.
fn pruned(Pruned { outcomes, changed }: &Pruned) -> Reply<Details> {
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
                removed.push(Removed {
                    identity,
                    operation_id: receipt.operation_id.clone(),
                    undo: receipt.undo,
                    kept: shapes::kept_object(&receipt.outcome),
                });
                receipts.push(receipt);
            }
            Err(error) => {
                let is_intact = error.state() == State::Unchanged;
                shortfall = shortfall.or((!is_intact).then_some(error.state()));
                let verb = if is_intact { "Spared" } else { "Failed part way with" };
                lines.push(format!("{verb} {label}: {}", quoted(error)));
                skipped.push(Skipped {
                    identity,
                    reason: error.message().to_owned(),
                    error: error.clone(),
                });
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
    let details = Details::Pruned { action: PruneWorktreesTool::NAME, removed, skipped, changed };
    let reply = Reply { shortfall, ..Reply::new(shapes::page(heading, lines, None), details) };
    match <[_; 1]>::try_from(receipts) {
        Ok([only]) => reply.with_receipt(only),
        Err(each) => reply.warning(each.into_iter().flat_map(|receipt| receipt.warnings.clone())),
    }
}

/// [`planned`], for a door that has made the typed request.
pub(crate) fn prune_plan_reply(plan: &PrunePlan) -> Reply {
    planned(plan).into_json()
}

/// [`pruned`], for a door that has made the typed request.
pub(crate) fn pruned_reply(done: &Pruned) -> Reply {
    pruned(done).into_json()
}
