//! Finds out whether a branch has taken back work that was merged into it.
//!
//! Later edits of the same lines are no revert. A commit must undo all of the work, or exactly one
//! of its commits, and nothing may have brought that back since.

use std::sync::Arc;

use super::history::Step;
use super::{Repo, TreeChange};
use crate::{ObjectId, Result};

impl Repo {
    /// Whether `target`, which contains `end`, has reverted the work from `start` to `end`.
    pub fn is_reverted(&self, start: ObjectId, end: ObjectId, target: ObjectId) -> Result<bool> {
        let whole = self.tree_changes(Some(start), Some(end))?;
        if self.has_changes(target, &whole)? {
            return Ok(false);
        }
        self.any_reverts(&self.line(target, end)?, &whole, &self.line(end, start)?)
    }

    /// Whether `target` has reverted the merge commit that brought `head` in, if there was one.
    pub(super) fn is_merge_reverted(&self, head: ObjectId, target: ObjectId) -> Result<bool> {
        let (later, entry) = self.first_parents(target, head)?;
        if entry == Some(head) {
            return Ok(false);
        }
        // The commits that contain it come first.
        let count = later.partition_point(|it| self.is_ancestor(head, *it).unwrap_or(false));
        let Some(before) = later.get(count).copied().or(entry) else { return Ok(false) };
        let whole = self.own_changes(head, before)?.unwrap_or_default();
        if count < 2 || self.has_changes(target, &whole)? {
            return Ok(false);
        }
        self.any_reverts(&self.line(target, later[count - 1])?, &whole, &self.line(head, before)?)
    }

    /// Whether one of the `later` steps undoes the `whole` work or one of its `commits` for good.
    pub(super) fn any_reverts(
        &self,
        later: &[Arc<Step>],
        whole: &[TreeChange],
        commits: &[Arc<Step>],
    ) -> Result<bool> {
        let commits = commits.iter().filter(|commit| commit.parents.len() == 1);
        let parts = commits.map(|commit| (&commit.changes[..], true));
        for (changes, must_be_alone) in [(whole, false)].into_iter().chain(parts) {
            let touches = |step: &Step, change: &TreeChange| {
                step.changes.binary_search_by(|it| it.path.cmp(&change.path)).is_ok()
            };
            let inverse = Vec::from_iter(changes.iter().map(TreeChange::inverse));
            let mut is_reverted = false;
            for step in later.iter().filter(|step| changes.iter().any(|it| touches(step, it))) {
                is_reverted = if is_reverted {
                    !self.has_changes(step.id, changes)?
                } else {
                    (!must_be_alone || step.changes.len() == changes.len())
                        && changes.iter().all(|change| touches(step, change))
                        && self.has_changes(step.id, &inverse)?
                };
            }
            if is_reverted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
