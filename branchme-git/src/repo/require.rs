//! The preconditions that operations share, each with its refusal.

use super::{IndexEntry, Repo, StatusEntry};
use crate::{BranchName, Code, Error, ObjectId, RepoPath, Result};

impl Repo {
    /// Refuses while a merge, rebase, cherry-pick or revert is paused here.
    pub fn require_idle(&self) -> Result<()> {
        match self.paused()?.first() {
            None => Ok(()),
            Some(paused) => Err(self.in_progress(paused)),
        }
    }

    /// The refusal for an `operation` that is paused here.
    pub fn in_progress(&self, operation: impl std::fmt::Display) -> Error {
        let root = self.location();
        Error::new(
            Code::OperationInProgress,
            format_args!("a {operation} is in progress in {root}"),
        )
        .with_fact("operation", operation.to_string())
        .with_fact("worktreePath", root)
    }

    /// Refuses staged, unstaged and unmerged changes. Untracked files are fine.
    pub(crate) fn require_tracked_clean(&self) -> Result<()> {
        let status = self.status()?;
        self.require_none_changed(status.tracked_changes().map(|entry| &entry.path))
    }

    /// Whether `entry` is the folder of another worktree of this repository, which Git lists as
    /// untracked although it is no change of this one.
    pub(crate) fn is_own_worktree(&self, entry: &StatusEntry) -> bool {
        let Some(folder) = entry.path.as_bytes().strip_suffix(b"/") else { return false };
        let folder = RepoPath::from_git(folder).under(self.location());
        self.worktrees_where(|root| root == folder).is_ok_and(|found| !found.is_empty())
    }

    /// Fails with [`Code::DirtyWorktree`] unless `changed` is empty.
    pub fn require_none_changed<'a>(
        &self,
        changed: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        let mut changed = changed.into_iter().peekable();
        if changed.peek().is_none() {
            return Ok(());
        }
        let root = self.location();
        let message = format_args!("{root} has uncommitted changes");
        Err(Error::about_paths(Code::DirtyWorktree, message, changed)
            .with_fact("worktreePath", root))
    }

    /// Refuses if any of `entries` is a [hidden edit](Self::hidden_edits).
    pub fn require_no_hidden_edits<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a RepoPath, &'a Vec<IndexEntry>)>,
    ) -> Result<()> {
        let edited = self.hidden_edits(entries)?;
        if edited.is_empty() {
            return Ok(());
        }
        let root = self.location();
        let message = format_args!(
            "{root} has edits that assume-unchanged or skip-worktree hides from git status"
        );
        Err(Error::about_paths(Code::HiddenEdits, message, edited).with_fact("worktreePath", root))
    }

    /// The commit of a local branch that exists and is no alias.
    pub fn require_branch(&self, branch: &BranchName) -> Result<ObjectId> {
        let refuse = |code, why: String| Err(Error::new(code, why).with_fact("branch", branch));
        match self.find_ref(&branch.full_ref())? {
            None => refuse(Code::BranchNotFound, format!("there is no local branch {branch}")),
            Some(found) => match found.alias_of {
                Some(other) => {
                    refuse(Code::SymbolicRef, format!("branch {branch} is an alias of {other}"))
                }
                None => Ok(found.target),
            },
        }
    }

    /// Refuses a name that exists, or that is above or below one that does.
    pub fn require_new_branch_name(&self, branch: &BranchName) -> Result<()> {
        if self.find_branch(branch)?.is_some() {
            let message = format_args!("branch {branch} exists already");
            return Err(Error::new(Code::BranchExists, message).with_fact("branch", branch));
        }
        let full_ref = branch.full_ref();
        let mut clashes = self.refs(&format!("{full_ref}/"))?;
        for (end, _) in full_ref.match_indices('/').skip(2) {
            clashes.extend(self.find_ref(&full_ref[..end])?);
        }
        match clashes.first().map(super::Ref::short_name) {
            Some(other) => {
                let message = format_args!("there can't be a branch {branch} while {other} exists");
                Err(Error::new(Code::BranchNameClash, message)
                    .with_fact("branch", branch)
                    .with_fact("clash", other))
            }
            // A worktree can be on a branch that has no commit, and so no ref, yet.
            None => self.require_unoccupied(branch),
        }
    }

    /// [`Self::require_new_branch_name`] for a rename, in which `fix` makes way for `fix/login`.
    pub fn require_name_for(&self, branch: &BranchName, new_name: &BranchName) -> Result<()> {
        match self.require_new_branch_name(new_name) {
            Err(clash) if clash.facts().get("clash").is_some_and(|it| it == branch.as_str()) => {
                Ok(())
            }
            result => result,
        }
    }

    /// Refuses a branch that any worktree occupies, even a locked or missing one.
    pub fn require_unoccupied(&self, branch: &BranchName) -> Result<()> {
        let Some(worktree) = self.worktree_with(branch)? else { return Ok(()) };
        let how = if worktree.head.branch.as_ref() == Some(branch) {
            "checked out"
        } else {
            "being rebased or bisected"
        };
        Err(Error::new(
            Code::BranchOccupied,
            format_args!("branch {branch} is {how} in {}", worktree.path),
        )
        .with_fact("branch", branch)
        .with_fact("worktreePath", worktree.path))
    }
}
