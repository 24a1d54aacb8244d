use crate::tools::prelude::*;
use std::collections::BTreeSet;
use std::num::NonZeroU32;

use crate::ops::{LandBranch, Landed, LandingProof, Progress, TargetSync};
use crate::{Code, RepoPath, State};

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
}

impl Tool for Arguments {
    const NAME: &'static str = "land_branch";
    const DESCRIPTION: &'static str = "After a merge on the remote: prove it, remove the worktree (ignored files too), delete the branch, update the target. Call from outside that worktree.";
    const EFFECTS: &'static [Effect] = &[Effect::Destroy, Effect::Change, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let request = LandBranch {
            source: self.source_branch,
            target: self.target_branch,
            remote: self.remote,
            worktree: self.worktree_path,
            pull_request: self.pull_request_number.map(|number| number.get().into()),
        };
        call.run(&call.here()?, &request)
    }
}

impl Describe for LandBranch {
    fn describe(&self, _: &Repo, landed: &Self::Outcome) -> Reply {
        reply(self, landed)
    }
}

/// One entry of `steps`.
#[derive(Serialize)]
struct Step {
    step: &'static str,
    outcome: &'static str,
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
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
            reason: refusal.map(|error| format!("{error}. {}", error.hint())),
            code: refusal.map(Error::code),
            cause: refusal.map(Error::to_string),
        }
    }

    /// Its own object in `details`, where a step that was not reached reads as refused.
    fn object(&self) -> Value {
        match self.outcome {
            "not-run" => json!({ "outcome": "refused", "reason": "an earlier step was refused" }),
            outcome => json!({ "outcome": outcome, "reason": self.reason }),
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

fn reply(request: &LandBranch, landed: &Landed) -> Reply {
    let steps = steps(landed);
    let [.., worktree, checkout, branch, sync] = &steps;
    let (proof, evidence) = match landed.proof.done() {
        None => (None, None),
        Some(LandingProof::Commits(proof)) => (Some(proof.to_string()), None),
        Some(LandingProof::PullRequest(pull)) => (
            Some("pull-request".to_owned()),
            Some(
                json!({ "number": pull.number, "headSha": pull.head, "mergeCommitSha": pull.merge_commit }),
            ),
        ),
    };
    let ignored: BTreeSet<_> =
        landed.worktree.done().into_iter().flatten().map(RepoPath::top).collect();
    let details = json!({
        "complete": landed.is_complete(),
        "repositoryRoot": landed.root,
        "remote": landed.remote.as_ref().or(request.remote.as_ref()),
        "targetBranch": request.target,
        "remoteTargetHead": landed.fetch.done(),
        "sourceBranch": request.source,
        "sourceHead": landed.source_head,
        "ancestry": { "isAncestor": landed.is_ancestor },
        "mergeProof": proof,
        "pullRequest": evidence,
        "worktree": worktree.object().merge([json!({ "path": landed.worktree_path, "deletedIgnoredPaths": Vec::from_iter(ignored.iter().take(shapes::LISTED_PATHS)) })]),
        "checkout": checkout.object(),
        "branch": branch.object().merge([json!({ "expectedHead": landed.source_head })]),
        "targetSync": {
            "mode": sync.outcome,
            "worktreePath": landed.target_worktree,
            "before": landed.target_heads.0,
            "after": landed.target_heads.1,
            "aheadBehind": landed.target_divergence.map(|by| json!({ "ahead": by.ahead, "behind": by.behind })),
            "reason": sync.reason,
        },
        "steps": steps,
        "kept": shapes::kept_object(&landed.removed.as_ref().and_then(|it| it.kept.clone())),
        "unsavedPaths": Vec::from_iter(landed.removed.iter().flat_map(|it| &it.unsaved).take(shapes::LISTED_PATHS)),
    });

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
                + &landed.removed.as_ref().map(shapes::losses).unwrap_or_default(),
            details,
        )
    }
}
