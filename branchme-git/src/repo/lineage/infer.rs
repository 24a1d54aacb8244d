//! The branch that another was started from: as recorded, or else as the evidence suggests.

use std::rc::Rc;

use super::{BaseBranch, Lineage};
use crate::{BranchName, ObjectId, Result};

/// The most local branches whose logs are searched for a parent.
const MOST_BRANCHES: usize = 1000;

impl Lineage<'_> {
    /// The branch that `branch`, now at `head`, sits on directly. It may be merged by now.
    pub(super) fn parent_of(
        &self,
        branch: &BranchName,
        head: ObjectId,
    ) -> Result<Option<BaseBranch>> {
        if self.is_trunk(branch) {
            return Ok(None);
        }
        let is_another = |base: &BaseBranch| !base.is_called(branch);
        if let Some(record) = self.repo.base_record(branch) {
            let found = match self.find(&record.base)? {
                None => self.renamed(&record.base)?,
                found => found,
            };
            return match found.filter(is_another) {
                None => self.nearest_long_lived(Some(branch), head),
                found => Ok(found),
            };
        }
        if self.long_lived_by_name(branch).is_some() {
            return Ok(None);
        }
        let found = match self.followed_parent(branch)? {
            None => self.started_from(branch)?,
            found => found,
        };
        match found.filter(is_another) {
            None => self.nearest_long_lived(Some(branch), head),
            found => Ok(found),
        }
    }

    /// The upstream of `branch`, where that is another branch and not its own copy.
    pub(crate) fn followed_parent(&self, branch: &BranchName) -> Result<Option<BaseBranch>> {
        let repo = self.repo;
        let Some((remote, followed)) = repo.remote_upstream(branch) else {
            let local = repo.upstream(branch).filter(|upstream| upstream.remote == ".");
            let local = local.and_then(|upstream| BranchName::from_ref(&upstream.tracking_ref));
            return local.map_or(Ok(None), |local| self.find_on(None, &local));
        };
        let mirror = repo.mirror_of(&remote, &followed);
        let is_own_copy = followed == *branch
            || repo.push_destination(branch).is_ok_and(|(_, it)| it == followed)
            // `git push -u origin mine:other` leaves no other trace.
            || self.long_lived_by_name(&followed).is_none()
                && repo.find_branch(&followed)?.is_none()
                && self.reflog(&mirror)?.shows_a_push();
        if is_own_copy { Ok(None) } else { self.find(&BranchName::of_tracking_ref(&mirror)) }
    }

    /// What the reflog says that `branch` was created from.
    fn started_from(&self, branch: &BranchName) -> Result<Option<BaseBranch>> {
        let log = self.reflog(&branch.full_ref())?;
        let Some(creation) = log.creation() else { return Ok(None) };
        let typed = creation.created_from().map(|typed| {
            let prefixes = ["refs/heads/", "refs/remotes/"];
            prefixes.iter().find_map(|prefix| typed.strip_prefix(prefix)).unwrap_or(typed)
        });
        if let Some(named) = typed.and_then(|typed| typed.parse().ok())
            && let Some(found) = self.find(&named)?
        {
            // The branch may have been moved onto another long-lived one since.
            return Ok(Some(found).filter(|found| !self.is_trunk(&found.branch)));
        }

        let (repo, start) = (self.repo, creation.new);
        let Some(trunk) = self.trunk() else { return Ok(None) };
        if creation.made_a_commit() || !repo.has_commit(start)? || trunk.contains(repo, start)? {
            return Ok(None);
        }
        // It started at `HEAD` or at a commit, so its parent is the branch where that one arose.
        self.find_by_log(|other, entry| {
            let is_checkout = entry.created_from().is_some_and(|from| {
                from.strip_suffix(other.as_str()).is_some_and(|remote| remote.ends_with('/'))
            });
            let was_pulled = entry.message.starts_with("pull");
            other != branch
                && entry.new == start
                && (entry.made_a_commit() || is_checkout || was_pulled)
        })
    }

    /// The branch that `git branch --move` has made of `name`.
    fn renamed(&self, name: &BranchName) -> Result<Option<BaseBranch>> {
        let message = format!("Branch: renamed {} to ", name.full_ref());
        self.find_by_log(|_, entry| entry.message.starts_with(&message))
    }

    /// The first local branch with an entry in its log that `is_wanted`.
    fn find_by_log(
        &self,
        is_wanted: impl Fn(&BranchName, &crate::repo::reflog::ReflogEntry) -> bool,
    ) -> Result<Option<BaseBranch>> {
        for branch in self.searched()?.iter() {
            if self.reflog(&branch.full_ref())?.entries().any(|entry| is_wanted(branch, entry)) {
                return self.find_on(None, branch);
            }
        }
        Ok(None)
    }

    fn searched(&self) -> Result<Rc<[BranchName]>> {
        if let Some(known) = &*self.searched.borrow() {
            return Ok(known.clone());
        }
        let refs = self.repo.refs("refs/heads/")?;
        let branches =
            refs.iter().take(MOST_BRANCHES).filter_map(|it| BranchName::from_ref(&it.name));
        Ok(self.searched.borrow_mut().insert(branches.collect()).clone())
    }

    /// The long-lived branch whose first-parent line that of `head` leaves last, or else the trunk.
    ///
    /// First parents tell `stable` from a trunk that `stable` is merged into.
    pub(super) fn nearest_long_lived(
        &self,
        branch: Option<&BranchName>,
        head: ObjectId,
    ) -> Result<Option<BaseBranch>> {
        let repo = self.repo;
        let Some(trunk) = self.trunk() else { return Ok(None) };
        let log = branch.map(|branch| self.reflog(&branch.full_ref())).transpose()?;
        let is_own = |commit| log.iter().any(|log| log.commits().any(|made| made == commit));

        let (own, entry) = repo.first_parents(head, trunk.tip)?;
        let mut depth = own.len();
        if entry.map_or(Ok(false), |entry| repo.is_on_line(entry, trunk.tip))? {
            if own.last().is_none_or(|oldest| is_own(*oldest)) {
                return Ok(Some(trunk.clone()));
            }
        } else {
            depth += 1;
        }
        let mut nearest = trunk.clone();
        for base in self.long_lived_bases()?.iter().filter(|it| Some(&it.branch) != branch) {
            let (own, Some(entry)) = repo.first_parents(head, base.tip)? else { continue };
            // A branch that was merged into `staging` to be tried out is not based on it.
            if own.len() < depth && !is_own(entry) && repo.is_on_line(entry, base.tip)? {
                (nearest, depth) = (base.clone(), own.len());
            }
        }
        Ok(Some(nearest))
    }
}
