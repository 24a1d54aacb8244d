//! Adds and removes worktrees, holding the repository lock for the registry alone.
//!
//! A new worktree stays locked, with the operation's id as the reason, until it is complete.
//! That is how recovery knows a half-made one for ours.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::journal::OperationId;
use crate::repo::{Head, Worktree};
use crate::{Code, Error, IoContext, Repo, Result, Transaction};

const BEING_MADE: &str = "being created by branchme operation";

fn lock_reason(id: &OperationId) -> String {
    format!("{BEING_MADE} {id}")
}

impl Worktree {
    /// Whether one of our operations is making it, or was killed while doing so.
    pub fn is_half_made(&self) -> bool {
        self.lock.as_ref().is_some_and(|reason| reason.starts_with(BEING_MADE))
    }
}

impl Repo {
    /// The Git directory of the worktree that operation `id` began and has not released.
    pub(crate) fn half_made_git_dir(&self, id: &OperationId) -> Option<Utf8PathBuf> {
        let reason = lock_reason(id);
        let is_marked = |git_dir: &Utf8PathBuf| {
            fs::read_to_string(git_dir.join("locked")).is_ok_and(|found| found.trim_end() == reason)
        };
        let entries = self.common_dir().join("worktrees").read_dir_utf8().ok()?;
        entries.flatten().map(|entry| entry.into_path()).find(is_marked)
    }
}

impl Transaction<'_> {
    /// Registers an empty, locked worktree at `root` and returns its Git directory.
    pub fn register_worktree(
        &self,
        root: &Utf8Path,
        head: &Head,
        is_new_branch: bool,
    ) -> Result<Utf8PathBuf> {
        let repo = self.repo();
        let add = repo.git([
            "worktree",
            "add",
            "--quiet",
            "--no-checkout",
            "--lock",
            "--reason",
            &lock_reason(self.id()),
        ]);
        let add = add.config("worktree.guessRemote=false");
        let commit = head.commit.map(|commit| commit.to_string());
        let add = match (&head.branch, &commit) {
            (Some(branch), Some(commit)) if is_new_branch => {
                add.args(["--no-track", "-b", branch.as_str(), "--", root.as_str(), commit])
            }
            // Here Git looks the short name up among the branches first; a full one would detach.
            (Some(branch), Some(_)) => add.config("core.warnAmbiguousRefs=false").args([
                "--",
                root.as_str(),
                branch.as_str(),
            ]),
            (None, Some(commit)) => add.args(["--detach", "--", root.as_str(), commit]),
            (_, None) => add.args(["--detach", "--", root.as_str(), &self.any_commit()?]),
        };
        {
            let _repository = self.lock_repository()?;
            self.run(add)?;
        }
        let git_dir = repo.worktree_at(root)?.git_dir;
        if let Head { branch: Some(branch), commit: None } = head {
            self.run(repo.open_worktree(root)?.git(["symbolic-ref", "HEAD", &branch.full_ref()]))?;
        }
        Ok(git_dir)
    }

    /// Git before 2.42 can't add a worktree on an unborn branch, so it starts out elsewhere.
    fn any_commit(&self) -> Result<String> {
        let branch = self.repo().refs("refs/heads/")?.into_iter().next();
        let branch = branch
            .ok_or_else(|| Error::new(Code::UnbornHead, "the repository has no commit yet"))?;
        Ok(branch.target.to_string())
    }

    /// Checks out the files of a worktree that was just registered.
    pub fn fill_worktree(&self, there: &Repo) -> Result<()> {
        self.run(there.git(["reset", "--hard", "--quiet", "--no-recurse-submodules"])).map(drop)
    }

    /// Unlocks a complete worktree. This is all that `git worktree unlock` does.
    pub fn release_worktree(&self, git_dir: &Utf8Path) -> Result<()> {
        let lock = git_dir.join("locked");
        fs::remove_file(&lock).doing("delete", &lock)
    }

    /// Removes the worktree that this operation began at `root`, if it got that far.
    pub fn abandon_worktree(&self, root: &Utf8Path) -> Result<()> {
        if self.repo().half_made_git_dir(self.id()).is_some() {
            let _repository = self.lock_repository()?;
            self.tidy(self.repo().git([
                "worktree",
                "remove",
                "--force",
                "--force",
                "--",
                root.as_str(),
            ]))?
            .success()?;
        }
        Ok(())
    }

    /// Removes a worktree. Without `force`, Git looks for changes once more.
    ///
    /// A cancellation can't stop it once begun: half a worktree is of no use to anyone.
    pub fn remove_worktree(&self, root: &Utf8Path, force: bool) -> Result<()> {
        self.host().progress(self.tool(), crate::Step::Apply);
        self.cancel().check()?;
        let repo = self.repo();
        let is_half_made = repo.worktree_at(root)?.is_half_made();
        let remove = repo.git(["worktree", "remove"]).config("status.showUntrackedFiles=all");
        let force =
            std::iter::repeat_n("--force", if is_half_made && force { 2 } else { force.into() });
        // Git deletes the registry's folder with its last entry, which would fail a concurrent add.
        let _repository = self.lock_repository()?;
        self.tidy(remove.args(force).args(["--", root.as_str()]))?.success().map(drop)
    }
}
