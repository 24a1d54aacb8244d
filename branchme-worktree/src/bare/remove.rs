use branchme_git::ops::RetireBranch;
use branchme_git::repo::Worktree;
use branchme_git::{
    AbsolutePath, Code, Effect, Lock, Operation, Plan, Repo, Result, Toolset, Transaction,
};

use super::Layout;
use crate::removal::merged_retirement;
use crate::{Removal, RemoveWorktree, Removed};

/// Removes a worktree that is not protected. Its ignored files go too, and are kept for undo.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RemoveFromLayout {
    /// Its branch, its path below the root, or its absolute path.
    pub name: String,
    /// Whether uncommitted changes may go, and with [`Self::delete_branch`] unmerged commits.
    pub force: bool,
    /// Whether the branch goes too.
    pub delete_branch: bool,
}

/// A worktree of the layout that is gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LayoutRemoved {
    /// The worktree, and what went with it.
    pub removed: Removed,
    /// Whether its branch went too.
    pub is_branch_deleted: bool,
}

impl RemoveFromLayout {
    /// Removes the worktree called `name` if it is clean, and keeps its branch.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), force: false, delete_branch: false }
    }

    fn removal(&self, worktree: &Worktree) -> Result<RemoveWorktree> {
        let remove = RemoveWorktree::new(AbsolutePath::new(&worktree.path)?);
        Ok(remove.delete_ignored(true).drop_missing(true).discard_changes(self.force))
    }

    fn retirement(
        &self,
        repo: &Repo,
        layout: &Layout,
        worktree: &Worktree,
    ) -> Result<Option<RetireBranch>> {
        let head = worktree.head.clone();
        let Some((branch, commit)) = head.branch.zip(head.commit).filter(|_| self.delete_branch)
        else {
            return Ok(None);
        };
        let base = &layout.settings.base_branch;
        let is_usable = *base != branch.as_str() && repo.find_branch(&base.parse()?)?.is_some();
        let target = if is_usable { base } else { &layout.default_branch }.parse()?;
        let retirement = RetireBranch::new(branch, commit, target);
        match merged_retirement(repo, retirement.clone()) {
            Err(refusal) if !matches!(refusal.code(), Code::NotMerged | Code::SharedBranch) => {
                Err(refusal)
            }
            Err(_) if self.force => Ok(Some(retirement.force(true))),
            Err(refusal) if refusal.code() == Code::NotMerged => Err(refusal.with_hint(
                "Merge it first, or keep the branch. Only the user can decide on force.",
            )),
            Err(refusal) => Err(refusal.with_hint("Pass deleteBranch: false to keep the branch.")),
            merged => merged.map(Some),
        }
    }
}

impl Operation for RemoveFromLayout {
    const NAME: &'static str = super::TOOL;
    const TOOLSET: Toolset = Toolset::Bare;
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Removal;
    type Outcome = LayoutRemoved;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        match Layout::require(repo)?.find(repo, &self.name) {
            Ok(worktree) => self.removal(&worktree)?.locks(repo),
            // A removal that was killed half way is found by its branch's lock.
            Err(_) => Ok(self.name.parse().iter().map(Lock::branch).collect()),
        }
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Removal>> {
        let layout = Layout::require_valid(repo)?;
        let worktree = layout.find(repo, &self.name)?;
        layout.require_unprotected(repo, &worktree)?;
        Removal::plan(repo, self.removal(&worktree)?, || self.retirement(repo, &layout, &worktree))
            .map_err(|error| match error.code() {
                Code::DirtyWorktree => error.with_hint("Commit them. If the user wants them gone, pass force: true, and deleteBranch: false to keep the branch."),
                _ => error,
            })
    }

    fn apply(&self, tx: &mut Transaction<'_>, removal: &mut Removal) -> Result<()> {
        removal.apply(tx)
    }

    fn verify(&self, _: &Repo, removal: &Removal) -> Result<LayoutRemoved> {
        Ok(LayoutRemoved {
            removed: removal.removed()?,
            is_branch_deleted: removal.deletes_branch(),
        })
    }
}
