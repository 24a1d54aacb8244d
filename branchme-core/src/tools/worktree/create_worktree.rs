use crate::ops::{Checkout, CreateWorktree};
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Absolute, not existing yet
    worktree_path: AbsolutePath,
    branch_name: BranchName,
    branch_mode: BranchMode,
    /// For new: commit id, branch or origin/x. Default: HEAD
    #[serde(skip_serializing_if = "Option::is_none")]
    base_ref: Option<Base>,
    /// Bring .worktreeinclude and shared env files
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    provision: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum BranchMode {
    New,
    Existing,
}

impl Tool for Arguments {
    const NAME: &'static str = "create_worktree";
    const DESCRIPTION: &'static str = "Add a separate checkout for a task. Wait for the result, then work in its path. Copies no ignored files unless asked.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let branch = self.branch_name.clone();
        let checkout = match (self.branch_mode, self.base_ref.clone()) {
            (BranchMode::New, base) => Checkout::NewBranch(branch, base.unwrap_or(Base::Head)),
            (BranchMode::Existing, None) => Checkout::ExistingBranch(branch),
            (BranchMode::Existing, Some(_)) => {
                return Err(Error::invalid("baseRef goes only with branchMode \"new\""));
            }
        };
        let repo = call.here()?;
        call.run(
            &repo,
            &CreateWorktree::new(self.worktree_path, checkout).provision(self.provision),
        )
    }
}

impl Describe for CreateWorktree {
    fn describe(&self, repo: &Repo, created: &Self::Outcome) -> Reply {
        let (source, branch) = (repo.head().ok(), created.worktree.head.branch.as_ref());
        let (mode, base) = match &self.checkout {
            Checkout::NewBranch(_, base) => {
                (BranchMode::New, Some(base).filter(|base| !matches!(base, Base::Head)))
            }
            _ => (BranchMode::Existing, None),
        };
        let request = branch.map(|branch| Arguments {
            worktree_path: self.path.clone(),
            branch_name: branch.clone(),
            branch_mode: mode,
            base_ref: base.cloned(),
            provision: self.provision,
        });
        let (path, head) = (&created.worktree.path, created.worktree.head.commit);
        let summary = format!(
            "Worktree {} is ready on branch {}.",
            shapes::quoted_path(path),
            quoted(branch.map_or("HEAD", BranchName::as_str))
        );
        let details = json!({
                "action": Arguments::NAME,
                "repoRoot": repo.location(),
                "request": request,
                "verified": {
                    "before": {
                        "sourcePath": repo.location(),
                        "sourceBranch": source.as_ref().map(|it| &it.branch),
                        "sourceDetached": source.as_ref().map(|it| it.branch.is_none()),
                        "sourceHead": source.as_ref().map(|it| it.commit),
                        "canonicalWorktreePath": path,
                        "branchExisted": mode == BranchMode::Existing,
                        "destinationRegistered": false,
                    },
                    "after": {
                        "worktreePresent": true,
                        "worktree": shapes::worktree(&created.worktree, repo),
                        "workingTree": shapes::working_tree(created.counts),
                    },
                },
                "handoff": { "cwd": path, "branch": branch, "head": head, "ready": true, "summary": summary },
            }).merge(self.provision.then(|| json!(created.provisioned)));
        let unclean = (!created.counts.is_clean())
            .then(|| "a hook or filter left changes in the new worktree".to_owned());
        Reply::new(format!("{summary} Work there, and pass its path as worktreePath."), details)
            .warning(unclean)
    }
}
