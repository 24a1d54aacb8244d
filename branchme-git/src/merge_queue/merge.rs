//! One merge in the queue's worktree. Git makes it, so the user's hooks and signing apply.

use bstr::ByteSlice;

use super::Turn;
use crate::ops::{from_fork, merge_command};
use crate::process::{Command, Output};
use crate::repo::records;
use crate::{BranchName, ObjectId, Repo, Result};

pub(super) struct Merge<'a> {
    pub turn: &'a Turn,
    /// The worktree, which is clean and at `head`.
    pub there: &'a Repo,
    /// What is merged, and its commit.
    pub source: (&'a BranchName, ObjectId),
    pub head: ObjectId,
    pub fork_point: Option<ObjectId>,
}

impl Merge<'_> {
    /// Fast-forwards or makes a merge commit, and returns how the last command ended.
    pub(super) fn commit(&self, target: &BranchName) -> Result<Output> {
        let (branch, tip) = self.source;
        let message = format!("Merge branch '{branch}' into {target}");
        let Some(fork_point) = self.fork_point else {
            return self.attempt(merge_command(self.there, tip, &message, "--ff"));
        };
        from_fork::merge(self.there, branch, fork_point, [self.head, tip], &message, |git| {
            self.attempt(git)
        })
    }

    /// Makes one commit of the branch's changes, by its first author and with all its messages.
    /// The commits up to those that are `replaced` don't count for either.
    pub(super) fn squash(&self, replaced: &[ObjectId]) -> Result<Output> {
        let (there, (branch, tip)) = (self.there, self.source);
        let staged = match self.fork_point {
            Some(point) => {
                from_fork::stage(there, branch, point, [self.head, tip], |git| self.attempt(git))?
            }
            None => {
                let merge = there.git(["merge", "--squash", "--ff", "--strategy=ort", "--no-stat"]);
                self.attempt(merge.args(["--no-autostash", &tip.to_string()]))?
            }
        };
        if !staged.is_success() || there.status()?.counts().staged == 0 {
            return Ok(staged);
        }
        let log = there.git([
            "rev-list",
            "--reverse",
            "--topo-order",
            "--no-merges",
            "--no-commit-header",
        ]);
        let log =
            log.args(["--encoding=UTF-8", "--format=%x00%an%n%ae%n%B", &tip.to_string(), "--not"]);
        let others = replaced.iter().chain(&self.fork_point).chain([&self.head]);
        let log = log.args(others.map(ToString::to_string));
        let log = log.arg("--").read()?;
        let commits = records(&log, 0).filter(|commit| !commit.is_empty());
        let commits = Vec::from_iter(commits.map(|it| Vec::from_iter(it.splitn_str(3, "\n"))));

        let mut commit = there.git(["commit", "--quiet", "--cleanup=whitespace", "--file=-"]);
        if let Some([name, email, _]) = commits.first().map(Vec::as_slice) {
            commit = commit.env("GIT_AUTHOR_NAME", &*name.to_str_lossy());
            commit = commit.env("GIT_AUTHOR_EMAIL", &*email.to_str_lossy());
        }
        let messages = commits.iter().filter_map(|parts| parts.get(2));
        let message = Some(bstr::join("\n\n", messages)).filter(|it| !it.trim().is_empty());
        self.attempt(
            commit.input(message.unwrap_or_else(|| format!("Squash branch '{branch}'").into())),
        )
    }

    fn attempt(&self, git: Command) -> Result<Output> {
        self.turn.attempt(self.there, git)
    }
}
