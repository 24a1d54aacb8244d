//! A branch's base, that one's base, and so on down to a long-lived branch.

use std::collections::BTreeSet;

use super::{BaseBranch, BaseRecord, Lineage};
use crate::repo::{Head, MergeProof};
use crate::{BranchName, ObjectId, Result};

/// Far more than any stack has.
const TALLEST_STACK: usize = 200;

impl Lineage<'_> {
    /// The branch that the work at `head` is synced with and merged into. A parent that has been
    /// merged gives way to its own base. The trunk has none, nor has a long-lived branch.
    pub fn base_of(&self, head: &Head) -> Result<Option<BaseBranch>> {
        Ok(self.bases(head)?.into_iter().next())
    }

    /// The [base](Self::base_of) of `head`, that one's base, and so on.
    pub fn bases(&self, head: &Head) -> Result<Vec<BaseBranch>> {
        let mut bases = Vec::new();
        for parent in self.ancestors(head)?.into_iter().rev() {
            if !self.has_landed(&parent, &bases)? {
                bases.insert(0, parent);
            }
        }
        Ok(bases)
    }

    /// The long-lived branch that the work at `head` is bound for, which may be its own.
    pub fn root_of(&self, head: &Head) -> Result<Option<BaseBranch>> {
        if let Some(branch) =
            head.branch.as_ref().filter(|it| self.long_lived_by_name(it).is_some())
        {
            return self.find_on(None, branch);
        }
        let mut ancestors = self.ancestors(head)?;
        let first = ancestors.iter().position(|it| self.long_lived_by_name(&it.branch).is_some());
        ancestors.truncate(first.map_or(usize::MAX, |first| first + 1));
        Ok(ancestors.pop())
    }

    /// Whether `base` is `branch`, or sits on it.
    pub fn sits_on(&self, base: &BaseBranch, branch: &BranchName) -> Result<bool> {
        let below = self.ancestors(&Head::on(base.local_name(), base.tip))?;
        Ok(below.iter().chain([base]).any(|it| it.is_called(branch)))
    }

    /// [`Self::bases`] with the parents that have been merged.
    pub fn ancestors(&self, head: &Head) -> Result<Vec<BaseBranch>> {
        let mut next = match (&head.branch, head.commit) {
            (Some(branch), Some(commit)) => self.parent_of(branch, commit)?,
            (None, Some(commit)) => self.nearest_long_lived(None, commit)?,
            (_, None) => None,
        };
        let mut ancestors = Vec::<BaseBranch>::new();
        while let Some(parent) = next {
            let mut seen = head.branch.iter().chain(ancestors.iter().map(|it| &it.branch));
            // Records that were edited by hand can form a circle.
            if ancestors.len() == TALLEST_STACK || seen.any(|seen| parent.is_called(seen)) {
                ancestors.extend(self.trunk().cloned());
                break;
            }
            next = self.parent_of(parent.local_name(), parent.tip)?;
            ancestors.push(parent);
        }
        Ok(ancestors)
    }

    /// Whether `parent` has had work, which its own `bases` have now.
    fn has_landed(&self, parent: &BaseBranch, bases: &[BaseBranch]) -> Result<bool> {
        let (branch, tip) = (parent.local_name(), parent.tip);
        if bases.is_empty() || self.long_lived_by_name(branch).is_some() {
            return Ok(false);
        }
        Ok(match self.merged_into_any(&Head::on(branch, tip), bases)? {
            None => false,
            // A shared branch is merged again and again, and lives on.
            Some(merged) if merged.proof == MergeProof::Ancestry => {
                parent.local.is_some()
                    && self.has_had_work(branch, tip)?
                    && self.long_lived(branch)?.is_none()
            }
            Some(_) => true,
        })
    }

    /// Whether `branch`, now at `head`, is more than a name for a commit of its base.
    pub(super) fn has_had_work(&self, branch: &BranchName, head: ObjectId) -> Result<bool> {
        let log = self.reflog(&branch.full_ref())?;
        if log.commits().next().is_some() {
            return Ok(true);
        }
        // With its whole log and no upstream, it can only have followed its base.
        if log.creation().is_some() && self.repo.remote_upstream(branch).is_none() {
            return Ok(false);
        }
        let recorded = self.repo.base_record(branch).and_then(|record| record.fork_point);
        Ok(recorded.or(log.creation().map(|creation| creation.new)) != Some(head))
    }

    /// The branches that sit directly on the local `parent`, as far as they are recorded or checked out.
    pub(crate) fn children(&self, parent: &BranchName) -> Result<Vec<BranchName>> {
        let repo = self.repo;
        let mut candidates = BTreeSet::from_iter(repo.recorded_children(parent));
        candidates
            .extend(repo.worktrees()?.into_iter().filter_map(|worktree| worktree.head.branch));
        let followers = repo.config().entries().filter(|(_, value)| *value == parent.full_ref());
        let follower =
            |key: &str| key.strip_prefix("branch.")?.strip_suffix(".merge")?.parse().ok();
        candidates.extend(followers.filter_map(|(key, _)| follower(key)));
        candidates.remove(parent);

        let mut children = Vec::new();
        for child in candidates {
            let Some(commit) = repo.find_branch(&child)? else { continue };
            let found = self.parent_of(&child, commit)?.and_then(|found| found.local);
            children.extend(found.is_some_and(|local| local.name == *parent).then_some(child));
        }
        Ok(children)
    }

    /// The record that `branch` has, or one that says what is inferred of it.
    pub(crate) fn record_of(&self, branch: &BranchName) -> Result<Option<BaseRecord>> {
        if let Some(record) = self.repo.base_record(branch) {
            return Ok(Some(record));
        }
        let commit = self.repo.require_branch(branch)?;
        let Some(parent) = self.parent_of(branch, commit)? else { return Ok(None) };
        let fork = self.fork(&Head::on(branch, commit), &parent)?;
        let record = self.record(&parent, fork.real_point())?;
        Ok(Some(BaseRecord { replaced: fork.replaced, ..record }))
    }

    /// The new record of each branch that sits on `parent`, once that is deleted.
    ///
    /// If the parent was `merged` into a branch, its commits will be left out of the children.
    /// Otherwise they count as the children's own from now on.
    pub fn records_without(
        &self,
        parent: &BranchName,
        merged: Option<&BaseBranch>,
    ) -> Result<Vec<(BranchName, BaseRecord)>> {
        let repo = self.repo;
        let mut records = Vec::new();
        for child in self.children(parent)? {
            let commit = repo.require_branch(&child)?;
            let head = Head::on(&child, commit);
            let ancestors = self.ancestors(&head)?;
            let [old, rest @ ..] = &ancestors[..] else { continue };
            let merged = merged.filter(|target| !target.is_called(&child));
            let Some(new) = merged.or(rest.first()) else { continue };
            let mut record = self.record(new, repo.merge_base(commit, new.tip)?)?;
            let fork = self.fork(&head, old)?;
            let landed = fork.real_point().filter(|_| merged.is_some());
            record.replaced = fork.replaced;
            if let Some(point) = landed
                && !new.contains(repo, point)?
            {
                record.replaced.retain(|commit| *commit != point);
                record.replaced.push(point);
                record.fork_point = Some(point);
            }
            records.push((child, record));
        }
        Ok(records)
    }
}
