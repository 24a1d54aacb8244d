//! What a sync did to each branch.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::ops::Rebased;
use crate::repo::{Paused, Worktree};
use crate::{BranchName, Code, Error, ObjectId, RepoPath};

/// What a sync did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Synced {
    /// One for each worktree, parents before children.
    pub branches: Vec<SyncedBranch>,
}

/// What a sync did in one worktree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyncedBranch {
    /// The worktree.
    pub path: Utf8PathBuf,
    /// Its branch; `None` if it is detached.
    pub branch: Option<BranchName>,
    /// Its commit before.
    pub before: Option<ObjectId>,
    /// Its commit now.
    pub after: Option<ObjectId>,
    /// Each branch that was to be brought in, in order.
    pub steps: Vec<SyncStep>,
    /// Why the rest was left undone, in a sync of all worktrees.
    pub skip: Option<Skip>,
    /// The merge or rebase that the last step has left paused at its conflicts.
    pub paused: Option<Paused>,
    pub(super) is_done: bool,
}

/// One branch that was to be brought into another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyncStep {
    /// The local or remote-tracking branch.
    pub source: BranchName,
    /// How it went.
    pub status: SyncStatus,
    /// The paths that conflict.
    pub conflicts: Vec<RepoPath>,
}

/// How a step went. Of several, the last in this order describes the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SyncStatus {
    /// There was nothing new.
    AlreadyIntegrated,
    /// The branch moved up to the source.
    FastForward,
    /// A merge commit joins them.
    MergeCommit,
    /// The branch's own commits were replayed on the source.
    Rebased,
    /// The worktree was passed over.
    Skipped,
    /// The merge would conflict, and was not made.
    Conflict,
    /// The merge or rebase is paused at conflicts.
    ConflictKept,
}

/// Why a sync of all worktrees passed one over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Skip {
    /// The kind of reason.
    pub reason: SkipReason,
    /// The reason in words.
    pub explanation: String,
}

/// The kinds of [`Skip`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SkipReason {
    /// It has uncommitted changes, or a paused operation.
    Dirty,
    /// Another process works in it.
    InUse,
    /// It would conflict.
    Conflict,
    /// It was squashed or rebased into its base, and only waits to be landed.
    Merged,
    /// It is on no branch, or has no commit yet.
    NoBranch,
    /// It is part of a stack that Graphite keeps.
    Graphite,
    /// It can't be read, or a step was refused.
    Refused,
}

impl SyncStatus {
    pub(crate) fn of_rebase(rebased: &Rebased) -> Self {
        match (rebased.conflicts.is_empty(), rebased.after == rebased.before) {
            (false, _) => Self::ConflictKept,
            (true, true) => Self::AlreadyIntegrated,
            (true, false) => Self::Rebased,
        }
    }
}

impl Skip {
    pub(super) fn new(reason: SkipReason, explanation: impl ToString) -> Self {
        Self { reason, explanation: explanation.to_string() }
    }

    pub(super) fn after(error: &Error) -> Self {
        let is_conflict = error.code() == Code::Conflict;
        Self::new(if is_conflict { SkipReason::Conflict } else { SkipReason::Refused }, error)
    }
}

impl SyncedBranch {
    pub(super) fn new(worktree: Worktree, skip: Option<Skip>) -> Self {
        let (path, head) = (worktree.path, worktree.head);
        let (before, after) = (head.commit, head.commit);
        Self {
            path,
            branch: head.branch,
            before,
            after,
            steps: Vec::new(),
            skip,
            paused: None,
            is_done: false,
        }
    }

    /// How it went as a whole.
    pub fn status(&self) -> SyncStatus {
        let steps = self.steps.iter().map(|step| step.status).max();
        if self.skip.is_some() {
            SyncStatus::Skipped
        } else {
            steps.unwrap_or(SyncStatus::AlreadyIntegrated)
        }
    }
}

impl Synced {
    /// How it went as a whole.
    pub fn status(&self) -> SyncStatus {
        self.branches
            .iter()
            .map(SyncedBranch::status)
            .max()
            .unwrap_or(SyncStatus::AlreadyIntegrated)
    }
}
