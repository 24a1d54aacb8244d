use crate::ops::{IntegrateBranch, Integrated, Integration};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    source_branch: BranchName,
    /// Must be checked out
    target_branch: BranchName,
    /// Leave conflicts to resolve, then call conclude_merge
    #[serde(default)]
    keep_conflicts: bool,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(in crate::tools) struct Details {
    action: &'static str,
    pub status: Status,
    merge_executed: bool,
    request: Request,
    /// Left out while the merge is paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<Verified>,
    /// Only while the merge is paused, as is `heads`.
    #[serde(skip_serializing_if = "Option::is_none")]
    worktree_root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heads: Option<Heads>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Conflict>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(in crate::tools) enum Status {
    AlreadyIntegrated,
    FastForward,
    MergeCommit,
    Conflict,
    ConflictKept,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Request {
    source_branch: BranchName,
    target_branch: BranchName,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Verified {
    repository: shapes::Repository,
    control_worktree: TargetWorktree,
    heads: HeadsChange,
    final_ancestry: Ancestry,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TargetWorktree {
    target_branch: BranchName,
    clean_after: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HeadsChange {
    before: Heads,
    after: Heads,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Heads {
    source_head: ObjectId,
    target_head: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ancestry {
    source_head: ObjectId,
    previous_target_head: ObjectId,
    target_head: ObjectId,
    source_is_ancestor_of_target: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Conflict {
    paths: Vec<shapes::PathObject>,
    omitted: usize,
    /// Only if the merge was aborted.
    #[serde(skip_serializing_if = "Option::is_none")]
    restoration: Option<Restoration>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Restoration {
    clean_control_worktree: bool,
}

pub(super) struct IntegrateBranchTool;

impl Tool for IntegrateBranchTool {
    const NAME: &'static str = "integrate_branch";
    const DESCRIPTION: &'static str =
        "Merge one local branch into another. A conflict is listed and aborted. Never pushes.";
    const EFFECTS: &'static [Effect] = IntegrateBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let request = IntegrateBranch::new(arguments.source_branch, arguments.target_branch)
            .keep_conflicts(arguments.keep_conflicts);
        call.change(&repo, &request, |merged| {
            reply(&repo, &request.source, &request.target, &merged)
        })
    }
}

impl Describe for IntegrateBranch {
    fn describe(&self, repo: &Repo, merged: &Self::Outcome) -> Reply {
        reply(repo, &self.source, &self.target, merged).into_json()
    }
}

pub(in crate::tools) fn reply(
    repo: &Repo,
    source: &BranchName,
    target: &BranchName,
    merged: &Integrated,
) -> Reply<Details> {
    let (from, into, head) = (quoted(source), quoted(target), merged.target_after);
    let (status, text) = match &merged.status {
        Integration::AlreadyIntegrated => {
            (Status::AlreadyIntegrated, format!("{into} has {from} already."))
        }
        Integration::FastForward => {
            (Status::FastForward, format!("Fast-forwarded {into} to {from} at {head}."))
        }
        Integration::Conflict(paths) => (
            Status::Conflict,
            format!(
                "NOT merged: {from} conflicts with {into} in {}. The merge was aborted and nothing changed. To resolve it, call again with keepConflicts: true.",
                shapes::quoted_paths(paths)
            ),
        ),
        Integration::ConflictKept(paths) => (
            Status::ConflictKept,
            format!(
                "The merge of {from} into {into} is paused on conflicts in {}. Edit those files, then call conclude_merge.",
                shapes::quoted_paths(paths)
            ),
        ),
        _ => (
            Status::MergeCommit,
            format!("Merged {from} ({}) into {into} as {head}.", merged.source_head),
        ),
    };
    let is_paused = status == Status::ConflictKept;
    let details = Details {
        action: IntegrateBranchTool::NAME,
        status,
        // Beside uncommitted edits, a conflict is only forecast.
        merge_executed: status != Status::AlreadyIntegrated
            && (status != Status::Conflict || merged.was_clean),
        request: Request { source_branch: source.clone(), target_branch: target.clone() },
        verified: (!is_paused).then(|| verified(repo, target, merged)),
        worktree_root: is_paused.then(|| repo.location().to_string()),
        heads: is_paused.then_some(Heads {
            source_head: merged.source_head,
            target_head: merged.target_before,
        }),
        conflict: conflict(merged),
    };
    let unclean = (merged.was_clean && !merged.is_clean && !is_paused)
        .then(|| "tracked files were edited during the merge, perhaps by a hook".to_owned());
    Reply::new(text, details).warning(unclean)
}

fn verified(repo: &Repo, target: &BranchName, merged: &Integrated) -> Verified {
    let heads = |target_head| Heads { source_head: merged.source_head, target_head };
    Verified {
        repository: shapes::repository(repo),
        control_worktree: TargetWorktree {
            target_branch: target.clone(),
            clean_after: merged.is_clean,
        },
        heads: HeadsChange {
            before: heads(merged.target_before),
            after: heads(merged.target_after),
        },
        final_ancestry: Ancestry {
            source_head: merged.source_head,
            previous_target_head: merged.target_before,
            target_head: merged.target_after,
            source_is_ancestor_of_target: !matches!(merged.status, Integration::Conflict(_)),
        },
    }
}

fn conflict(merged: &Integrated) -> Option<Conflict> {
    let (paths, restoration) = match &merged.status {
        Integration::Conflict(paths) => {
            (paths, Some(Restoration { clean_control_worktree: merged.is_clean }))
        }
        Integration::ConflictKept(paths) => (paths, None),
        _ => return None,
    };
    let omitted = paths.len().saturating_sub(shapes::LISTED_PATHS);
    Some(Conflict { paths: shapes::path_objects(paths), omitted, restoration })
}
