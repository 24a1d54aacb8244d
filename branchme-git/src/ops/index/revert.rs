use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::{IndexSnapshot, refuse_any};
use crate::journal::Change;
use crate::repo::{Head, IndexFlag, Paused, TreeChange};
use crate::{
    Code, Error, Lock, ObjectId, Operation, Plan, Repo, RepoPath, Result, Transaction, verify_that,
};

/// Stages the inverse of one commit in a clean checkout. Nothing is committed, and a conflict
/// is refused before any file is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RevertChanges {
    /// A commit in `HEAD`'s history that is no merge.
    pub commit: ObjectId,
    /// What the caller reviewed.
    pub expected: IndexSnapshot,
}

/// An inverse that is staged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reverted {
    /// The staged paths; none if the commit was taken back already.
    pub paths: Vec<RepoPath>,
    /// What the next change expects.
    pub snapshot: IndexSnapshot,
}

impl RevertChanges {
    /// Reverts `commit`, if `HEAD` and the index are as `expected`.
    pub fn new(commit: ObjectId, expected: IndexSnapshot) -> Self {
        Self { commit, expected }
    }

    fn unusable(&self, why: &str) -> Error {
        Error::new(Code::UnusableCommit, format_args!("{} {why}", self.commit))
            .with_fact("commit", self.commit)
    }

    /// The tree that the commit was made on.
    fn earlier_tree(&self, repo: &Repo, head: ObjectId) -> Result<ObjectId> {
        if !repo.has_commit(self.commit)? || !repo.is_ancestor(self.commit, head)? {
            return Err(self.unusable("is no commit in the history of HEAD"));
        }
        match repo.parents(self.commit)?[..] {
            [parent] => ObjectId::from_git(
                &repo.git(["rev-parse", "--verify", &format!("{parent}^{{tree}}")]).read()?,
            ),
            [] => {
                // Reverting what only looks like a root would delete every file.
                let raw = repo.git(["cat-file", "commit", &self.commit.to_string()]).read()?;
                match raw.lines().nth(1).is_some_and(|line| line.starts_with(b"parent ")) {
                    true => Err(self.unusable("has a parent that this shallow clone lacks")),
                    false => Ok(repo.empty_tree()),
                }
            }
            _ => Err(self.unusable("is a merge")),
        }
    }

    /// What the revert writes and deletes; after renames, not the commit's own paths.
    ///
    /// Git 2.39 can't be told a merge base, so this merges a child of the commit that takes it
    /// back, in a scratch object store.
    fn forecast(&self, repo: &Repo, head: ObjectId) -> Result<Vec<TreeChange>> {
        let forecast = repo.forecast_pick(head, self.commit, self.earlier_tree(repo, head)?)?;
        if forecast.conflicts.is_empty() {
            let mut files =
                forecast.changes.iter().flat_map(|it| [it.outgoing, it.incoming]).flatten();
            return match files.any(|file| file.is_submodule()) {
                true => Err(self.unusable("changes a submodule")),
                false => Ok(forecast.changes),
            };
        }
        let hint = format_args!(
            "Plain Git is fine here: run git revert {}, edit those files, and call conclude_merge.",
            self.commit
        );
        Err(Error::about_paths(Code::Conflict, "the revert would conflict", forecast.conflicts)
            .with_hint(hint))
    }
}

impl Operation for RevertChanges {
    const NAME: &'static str = "revert_changes";
    /// With the paths that will be staged.
    type Work = (Head, BTreeSet<RepoPath>);
    type Outcome = Reverted;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        repo.require_idle()?;
        let head = self.expected.require(repo)?;
        let status = repo.exact_status()?;
        let untracked =
            status.entries.iter().filter(|it| it.is_untracked() && !repo.is_own_worktree(it));
        repo.require_none_changed(status.tracked_changes().chain(untracked).map(|it| &it.path))?;

        let incoming = self.forecast(repo, head.require_commit()?)?;
        repo.require_clear_way(&incoming)?;
        let paths: BTreeSet<_> = incoming.into_iter().map(|change| change.path).collect();
        let index = repo.index()?;
        let is_skipped = |path: &&RepoPath| {
            index.get(path).into_iter().flatten().any(|it| it.flag == Some(IndexFlag::SkipWorktree))
        };
        refuse_any(
            Code::UnusablePath,
            "the revert changes files outside the sparse checkout",
            paths.iter().filter(is_skipped),
        )?;
        let changes = [
            Change::sequence(repo, Paused::Revert)?,
            Change::checkout(repo, paths.iter().cloned())?,
        ];
        let summary = format!("stage the inverse of {}", self.commit.short());
        Ok(Plan::new(summary, (head, paths)).touching(changes))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, paths): &mut Self::Work) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let repo = tx.repo();
        let revert = repo
            .git(["revert", "--no-commit", "--strategy=ort", "--no-rerere-autoupdate"])
            .config("rerere.enabled=false")
            .arg(self.commit.to_string());
        let reverted = tx.run(revert);
        tx.attempt_uncancellable(repo.git(["revert", "--quit"]))?.success()?;
        if reverted.is_err() {
            tx.roll_back_checkout()?;
        }
        reverted.map(drop)
    }

    fn verify(&self, repo: &Repo, (head, paths): &Self::Work) -> Result<Reverted> {
        verify_that(repo.head()? == *head, "HEAD is where it was")?;
        verify_that(repo.paused()?.is_empty(), "the revert is over")?;
        let status = repo.status()?;
        let staged = status.entries.iter().filter(|entry| entry.is_staged());
        let staged: BTreeSet<_> = staged.flat_map(|entry| entry.paths()).collect();
        verify_that(staged.into_iter().eq(paths), "the inverse is staged, and nothing else")?;
        Ok(Reverted { paths: paths.iter().cloned().collect(), snapshot: IndexSnapshot::of(repo)? })
    }
}
