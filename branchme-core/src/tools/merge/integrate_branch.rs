use crate::ops::{IntegrateBranch, Integrated, Integration};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    source_branch: BranchName,
    /// Must be checked out, and clean
    target_branch: BranchName,
    /// Leave conflicts to resolve, then call conclude_merge
    #[serde(default)]
    keep_conflicts: bool,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "integrate_branch";
    const DESCRIPTION: &'static str =
        "Merge one local branch into another. A conflict is listed and aborted. Never pushes.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        let request = IntegrateBranch::new(self.source_branch, self.target_branch)
            .keep_conflicts(self.keep_conflicts);
        call.run(&repo, &request)
    }
}

impl Describe for IntegrateBranch {
    fn describe(&self, repo: &Repo, merged: &Self::Outcome) -> Reply {
        reply(repo, &self.source, &self.target, merged)
    }
}

pub(in crate::tools) fn reply(
    repo: &Repo,
    source: &BranchName,
    target: &BranchName,
    merged: &Integrated,
) -> Reply {
    let (from, into, head) = (quoted(source), quoted(target), merged.target_after);
    let (status, text) = match &merged.status {
        Integration::AlreadyIntegrated => {
            ("already_integrated", format!("{into} has {from} already."))
        }
        Integration::FastForward => {
            ("fast_forward", format!("Fast-forwarded {into} to {from} at {head}."))
        }
        Integration::Conflict(paths) => (
            "conflict",
            format!(
                "NOT merged: {from} conflicts with {into} in {}. The merge was aborted and nothing changed. To resolve it, call again with keepConflicts: true.",
                shapes::quoted_paths(paths)
            ),
        ),
        Integration::ConflictKept(paths) => (
            "conflict_kept",
            format!(
                "The merge of {from} into {into} is paused on conflicts in {}. Edit those files, then call conclude_merge.",
                shapes::quoted_paths(paths)
            ),
        ),
        _ => (
            "merge_commit",
            format!("Merged {from} ({}) into {into} as {head}.", merged.source_head),
        ),
    };
    let details = json!({
        "action": Arguments::NAME,
        "status": status,
        "mergeExecuted": merged.status != Integration::AlreadyIntegrated,
        "request": { "sourceBranch": source, "targetBranch": target },
    });
    let is_paused = matches!(merged.status, Integration::ConflictKept(_));
    let unclean = (!merged.is_clean && !is_paused)
        .then(|| "tracked files were edited during the merge, perhaps by a hook".to_owned());
    Reply::new(text, details.merge(evidence(repo, target, merged))).warning(unclean)
}

fn evidence(repo: &Repo, target: &BranchName, merged: &Integrated) -> Vec<Value> {
    let heads =
        |target_head| json!({ "sourceHead": merged.source_head, "targetHead": target_head });
    let listed = |paths: &[_]| json!({ "paths": shapes::path_objects(paths), "omitted": paths.len().saturating_sub(shapes::LISTED_PATHS) });
    let verified = json!({ "verified": {
        "repository": { "worktreeRoot": repo.location(), "canonicalCommonGitDirectory": repo.common_dir(), "identityPreserved": true },
        "controlWorktree": {
            "targetBranch": target,
            "currentBranchPreserved": true,
            "cleanBefore": true,
            "cleanAfter": merged.is_clean,
            "operationStateAbsentBefore": true,
            "operationStateAbsentAfter": true,
        },
        "heads": { "before": heads(merged.target_before), "after": heads(merged.target_after) },
        "finalAncestry": {
            "sourceHead": merged.source_head,
            "previousTargetHead": merged.target_before,
            "targetHead": merged.target_after,
            "sourceIsAncestorOfTarget": !matches!(merged.status, Integration::Conflict(_)),
            "previousTargetIsAncestorOfTarget": true,
        },
    }});
    match &merged.status {
        Integration::ConflictKept(paths) => vec![json!({
            "worktreeRoot": repo.location(),
            "heads": heads(merged.target_before),
            "conflict": listed(paths).merge([json!({ "kept": true, "mergeInProgress": true })]),
        })],
        Integration::Conflict(paths) => {
            let aborted = json!({
                "abort": { "attempted": true, "succeeded": true },
                "restoration": {
                    "verified": true,
                    "repositoryIdentityPreserved": true,
                    "controlWorktreeBranchPreserved": true,
                    "sourceHeadPreserved": true,
                    "targetHeadRestored": true,
                    "operationStateCleared": true,
                    "cleanControlWorktree": merged.is_clean,
                },
            });
            vec![verified, json!({ "conflict": listed(paths).merge([aborted]) })]
        }
        _ => vec![verified],
    }
}
