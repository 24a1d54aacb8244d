//! Whether a branch's work is merged, wherever it was bound for.

use super::{BaseBranch, BranchKind, Lineage, MOST_ENTRIES};
use crate::repo::{Head, MergeProof};
use crate::{BranchName, ObjectId, Result};

/// The most former tips of a remote's copy that are tried.
const MOST_TIPS: usize = 5;

/// The branch that some work has been merged into.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergedInto {
    /// A local or a remote-tracking branch.
    pub target: BranchName,
    /// Which of the two `target` is.
    pub kind: BranchKind,
    /// How the merge was detected.
    pub proof: MergeProof,
}

impl Lineage<'_> {
    /// Where the work at `head` has been merged: into one of its [bases](Self::bases), or whole
    /// into the trunk.
    pub fn merged(&self, head: &Head) -> Result<Option<MergedInto>> {
        if head.branch.as_ref().is_some_and(|branch| self.is_trunk(branch)) {
            return Ok(None);
        }
        let bases = self.bases(head)?;
        if let Some(merged) = self.merged_into_any(head, &bases)? {
            return Ok(Some(merged));
        }
        let is_tried = |trunk: &&BaseBranch| bases.iter().any(|base| base.branch == trunk.branch);
        let Some(trunk) = self.trunk().filter(|trunk| !is_tried(trunk)) else { return Ok(None) };
        // A backport is a copy of the trunk's commits, so only its own commits can show it there.
        if !trunk.contains(self.repo, head.require_commit()?)? {
            return Ok(None);
        }
        let has_work = match &head.branch {
            Some(branch) if !bases.is_empty() => {
                self.has_had_work(branch, head.require_commit()?)?
            }
            _ => true,
        };
        if has_work { self.merged_into(head, trunk) } else { Ok(None) }
    }

    pub(super) fn merged_into_any(
        &self,
        head: &Head,
        bases: &[BaseBranch],
    ) -> Result<Option<MergedInto>> {
        for base in bases {
            // A mere name for a commit of another task, such as a backup, is no finished work.
            if let Some(branch) = &head.branch
                && self.long_lived_by_name(&base.branch).is_none()
                && !self.has_had_work(branch, head.require_commit()?)?
            {
                continue;
            }
            if let Some(merged) = self.merged_into(head, base)? {
                return Ok(Some(merged));
            }
        }
        Ok(None)
    }

    /// Whether `target` has the work at `head`, and has not reverted it.
    pub fn merged_into(&self, head: &Head, target: &BaseBranch) -> Result<Option<MergedInto>> {
        for copy in target.newest() {
            if let Some(proof) = self.proof(head, copy.tip)? {
                return Ok(Some(MergedInto { target: copy.name.clone(), kind: copy.kind, proof }));
            }
        }
        Ok(None)
    }

    fn proof(&self, head: &Head, target: ObjectId) -> Result<Option<MergeProof>> {
        let (repo, commit) = (self.repo, head.require_commit()?);
        let proof = repo.merge_proof(commit, target)?;
        let Some(branch) = &head.branch else { return Ok(proof) };
        match proof {
            Some(MergeProof::Ancestry)
                if self.is_fast_forward_reverted(branch, commit, target)? =>
            {
                Ok(None)
            }
            None if !repo.is_ancestor(commit, target)? => {
                self.extended_proof(branch, commit, target)
            }
            proof => Ok(proof),
        }
    }

    /// After a fast-forward, only the branch's log says which of the target's commits were its work.
    fn is_fast_forward_reverted(
        &self,
        branch: &BranchName,
        head: ObjectId,
        target: ObjectId,
    ) -> Result<bool> {
        let repo = self.repo;
        let log = self.reflog(&branch.full_ref())?;
        let made = Vec::from_iter(log.commits().take(MOST_ENTRIES));
        if head == target || !made.contains(&head) || !repo.is_on_line(head, target)? {
            return Ok(false);
        }
        let mut start = head;
        while made.contains(&start)
            && let Some(&parent) = repo.parents(start)?.first()
        {
            start = parent;
        }
        repo.is_reverted(start, head, target)
    }

    /// The proof for the branch's copy on its remote, where someone has added to it.
    fn extended_proof(
        &self,
        branch: &BranchName,
        head: ObjectId,
        target: ObjectId,
    ) -> Result<Option<MergeProof>> {
        let repo = self.repo;
        let Ok((remote, name)) = repo.push_destination(branch) else { return Ok(None) };
        let Some(copy) = repo.find_ref(&repo.mirror_of(&remote, &name))? else { return Ok(None) };
        if repo.is_ancestor(copy.target, head)? {
            return Ok(None);
        }
        let log = self.reflog(&copy.name)?;
        let former = log.entries().filter_map(|entry| entry.old);
        for tip in [copy.target].into_iter().chain(former).take(MOST_TIPS) {
            if tip != head
                && repo.has_commit(tip)?
                && repo.is_ancestor(head, tip)?
                && let Some(proof) = repo.merge_proof(tip, target)?
            {
                return Ok(Some(proof));
            }
        }
        Ok(None)
    }
}
