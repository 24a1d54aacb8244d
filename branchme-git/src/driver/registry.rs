//! Adds worktrees, holding the repository lock for the registry alone.
//!
//! A new worktree stays locked, with the operation's id as the reason, until it is complete.
//! That is how recovery knows a half-made one for ours.

use std::fs;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use crate::journal::OperationId;
use crate::repo::{Head, Worktree};
use crate::sharing::Sharing;
use crate::{Code, Error, IoContext, Repo, Result, Transaction, folders};

const BEING_MADE: &str = "being created by branchme operation";

fn lock_reason(id: &OperationId) -> String {
    format!("{BEING_MADE} {id}")
}

impl Worktree {
    /// Whether one of our operations is making it, or was killed while doing so.
    pub fn is_half_made(&self) -> bool {
        self.lock.as_ref().is_some_and(|reason| reason.starts_with(BEING_MADE))
    }

    /// Says that operation `id` began it.
    pub(crate) fn mark_half_made(&self, id: &OperationId) -> Result<()> {
        fs::write(self.git_dir.join("locked"), lock_reason(id)).doing("lock", &self.path)
    }
}

impl Repo {
    /// git-crypt looks for its keys in each worktree's own Git directory, and its filter fails
    /// without them.
    pub(crate) fn share_git_crypt_keys(&self) -> Result<()> {
        const KEYS: &str = "git-crypt";

        let own = self.git_dir().join(KEYS);
        if !self.config().has_key_under("filter.git-crypt") || own.exists() {
            return Ok(());
        }
        let holder = self.worktrees()?.into_iter().find(|it| it.git_dir.join(KEYS).is_dir());
        match holder {
            // A link leaves no key behind after `git-crypt lock`.
            Some(main) if main.is_main && crate::IS_POSIX => {
                crate::symlink(&Path::new("../..").join(KEYS), own.as_ref())
            }
            Some(other) => folders::duplicate(other.git_dir.join(KEYS).as_ref(), own.as_ref()),
            None => Ok(()),
        }
        .doing("write", &own)
    }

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
        if let Some(branch) = head.branch.as_ref().filter(|_| is_new_branch) {
            // `worktree add -b` makes it before it can fail, and so could not be tried again.
            self.set_refs(&[(&branch.full_ref(), None, head.commit)])?;
        }
        let commit = head.commit.map(|commit| commit.to_string());
        let add = match (&head.branch, &commit) {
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
            repo.record_ports();
        }
        let git_dir = repo.worktree_at(root)?.git_dir;
        if let Head { branch: Some(branch), commit: None } = head {
            self.run(repo.open_worktree(root)?.git(["symbolic-ref", "HEAD", &branch.full_ref()]))?;
        }
        Ok(git_dir)
    }

    /// Moves the Git directory of a removed worktree back into the registry, locked, and returns
    /// its place: under `name`, or with a number if another worktree has taken that.
    pub(crate) fn register_again(
        &self,
        root: &Utf8Path,
        kept: &Utf8Path,
        name: &str,
    ) -> Result<Utf8PathBuf> {
        let registry = self.repo().common_dir().join("worktrees");
        let _repository = self.lock_repository()?;
        let mut git_dir = registry.join(name);
        for number in 1.. {
            if !git_dir.exists() {
                break;
            }
            git_dir = registry.join(format!("{name}{number}"));
        }
        fs::write(kept.join("locked"), lock_reason(self.id()))
            .and_then(|()| fs::write(kept.join("gitdir"), format!("{}\n", root.join(".git"))))
            .and_then(|()| Sharing::of(self.repo().config()).create_folder(registry.as_ref()))
            .and_then(|()| folders::rename(kept.as_ref(), git_dir.as_ref()))
            .doing("register", root)?;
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
        there.share_git_crypt_keys()?;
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
            self.attempt_uncancellable(self.repo().git([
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
}
