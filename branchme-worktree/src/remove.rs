use branchme_git::journal::{Inventory, Kept};
use branchme_git::repo::{Counts, Ignored, Worktree};
use branchme_git::{
    AbsolutePath, Code, Effect, Error, Lock, Operation, Plan, Repo, RepoPath, Result, Transaction,
    text, verify_that,
};

use crate::Loss;
use crate::layout::Layout;

/// Removes a linked worktree and keeps its branch. Whatever has no other copy is kept for undo,
/// at any size. Disposable files, such as `node_modules`, are deleted and need no consent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveWorktree {
    /// Its root.
    pub path: AbsolutePath,
    /// Whether ignored files that are not disposable may go.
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
    /// The disposable ones, which an undo won't bring back.
    pub unsaved: Vec<String>,
    /// What had no other copy, and for how long an undo brings it back.
    pub kept: Option<Kept>,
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
        let (changed, ignored) = loss.irreplaceable(repo)?;
        let has_ignored = !ignored.is_empty()
            || (self.delete_ignored && !loss.inventory().ignored.precious.is_empty());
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
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = (Removed, Inventory);
    type Outcome = Removed;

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

        let (discarded, inventory) = (loss.changed(), loss.inventory().clone());
        let Ignored { precious, disposable, .. } = &inventory.ignored;
        let list = |paths: &[RepoPath], kind: &str| match paths.len() {
            0 => String::new(),
            count => format!(", with {kind} {}", text::enumerate(paths.iter().take(5), count)),
        };
        let summary = format!(
            "remove worktree {root}{}{}",
            list(&discarded, "changes to"),
            list(&Vec::from_iter(precious.iter().cloned()), "ignored")
        );
        let is_listed = |path: &&RepoPath| {
            let as_listed =
                |folder: RepoPath| RepoPath::from_git([folder.as_bytes(), b"/"].concat());
            !path.folders().any(|folder| precious.contains(&as_listed(folder)))
        };
        let mut ignored = precious.clone();
        ignored.extend(disposable.iter().filter(is_listed).cloned());
        let removed = Removed {
            worktree,
            counts: loss.status().counts(),
            discarded,
            ignored: ignored.into_iter().collect(),
            unsaved: disposable.iter().map(ToString::to_string).collect(),
            kept: None,
        };
        let change = inventory.change();
        Ok(Plan::new(summary, (removed, inventory))
            .touching([change])
            .pinning(loss.commits_to_pin())
            .warning(loss.warning()))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (removed, inventory): &mut Self::Work) -> Result<()> {
        removed.kept = tx.remove_worktree(inventory)?;
        Ok(())
    }

    fn verify(&self, repo: &Repo, (removed, _): &Self::Work) -> Result<Removed> {
        let Worktree { path, head, .. } = &removed.worktree;
        verify_that(
            // A process that writes by its full path may have made a new folder there already.
            repo.find_worktree(path)?.is_none() && !path.join(".git").exists(),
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
