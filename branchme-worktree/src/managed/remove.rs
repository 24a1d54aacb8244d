use branchme_git::ops::RetireBranch;
use branchme_git::repo::LongLived;
use branchme_git::{
    AbsolutePath, BranchName, Code, Effect, Error, Lock, Operation, Plan, Repo, Result, Toolset,
    Transaction,
};
use camino::Utf8PathBuf;
use serde::Serialize;

use super::Managed;
use crate::removal::merged_retirement;
use crate::{Removal, RemoveWorktree, Removed};

/// Removes a clean managed worktree, and the branch that was made with it, which must be merged.
/// Its ignored files go too, and are kept for undo.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveManaged {
    /// Its root.
    pub path: AbsolutePath,
    /// Whether the branch stays, merged or not.
    pub keep_branch: bool,
}

/// What became of a removed worktree's branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BranchFate {
    /// It went too.
    Deleted,
    /// It stays.
    Preserved,
    /// There was none.
    NotApplicable,
}

/// A managed worktree that is gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ManagedRemoved {
    /// The repository's main worktree.
    pub main: Utf8PathBuf,
    /// The worktree as it was.
    pub managed: Managed,
    /// What went with it.
    pub removed: Removed,
    /// What became of its branch.
    pub branch: BranchFate,
}

impl RemoveManaged {
    /// Removes the worktree at `path`.
    pub fn new(path: AbsolutePath, keep_branch: bool) -> Self {
        Self { path, keep_branch }
    }

    fn removal(&self) -> RemoveWorktree {
        RemoveWorktree::new(self.path.clone()).delete_ignored(true).drop_missing(true)
    }

    fn retirement(&self, repo: &Repo, managed: &Managed) -> Result<Option<RetireBranch>> {
        let head = managed.worktree.head.clone();
        let Some((branch, commit)) = head.branch.zip(head.commit) else { return Ok(None) };
        let lineage = repo.lineage()?;
        let is_kept = self.keep_branch || !managed.marker.owns(&branch);
        if is_kept || lineage.long_lived(&branch)?.is_some_and(|why| why != LongLived::Protected) {
            return Ok(None);
        }
        let main = repo.worktree_at(&super::main_worktree(repo)?)?;
        let Some(target) = main.head.branch.or(repo.default_branch()?) else {
            return Err(not_merged(&branch, "any branch that the main worktree is on"));
        };
        let preferred = RetireBranch::new(branch.clone(), commit, target.clone());
        let retirement =
            merged_retirement(repo, preferred).map_err(|refusal| match refusal.code() {
                Code::NotMerged => not_merged(&branch, target.as_str()),
                _ => refusal,
            })?;
        // An upstream that is gone says nothing against it.
        let upstream = repo.upstream(&branch).map(|upstream| repo.find_ref(&upstream.tracking_ref));
        match upstream.transpose()?.flatten() {
            Some(found) if repo.merge_proof(commit, found.target)?.is_none() => {
                Err(not_merged(&branch, found.short_name()))
            }
            _ => Ok(Some(retirement)),
        }
    }
}

fn not_merged(branch: &BranchName, target: &str) -> Error {
    Error::new(Code::NotMerged, format_args!("branch {branch} is not merged into {target}"))
        .with_hint("Merge it first, or pass keepBranch: true to remove only the worktree.")
        .with_fact("branch", branch)
}

impl Operation for RemoveManaged {
    const NAME: &'static str = "worktree_remove";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = <crate::RemoveWorktree as Operation>::EFFECTS;
    type Work = (Managed, Removal);
    type Outcome = ManagedRemoved;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        self.removal().locks(repo)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        super::main_worktree(repo)?;
        let (root, path) = (super::root(repo.environment())?, self.path.resolved()?);
        let managed = Managed::of(repo, &root, repo.worktree_at(&path)?).ok_or_else(|| {
            let message = format_args!(
                "{path} is not a managed worktree: those are below {root}, and marked"
            );
            Error::new(Code::NotManaged, message).with_fact("worktreePath", &path)
        })?;
        let plan = Removal::plan(repo, self.removal(), || self.retirement(repo, &managed));
        plan.map(|plan| plan.map(|removal| (managed, removal))).map_err(|error| match error.code() {
            Code::DirtyWorktree => error.with_hint("Commit them. If the user wants them gone, call remove_worktree with discardChanges: true."),
            _ => error,
        })
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, removal): &mut Self::Work) -> Result<()> {
        removal.apply(tx)
    }

    fn verify(&self, repo: &Repo, (managed, removal): &Self::Work) -> Result<ManagedRemoved> {
        let branch = match managed.worktree.head.branch {
            _ if removal.deletes_branch() => BranchFate::Deleted,
            Some(_) => BranchFate::Preserved,
            None => BranchFate::NotApplicable,
        };
        let (removed, main) = (removal.removed()?, super::main_worktree(repo)?);
        Ok(ManagedRemoved { main, managed: managed.clone(), removed, branch })
    }
}
