use branchme_git::journal::Change;
use branchme_git::repo::{Counts, Worktree};
use branchme_git::{
    AbsolutePath, Code, Effect, Error, Lock, Operation, Plan, Repo, RepoPath, Result, Transaction,
    text, verify_that,
};

use crate::Loss;
use crate::bare::Layout;
use crate::provision::Supplies;

/// Removes a linked worktree and keeps its branch. What it deletes is saved for undo, except
/// ignored files past the budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveWorktree {
    /// Its root.
    pub path: AbsolutePath,
    /// Whether ignored files may go.
    pub delete_ignored: bool,
    /// Whether uncommitted changes may go. Dropping the entry of a missing folder needs it too.
    pub discard_changes: bool,
    /// Whether the entry of a missing folder may go without that, if nothing is staged in it.
    pub drop_missing: bool,
}

/// A worktree that is gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removed {
    /// Its registration as it was.
    pub worktree: Worktree,
    /// The changes that it had.
    pub counts: Counts,
    /// The changed paths that went with it.
    pub discarded: Vec<RepoPath>,
    /// The ignored files and folders that went with it.
    pub ignored: Vec<RepoPath>,
    /// What an undo won't bring back.
    pub unsaved: Vec<String>,
}

impl RemoveWorktree {
    /// Removes the worktree at `path` if it holds nothing but committed files.
    pub fn new(path: AbsolutePath) -> Self {
        Self { path, delete_ignored: false, discard_changes: false, drop_missing: false }
    }

    /// Sets [`Self::delete_ignored`].
    #[must_use]
    pub fn delete_ignored(self, delete_ignored: bool) -> Self {
        Self { delete_ignored, ..self }
    }

    /// Sets [`Self::discard_changes`].
    #[must_use]
    pub fn discard_changes(self, discard_changes: bool) -> Self {
        Self { discard_changes, ..self }
    }

    /// Sets [`Self::drop_missing`].
    #[must_use]
    pub fn drop_missing(self, drop_missing: bool) -> Self {
        Self { drop_missing, ..self }
    }

    fn require_consent(&self, repo: &Repo, root: &camino::Utf8Path, loss: &Loss) -> Result<()> {
        let (mut changed, mut ignored) = (loss.changed(), loss.ignored());
        if !(changed.is_empty() && ignored.is_empty()) {
            let supplies = Supplies::of(repo)?;
            changed.retain(|path| !(loss.is_untracked(path) && supplies.can_replace(root, path)));
            ignored.retain(|path| self.delete_ignored || !supplies.can_replace(root, path));
        }
        let has_ignored = !ignored.is_empty();
        let error = if loss.is_missing() && !self.discard_changes && !self.drop_missing {
            Error::new(Code::WorktreeMissing, format_args!("the folder of worktree {root} is gone"))
        } else if !changed.is_empty() && !self.discard_changes {
            Error::about_paths(Code::DirtyWorktree, format_args!("{root} has uncommitted changes"), changed)
                .with_hint("Commit them, or pass discardChanges: true if they may go. They are saved for undo.")
        } else if has_ignored && !self.delete_ignored {
            Error::about_paths(
                Code::IgnoredFiles,
                format_args!("{root} holds ignored files"),
                ignored,
            )
        } else {
            return Ok(());
        };
        Err(error.with_fact("worktreePath", root).with_fact("hasIgnored", has_ignored))
    }
}

impl Operation for RemoveWorktree {
    const NAME: &'static str = "remove_worktree";
    /// With whether Git must be forced.
    type Work = (Removed, bool);
    type Outcome = Removed;

    fn effects(&self) -> Vec<Effect> {
        vec![Effect::Change, Effect::Destroy]
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let root = self.path.resolved()?;
        let branch = repo.find_worktree(&root)?.and_then(|worktree| worktree.head.branch);
        Ok(branch.iter().map(Lock::branch).chain([Lock::Worktree(root)]).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let worktree = repo.worktree_at(&self.path.resolved()?)?;
        let root = worktree.path.clone();
        let loss = Loss::assess(repo, &worktree)?;
        if let Some(layout) = Layout::of(repo).filter(|_| !loss.is_missing()) {
            layout.require_unprotected(repo, &worktree)?;
        }
        self.require_consent(repo, &root, &loss)?;

        let state = loss.state()?;
        let detached_at = worktree.head.commit.filter(|_| worktree.is_detached());
        let (discarded, ignored, unsaved) = (loss.changed(), loss.ignored(), state.unsaved.clone());
        let list = |paths: &[RepoPath], kind: &str| match paths.len() {
            0 => String::new(),
            count => format!(", with {kind} {}", text::enumerate(paths.iter().take(5), count)),
        };
        let summary = format!(
            "remove worktree {root}{}{}",
            list(&discarded, "changes to"),
            list(&ignored, "ignored")
        );
        let not_saved = (!unsaved.is_empty()).then(|| {
            format!(
                "not saved for undo: {}",
                text::enumerate(unsaved.iter().take(20), unsaved.len())
            )
        });
        let removed =
            Removed { worktree, counts: loss.status().counts(), discarded, ignored, unsaved };
        Ok(Plan::new(summary, (removed, loss.needs_force()))
            .touching([Change::remove_worktree(root, state)])
            .pinning(detached_at)
            .warning(not_saved.into_iter().chain(loss.warning())))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (removed, force): &mut Self::Work) -> Result<()> {
        tx.remove_worktree(&removed.worktree.path, *force)
    }

    fn verify(&self, repo: &Repo, (removed, _): &Self::Work) -> Result<Removed> {
        let Worktree { path, head, .. } = &removed.worktree;
        verify_that(
            repo.find_worktree(path)?.is_none() && !path.exists(),
            format_args!("worktree {path} is gone"),
        )?;
        if let Some(branch) = &head.branch {
            verify_that(
                repo.find_branch(branch)? == head.commit,
                format_args!("branch {branch} is where it was"),
            )?;
        }
        Ok(removed.clone())
    }
}
