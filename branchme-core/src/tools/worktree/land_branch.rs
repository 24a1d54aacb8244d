use crate::tools::prelude::*;
use std::collections::BTreeSet;
use std::num::NonZeroU32;

use crate::ops::{LandBranch, Landed, LandingProof, Progress, StackedPullRequest, TargetSync};
use crate::{Code, State};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    source_branch: BranchName,
    target_branch: BranchName,
    remote: Option<RemoteName>,
    /// To remove. Default: the source's
    worktree_path: Option<AbsolutePath>,
    /// Proof of a squash or rebase merge
    pull_request_number: Option<NonZeroU32>,
    /// Move open PRs based on it to the target
    #[serde(default)]
    retarget: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    complete: bool,
    repository_root: String,
    remote: Option<RemoteName>,
    target_branch: BranchName,
    remote_target_head: Option<ObjectId>,
    source_branch: BranchName,
    source_head: Option<ObjectId>,
    ancestry: Ancestry,
    merge_proof: Option<String>,
    pull_request: Option<PullRequest>,
    worktree: WorktreeStep,
    checkout: StepOutcome,
    branch: BranchStep,
    target_sync: TargetStep,
    steps: [Step; 8],
    kept: Option<shapes::Kept>,
    unsaved_paths: Vec<String>,
    /// The branches that were stacked on the source, whose base is now the target.
    children: Vec<BranchName>,
    /// The open pull requests that had the source for their base.
    stacked_pull_requests: Vec<StackedPullRequest>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ancestry {
    is_ancestor: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    number: u64,
    head_sha: ObjectId,
    merge_commit_sha: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StepOutcome {
    outcome: &'static str,
    reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WorktreeStep {
    #[serde(flatten)]
    outcome: StepOutcome,
    path: Option<String>,
    deleted_ignored_paths: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BranchStep {
    #[serde(flatten)]
    outcome: StepOutcome,
    expected_head: Option<ObjectId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TargetStep {
    mode: &'static str,
    worktree_path: Option<String>,
    before: Option<ObjectId>,
    after: Option<ObjectId>,
    ahead_behind: Option<AheadBehind>,
    reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AheadBehind {
    ahead: usize,
    behind: usize,
}

pub(super) struct LandBranchTool;

impl Tool for LandBranchTool {
    const NAME: &'static str = "land_branch";
    const DESCRIPTION: &'static str = "After a remote merge: remove the worktree (ignored files too) and branch, update the target. Call from outside it.";
    const EFFECTS: &'static [Effect] = LandBranch::EFFECTS;
    const REQUIRED_EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy, Effect::Fetch];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let request = LandBranch {
            source: arguments.source_branch,
            target: arguments.target_branch,
            remote: arguments.remote,
            worktree: arguments.worktree_path,
            pull_request: arguments.pull_request_number.map(|number| number.get().into()),
            retarget: arguments.retarget,
        };
        call.change(&call.here()?, &request, |landed| reply(&request, &landed))
    }
}

impl Describe for LandBranch {
    fn describe(&self, _: &Repo, landed: &Self::Outcome) -> Reply {
        reply(self, landed).into_json()
    }
}

/// One entry of `steps`.
#[derive(Clone, Serialize, JsonSchema)]
struct Step {
    step: &'static str,
    outcome: &'static str,
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    code: Option<Code>,
    /// The reason without its hint.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
}

impl Step {
    fn of<T>(
        step: &'static str,
        progress: &Progress<T>,
        done: &'static str,
        not_needed: &'static str,
    ) -> Self {
        let outcome = match progress {
            Progress::NotRun => "not-run",
            Progress::NotNeeded => not_needed,
            Progress::Done(_) => done,
            Progress::Refused(_) => "refused",
        };
        let refusal = progress.refusal();
        Self {
            step,
            outcome,
            reason: refusal.map(|error| format!("{error}. {}", crate::hints::of(error))),
            code: refusal.map(Error::code),
            cause: refusal.map(Error::to_string),
        }
    }

    /// The step under its own key in `details`, where one that was not reached reads as refused.
    fn object(&self) -> StepOutcome {
        match self.outcome {
            "not-run" => StepOutcome {
                outcome: "refused",
                reason: Some("an earlier step was refused".to_owned()),
            },
            outcome => StepOutcome { outcome, reason: self.reason.clone() },
        }
    }
}

fn steps(landed: &Landed) -> [Step; 8] {
    let by_pull_request = matches!(landed.proof.done(), Some(LandingProof::PullRequest(_)));
    let moved = if landed.target_sync.done() == Some(&TargetSync::RefMoved) {
        "fetch-refspec"
    } else {
        "pull-ff"
    };
    let mut sync = Step::of("targetSync", &landed.target_sync, moved, "noop");
    sync.outcome = sync.code.map_or(sync.outcome, |code| {
        if code == Code::DirtyWorktree { "skipped-dirty" } else { "failed" }
    });
    [
        Step::of("repository", &Progress::Done(()), "resolved", ""),
        Step::of("cwd", &landed.cwd, "safe", ""),
        Step::of("fetch", &landed.fetch, "fetched", ""),
        Step::of(
            "ancestry",
            &landed.proof,
            if by_pull_request { "pr-verified" } else { "verified" },
            "absent",
        ),
        Step::of("worktree", &landed.worktree, "removed", "absent"),
        Step::of("checkout", &landed.checkout, "switched", "not-needed"),
        Step::of("branch", &landed.branch, "deleted", "absent"),
        sync,
    ]
}

fn stacked(StackedPullRequest { number, head, retargeted }: &StackedPullRequest) -> String {
    let fate = match retargeted {
        true => "now goes into the target",
        false => {
            "still goes into the landed branch; if the user wants it to go into the target, call again with retarget: true"
        }
    };
    format!("\nThe open #{number} ({}) {fate}.", quoted(head))
}

fn reply(request: &LandBranch, landed: &Landed) -> Reply<Details> {
    let steps = steps(landed);
    let [.., worktree, checkout, branch, sync] = &steps;
    let (proof, evidence) = match landed.proof.done() {
        None => (None, None),
        Some(LandingProof::Commits(proof)) => (Some(proof.to_string()), None),
        Some(LandingProof::PullRequest(pull)) => (
            Some("pull-request".to_owned()),
            Some(PullRequest {
                number: pull.number,
                head_sha: pull.head,
                merge_commit_sha: pull.merge_commit,
            }),
        ),
    };
    let ignored: BTreeSet<_> =
        landed.worktree.done().into_iter().flatten().map(RepoPath::top).collect();
    let details = Details {
        complete: landed.is_complete(),
        repository_root: landed.root.to_string(),
        remote: landed.remote.as_ref().or(request.remote.as_ref()).cloned(),
        target_branch: request.target.clone(),
        remote_target_head: landed.fetch.done().copied(),
        source_branch: request.source.clone(),
        source_head: landed.source_head,
        ancestry: Ancestry { is_ancestor: landed.is_ancestor },
        merge_proof: proof,
        pull_request: evidence,
        worktree: WorktreeStep {
            outcome: worktree.object(),
            path: landed.worktree_path.as_ref().map(ToString::to_string),
            deleted_ignored_paths: shapes::listed(&ignored),
        },
        checkout: checkout.object(),
        branch: BranchStep { outcome: branch.object(), expected_head: landed.source_head },
        target_sync: TargetStep {
            mode: sync.outcome,
            worktree_path: landed.target_worktree.as_ref().map(ToString::to_string),
            before: landed.target_heads.0,
            after: landed.target_heads.1,
            ahead_behind: landed
                .target_divergence
                .map(|by| AheadBehind { ahead: by.ahead, behind: by.behind }),
            reason: sync.reason.clone(),
        },
        steps: steps.clone(),
        kept: landed.removed.as_ref().and_then(|it| shapes::kept_object(&it.kept)),
        unsaved_paths: shapes::listed(landed.removed.iter().flat_map(|it| &it.unsaved)),
        children: shapes::listed(&landed.children),
        stacked_pull_requests: landed.stacked.clone(),
    };

    let (source, target) = (quoted(&request.source), quoted(&request.target));
    let heading = if landed.is_complete() {
        format!("Landed {source} on {target}:")
    } else {
        format!("Landing {source} on {target} is NOT complete:")
    };
    let lines =
        steps.iter().skip(2 - usize::from(landed.cwd.refusal().is_some())).map(|step| match &step
            .reason
        {
            Some(reason) => format!("{} {}: {reason}", step.step, step.outcome),
            None => format!("{} {}", step.step, step.outcome),
        });
    let state = if landed.has_changed() { State::Partial } else { State::Unchanged };
    Reply {
        shortfall: (!landed.is_complete()).then_some(state),
        ..Reply::new(
            shapes::page(heading, lines, None)
                + &landed.removed.as_ref().map(shapes::losses).unwrap_or_default()
                + &shapes::handover(&landed.children)
                + &String::from_iter(landed.stacked.iter().take(20).map(stacked)),
            details,
        )
    }
}
