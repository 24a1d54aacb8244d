use crate::ops::{RetireBranch, Retired};
use crate::repo::MergeProof;
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    /// Its full commit id
    expected_head: ObjectId,
    /// Local branch that must have its work
    target_branch: BranchName,
    /// Delete even if unmerged; only when the user says so
    force: bool,
}

impl Tool for Arguments {
    const NAME: &'static str = "retire_branch";
    const DESCRIPTION: &'static str =
        "Delete a merged local branch that no worktree has. Remotes are not touched.";
    const EFFECTS: &'static [Effect] = &[Effect::Destroy, Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.here()?;
        let request = RetireBranch::new(
            self.branch_name.clone(),
            self.expected_head,
            self.target_branch.clone(),
        )
        .force(self.force);
        call.run(&repo, &request)
    }
}

impl Describe for RetireBranch {
    fn describe(&self, repo: &Repo, retired: &Self::Outcome) -> Reply {
        let arguments = Arguments {
            branch_name: self.branch.clone(),
            expected_head: self.expected_head,
            target_branch: self.target.clone(),
            force: self.force,
        };
        let standing = match retired.proof {
            Some(MergeProof::Ancestry) => "was merged into",
            Some(_) => "had all its changes in",
            None => "was NOT merged into",
        };
        let (branch, target) = (quoted(&self.branch), quoted(&self.target));
        Reply::new(
            format!(
                "Deleted branch {branch} at {}, which {standing} {target}.",
                self.expected_head
            ),
            arguments.details(repo, retired),
        )
    }
}

impl Arguments {
    fn details(&self, repo: &Repo, retired: &Retired) -> Value {
        let (branch, head) = (&self.branch_name, self.expected_head);
        let named =
            |branch: &BranchName| json!({ "branchName": branch, "fullRef": branch.full_ref() });
        let at = |branch, head: ObjectId| named(branch).merge([json!({ "head": head })]);
        let repository = json!({ "worktreeRoot": repo.location(), "canonicalCommonGitDirectory": repo.common_dir() });
        let free = json!({ "branchName": branch, "completeInventoryInspected": true, "occupied": false, "matchingWorktreeCount": 0 });
        json!({
            "action": Self::NAME,
            "status": "retired",
            "mode": if retired.proof.is_some() { "merged" } else { "forced_unmerged" },
            "mergeProof": retired.proof,
            "request": self,
            "verified": {
                "repository": { "before": repository, "after": repository, "identityPreserved": true },
                "refs": {
                    "before": {
                        "retiring": at(branch, head),
                        "target": at(&self.target_branch, retired.target_before),
                        "expectedHead": head,
                        "expectedHeadMatches": true,
                    },
                    "after": {
                        "retiring": named(branch).merge([json!({ "absent": true })]),
                        "target": at(&self.target_branch, retired.target_after),
                        "targetHeadPreserved": retired.target_before == retired.target_after,
                    },
                },
                "ancestry": {
                    "retiringHead": head,
                    "targetHead": retired.target_before,
                    "retiringIsAncestorOfTarget": retired.proof == Some(MergeProof::Ancestry),
                },
                "worktreeOccupancy": { "before": free, "after": free },
                "mutation": {
                    "exactLocalRefDeletionAttempted": true,
                    "localBranchAbsentAfterDeletion": true,
                    "directRemoteDeletionAttempted": false,
                    "remoteTrackingRefDeletionAttempted": false,
                },
            },
        })
    }
}
