use crate::State;
use crate::ops::{Fate, IntegrateBranches, IntegratedBranch, IntegratedBranches};
use crate::tools::prelude::*;

/// The most failures whose output the text quotes. `details` has all.
const QUOTED_FAILURES: usize = 4;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    source_branches: Vec<BranchName>,
    /// Default: their base
    target_branch: Option<BranchName>,
    #[serde(default)]
    squash: bool,
    /// Then remove the landed branches and their worktrees
    #[serde(default)]
    remove: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    target_branch: BranchName,
    previous_head: ObjectId,
    head: ObjectId,
    /// The end of the check's output, if the target fails by itself. Every branch is then skipped.
    target_failure: Option<String>,
    /// How often the check ran.
    checks: usize,
    results: Vec<BranchResult>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BranchResult {
    branch: BranchName,
    status: Status,
    /// Its commit, as it was tried.
    head: ObjectId,
    /// Only for a conflict.
    #[serde(skip_serializing_if = "Option::is_none")]
    paths: Option<Vec<RepoPath>>,
    /// The end of a failed check's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    /// Why it was skipped, or has landed and was not removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    removed: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Merged,
    Conflict,
    CheckFailed,
    Skipped,
}

pub(super) struct IntegrateBranchesTool;

impl Tool for IntegrateBranchesTool {
    const NAME: &'static str = "integrate_branches";
    const DESCRIPTION: &'static str = "Merge queue: land several local branches, running the user's check first. Those that conflict or fail are left.";
    const EFFECTS: &'static [Effect] = IntegrateBranches::EFFECTS;
    const REQUIRED_EFFECTS: &'static [Effect] = &[Effect::Change];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let Arguments { source_branches: sources, target_branch: target, squash, remove } =
            arguments;
        let request = IntegrateBranches { sources, target, squash, remove, check: None };
        call.change(&call.here()?, &request, |run| reply(&request, &run))
    }
}

impl Describe for IntegrateBranches {
    fn describe(&self, _: &Repo, run: &IntegratedBranches) -> Reply {
        reply(self, run).into_json()
    }
}

fn reply(request: &IntegrateBranches, run: &IntegratedBranches) -> Reply<Details> {
    let IntegratedBranches { target, branches, target_failure, .. } = run;
    let landed = branches.iter().filter(|it| it.fate.is_merged()).count();
    let (into, all) = (quoted(target), branches.len());
    let mut text = match target_failure {
        Some(output) => format!(
            "NOT merged: {into} fails the check by itself, so no branch is to blame. Mend {into} or the check first. A branch that makes it pass can be merged alone.\n{output}"
        ),
        None => {
            let heading =
                format!("{landed} of {all} landed on {into}, now at {}:", run.target_after);
            shapes::page(heading, branches.iter().map(line), None)
        }
    };
    let failures = branches.iter().filter_map(|it| match &it.fate {
        Fate::CheckFailed(output) => Some(format!("\nWith {}, {output}", quoted(&it.branch))),
        _ => None,
    });
    text.extend(failures.take(QUOTED_FAILURES));
    if branches.iter().any(|it| matches!(it.fate, Fate::Conflict(_) | Fate::CheckFailed(_))) {
        // A sync brings in the branch's base, which a named target need not be.
        let call = match &request.target {
            Some(_) => format!(
                "integrate_branch with sourceBranch: {into}, that branch as targetBranch and"
            ),
            None => "sync_branches with".to_owned(),
        };
        text += &format!(
            "\nIn the worktree of a branch that was left, call {call} keepConflicts: true, since the cause may be what has just landed. Mend it and commit. Then call this again."
        );
    }
    let details = Details {
        action: IntegrateBranchesTool::NAME,
        target_branch: target.clone(),
        previous_head: run.target_before,
        head: run.target_after,
        target_failure: target_failure.clone(),
        checks: run.checks,
        results: branches.iter().map(result).collect(),
    };
    let has_changed = run.target_after != run.target_before
        || branches.iter().any(|it| matches!(it.removal, Some(Ok(_))));
    let shortfall =
        (landed < all).then_some(if has_changed { State::Partial } else { State::Unchanged });
    Reply { shortfall, ..Reply::new(text, details) }
}

fn line(it: &IntegratedBranch) -> String {
    let fate = match &it.fate {
        Fate::Conflict(paths) => {
            format!("NOT merged: it conflicts in {}", shapes::quoted_paths(paths))
        }
        Fate::CheckFailed(_) => "NOT merged: the check fails with it".to_owned(),
        Fate::Skipped(reason) => format!("skipped: {}", quoted(reason)),
        Fate::AlreadyMerged => "merged before".to_owned(),
        _ => "merged".to_owned(),
    };
    let removal = match it.reason_to_stay() {
        Some(reason) => format!(", and kept: {}", quoted(reason.message())),
        None if it.removal.is_some() => ", and removed".to_owned(),
        None => String::new(),
    };
    format!("{}: {fate}{removal}", quoted(&it.branch))
}

fn result(it: &IntegratedBranch) -> BranchResult {
    let kept = it.reason_to_stay().map(|reason| reason.message().to_owned());
    let plain = BranchResult {
        branch: it.branch.clone(),
        status: Status::Merged,
        head: it.head,
        paths: None,
        output: None,
        removed: it.removal.is_some() && kept.is_none(),
        reason: kept,
    };
    match it.fate.clone() {
        Fate::Conflict(paths) => {
            BranchResult { status: Status::Conflict, paths: Some(shapes::listed(&paths)), ..plain }
        }
        Fate::CheckFailed(output) => {
            BranchResult { status: Status::CheckFailed, output: Some(output), ..plain }
        }
        Fate::Skipped(reason) => {
            BranchResult { status: Status::Skipped, reason: Some(reason), ..plain }
        }
        _ => plain,
    }
}
