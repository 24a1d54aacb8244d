use std::fmt;

use camino::Utf8PathBuf;

use super::Code;
use crate::{BranchName, ObjectId, RemoteName};

/// What the caller can do about an [`Error`](super::Error), as data.
///
/// It displays in Git's terms. A layer that offers tools or commands says it in their names
/// instead, with [`Error::word_hint`](super::Error::word_hint).
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's line covers its fields")]
#[non_exhaustive]
pub enum NextStep {
    /// The step that is usual for this code.
    Usual(Code),
    /// A step that is worded already.
    Words(String),
    /// Read the status again.
    ReadStatus,
    /// Read the conflicts again.
    ReadConflicts,
    /// Read the remotes again.
    ReadRemotes,
    /// Gather the changes to commit again.
    GatherAgain,
    /// Preview the restore again.
    PreviewRestoreAgain,
    /// Preview the restore first.
    PreviewRestore,
    /// List the files that are in conflict.
    ListConflicts,
    /// Leave this commit out of the log.
    ExcludeFromLog { commit: ObjectId },
    /// Commit the other staged files too, or unstage them.
    UnstageOthers,
    /// Unstage the deletion first.
    UnstageDeletion,
    /// Finish or abort what is paused.
    ConcludeMerge,
    /// Abort the paused merge.
    AbortMerge,
    /// Call again, and keep the conflicts to resolve them.
    KeepConflicts,
    /// Stage the edits that are part of the resolution, and drop the others.
    StageOrRestore,
    /// Say which side of a conflict without markers is to stay.
    ChooseSide,
    /// Replace the remote's copy of the branch, which has only its old commits.
    Replace,
    /// Have the user allow the remote's `branch` to be replaced, or merge it.
    AllowReplace { remote: RemoteName, branch: BranchName },
    /// Pull, since the branch is its own base.
    PullInstead,
    /// Fetch the branch that is to be the upstream.
    FetchUpstream,
    /// Fetch one branch instead of the whole remote.
    FetchOneBranch,
    /// Prune this remote's stale tracking refs.
    PruneRemote { remote: RemoteName },
    /// Sync the branch, which merges what its upstream has gained.
    Sync,
    /// Sync the branch by a rebase, which leaves out what its upstream has dropped.
    SyncByRebase,
    /// Merge the remote's `branch`, which a sync leaves alone: it has the commits that this branch
    /// had before it `was_rewritten`, or else it is not known to be this branch.
    MergeCopy { remote: RemoteName, branch: BranchName, was_rewritten: bool },
    /// Follow the remote's `branch`, instead of creating another of its name.
    Follow { remote: RemoteName, branch: BranchName },
    /// Put the work on a new branch, and push that.
    PushNewBranch,
    /// Find out whether the push arrived.
    CheckPush,
    /// Push again, to set the upstream.
    PushAgain,
    /// Work in a worktree of `branch`, or of a new branch.
    UseOwnWorktree { branch: Option<BranchName> },
    /// Roll back this interrupted operation.
    RollBack { id: String },
    /// Undo this operation, which failed half way.
    UndoWhatWasDone { id: String },
    /// Copy the files that operation `id` saved `into` a folder.
    CopySaved { id: String, into: Utf8PathBuf },
    /// Restore checkpoint `id` in its own `worktree`, or copy it `into` a folder if that is gone.
    RestoreElsewhere { id: String, worktree: Utf8PathBuf, into: Option<Utf8PathBuf> },
    /// Look in the journal for the undo that took a kept worktree.
    FindKeptWorktree,
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usual(code) => f.write_str(code.hint()),
            Self::Words(words) => f.write_str(words),
            Self::UseOwnWorktree { .. } => f.write_str("Work in a worktree of the other branch."),
            Self::ReadStatus => {
                f.write_str("Read the status again, review what changed, and pass its new values.")
            }
            Self::ReadConflicts => f.write_str(
                "Read the list of conflicts again, review what changed, and pass its new values.",
            ),
            Self::ReadRemotes => f.write_str(
                "Read the list of remotes again, review what changed, and pass its new values.",
            ),
            Self::GatherAgain => f.write_str(
                "Gather the commit again, review what changed, and pass its new values.",
            ),
            Self::PreviewRestoreAgain => f.write_str(
                "Preview the restore again, review what changed, and pass its new values.",
            ),
            Self::PreviewRestore => {
                f.write_str("Preview the restore, and pass the fingerprints of its files.")
            }
            Self::ListConflicts => f.write_str("List the files that are."),
            Self::ExcludeFromLog { commit } => {
                write!(f, "Exclude it from the log, or start at {commit}^.")
            }
            Self::UnstageOthers => f.write_str("Commit them too, or unstage them."),
            Self::UnstageDeletion => f.write_str("If their deletion is staged, unstage it first."),
            Self::ConcludeMerge => {
                f.write_str("Resolve its conflicts and go on with it, or abort it.")
            }
            Self::AbortMerge => f.write_str("The merge is still open. Abort it."),
            Self::KeepConflicts => f.write_str("Keep the conflicts this time, and resolve them."),
            Self::StageOrRestore => {
                f.write_str("Stage those that belong to this commit, and restore the others.")
            }
            Self::ChooseSide => {
                f.write_str("Stage each to keep it as it is, or else replace or delete it.")
            }
            Self::Replace => {
                f.write_str("They are this branch's old commits. Push again, replacing them.")
            }
            Self::AllowReplace { remote, branch } => write!(
                f,
                "Ask the user to set branchme.allowReplace, or merge {remote}/{branch}, which keeps the rewritten files."
            ),
            Self::PullInstead => f.write_str("Pull to update it."),
            Self::FetchUpstream => f.write_str("Fetch it, or name another branch."),
            Self::FetchOneBranch => {
                f.write_str("Ask the user to rename one, or fetch a single branch.")
            }
            Self::PruneRemote { remote } => {
                write!(f, "Fetch {remote} and prune its tracking refs.")
            }
            Self::SyncByRebase => {
                f.write_str("Sync the branch by a rebase, which leaves them out.")
            }
            Self::Sync => f.write_str("Sync the branch, which merges its upstream."),
            Self::MergeCopy { remote, branch, was_rewritten: true } => write!(
                f,
                "Some were this branch's before a rebase or an amend. Merge {remote}/{branch}, which keeps the rewritten files."
            ),
            Self::MergeCopy { remote, branch, .. } => write!(
                f,
                "If that is the same work, merge {remote}/{branch}. Otherwise push a branch of another name."
            ),
            Self::Follow { remote, branch } => {
                write!(f, "Follow {remote}/{branch}, or choose another name.")
            }
            Self::PushNewBranch => {
                f.write_str("To publish this work, start a new branch here and push that.")
            }
            Self::CheckPush => {
                f.write_str("The push may have arrived. Fetch the branch before pushing again.")
            }
            Self::PushAgain => {
                f.write_str("The push arrived, but the upstream is not set. Push again.")
            }
            Self::RollBack { id } => write!(f, "Undo operation {id}, then call again."),
            Self::UndoWhatWasDone { id } => {
                write!(f, "To take back what was done, undo operation {id}.")
            }
            Self::CopySaved { id, into } => write!(
                f,
                "To get the files that {id} saved and leave the rest as it is, copy them into {into}."
            ),
            Self::RestoreElsewhere { id, into: Some(into), .. } => {
                write!(f, "Copy the files of checkpoint {id} into {into}.")
            }
            Self::RestoreElsewhere { id, worktree, .. } => {
                write!(f, "Restore checkpoint {id} in {worktree}.")
            }
            Self::FindKeptWorktree => {
                f.write_str("An earlier undo took it, or another user has it. See the journal.")
            }
        }
    }
}
