//! Keeps a squash or a rebase from looking like a conflict between old and new commits.

use branchme_git::repo::Scratch;

use super::{History, Standing};
use crate::repo::{Lineage, MergeProof};
use crate::{ObjectId, Repo, Result};

/// A commit that some worktrees still have, and a commit that has its new version.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Replaced {
    pub old: ObjectId,
    pub by: ObjectId,
}

impl Replaced {
    /// What has been replaced of the commits in `standing`: its own, or else its parent's.
    pub(super) fn of(lineage: &Lineage<'_>, standing: &Standing) -> Result<Option<Self>> {
        let head = &standing.worktree.head;
        let Ok(History { base: Some(base), merged, .. }) = &standing.history else {
            return Ok(None);
        };
        let old = match merged {
            Some(merged) if merged.proof == MergeProof::Ancestry => None,
            Some(_) => head.commit,
            None => lineage.fork(head, base)?.outdated,
        };
        Ok(old.map(|old| Self { old, by: base.tip }))
    }
}

/// `snapshot` of the worktree at `head`, made to descend from the old commits that `other` has and
/// that it has replaced. Git then merges the two from there, as a sync would.
pub(super) fn bridge(
    repo: &Repo,
    scratch: &Scratch,
    all: &[Replaced],
    [head, other]: [ObjectId; 2],
    snapshot: ObjectId,
) -> Result<ObjectId> {
    let mut old_commits = Vec::new();
    for &Replaced { old, by } in all {
        if !old_commits.contains(&old)
            && repo.is_ancestor(old, other)?
            && !repo.is_ancestor(old, head)?
            && (repo.is_ancestor(by, head)? || repo.merge_proof(old, head)?.is_some())
        {
            old_commits.push(old);
        }
    }
    if old_commits.is_empty() { Ok(snapshot) } else { scratch.joined(repo, snapshot, &old_commits) }
}
