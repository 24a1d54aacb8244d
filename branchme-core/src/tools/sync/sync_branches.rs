use crate::ops::{
    SkipReason, SyncBranches, SyncStatus, SyncStep, SyncStrategy, Synced, SyncedBranch,
};
use crate::repo::Paused;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Every worktree that is clean and idle, parents first
    #[serde(default)]
    all: bool,
    #[serde(default)]
    rebase: bool,
    /// Leave conflicts to resolve, then call conclude_merge
    #[serde(default)]
    keep_conflicts: bool,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    /// The weightiest of the branches' statuses.
    status: SyncStatus,
    branches: Vec<Branch>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Branch {
    branch: Option<BranchName>,
    worktree_path: String,
    status: SyncStatus,
    previous_head: Option<ObjectId>,
    head: Option<ObjectId>,
    steps: Vec<Step>,
    /// Only if it was skipped, as is `explanation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<SkipReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Step {
    source: BranchName,
    status: SyncStatus,
    conflicts: Vec<RepoPath>,
}

pub(super) struct SyncBranchesTool;

impl Tool for SyncBranchesTool {
    const NAME: &'static str = "sync_branches";
    const DESCRIPTION: &'static str = "Fetch, then merge in the branch's upstream and its base, even a squashed or rewritten parent.";
    const EFFECTS: &'static [Effect] = SyncBranches::EFFECTS;
    const REQUIRED_EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let strategy = SyncStrategy::of(arguments.rebase, arguments.keep_conflicts);
        let request = SyncBranches { all: arguments.all, strategy, ..SyncBranches::default() };
        call.change(&call.select(arguments.worktree_path.as_ref())?, &request, |it| {
            reply(&request, &it)
        })
    }
}

impl Describe for SyncBranches {
    fn describe(&self, _: &Repo, synced: &Synced) -> Reply {
        reply(self, synced).into_json()
    }
}

fn reply(request: &SyncBranches, synced: &Synced) -> Reply<Details> {
    let mut text = match &synced.branches[..] {
        [only] if !request.all => format!("{}.", line(only)),
        all => shapes::page(
            format!("{}:", text::count(all.len(), "worktree")),
            all.iter().map(line),
            None,
        ),
    };
    let would_conflict = |it: &&SyncedBranch| {
        it.status() == SyncStatus::Conflict
            || it.skip.iter().any(|skip| skip.reason == SkipReason::Conflict)
    };
    if let Some(first) = synced.branches.iter().find(would_conflict) {
        let call = json!({ "keepConflicts": true, "worktreePath": first.path });
        text += &format!("\nTo resolve the conflicts, call sync_branches {call}.");
    } else if synced.status() == SyncStatus::ConflictKept {
        text += "\nEdit those files, then call conclude_merge.";
    }
    let branches = synced.branches.iter().map(branch).collect();
    Reply::new(text, Details { action: SyncBranchesTool::NAME, status: synced.status(), branches })
}

fn line(synced: &SyncedBranch) -> String {
    let name = synced.branch.as_ref().map_or_else(|| shapes::quoted_path(&synced.path), quoted);
    let is_told = |step: &&SyncStep| synced.skip.is_none() || step.conflicts.is_empty();
    let mut parts = Vec::from_iter(synced.steps.iter().filter(is_told).map(|step| {
        let (source, paths) = (quoted(&step.source), shapes::quoted_paths(&step.conflicts));
        match step.status {
            SyncStatus::FastForward => format!("fast-forwarded to {source}"),
            SyncStatus::MergeCommit => format!("merged {source}"),
            SyncStatus::Rebased => format!("rebased onto {source}"),
            SyncStatus::Conflict => format!("NOT merged with {source}, which conflicts in {paths}"),
            SyncStatus::ConflictKept if synced.paused == Some(Paused::Rebase) => {
                format!("the rebase onto {source} is paused on conflicts in {paths}")
            }
            SyncStatus::ConflictKept => {
                format!("the merge of {source} is paused on conflicts in {paths}")
            }
            _ => format!("has {source} already"),
        }
    }));
    parts.extend(
        synced.skip.iter().map(|skip| format!("skipped, since {}", quoted(&skip.explanation))),
    );
    if parts.is_empty() {
        parts.push("nothing to bring in".to_owned());
    }
    format!("{name}: {}", parts.join("; "))
}

fn branch(synced: &SyncedBranch) -> Branch {
    let step = |step: &SyncStep| Step {
        source: step.source.clone(),
        status: step.status,
        conflicts: shapes::listed(&step.conflicts),
    };
    Branch {
        branch: synced.branch.clone(),
        worktree_path: synced.path.to_string(),
        status: synced.status(),
        previous_head: synced.before,
        head: synced.after,
        steps: synced.steps.iter().map(step).collect(),
        reason: synced.skip.as_ref().map(|skip| skip.reason),
        explanation: synced.skip.as_ref().map(|skip| skip.explanation.clone()),
    }
}
