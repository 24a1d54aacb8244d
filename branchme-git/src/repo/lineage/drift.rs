//! How a branch and its copy on a remote have moved apart.

use std::collections::HashSet;

use super::{BranchCopy, Lineage, MOST_ENTRIES};
use crate::repo::Head;
use crate::{BranchName, Error, NextStep, ObjectId, RemoteName, Result};

/// The most commits whose subjects are compared.
const MOST_SUBJECTS: usize = 500;

/// How a branch relates to its copy on a remote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drift {
    /// The branch has all of the copy.
    Ahead,
    /// The branch can fast-forward to the copy.
    Behind,
    /// Each has new commits.
    Diverged,
    /// The branch was rebased or amended. The copy still has its old commits, up to this one.
    RewrittenHere(ObjectId),
    /// The copy was force-pushed. The branch still has its old commits, up to this one.
    RewrittenThere(ObjectId),
}

/// A move by which a ref lost commits.
pub(super) struct Loss {
    /// The last commit that was lost and that the other side has.
    pub shared: ObjectId,
    /// Where the ref went.
    pub successor: ObjectId,
    /// Whether it was an amend or a rebase.
    pub is_rewrite: bool,
    /// Whether it was the fetch of a force-push.
    pub is_forced: bool,
}

impl Lineage<'_> {
    /// How `branch`, now at `head`, relates to its `copy`.
    ///
    /// Commits that were made here count as rewritten only if the other side has new versions of
    /// them. Someone may have pushed over them, and then a merge must keep them.
    pub fn drift(&self, branch: &BranchName, head: ObjectId, copy: &BranchCopy) -> Result<Drift> {
        let repo = self.repo;
        let by = repo.divergence(head, copy.tip)?;
        if by.ahead == 0 {
            return Ok(if by.behind == 0 { Drift::Ahead } else { Drift::Behind });
        }
        if by.behind == 0
            && !self.reflog(&copy.full_ref())?.entries().any(|it| it.is_forced_update())
        {
            return Ok(Drift::Ahead);
        }
        for Loss { shared, is_forced, .. } in self.losses(&copy.full_ref(), copy.tip, head)? {
            if is_forced && !self.has_own_work(branch, shared, copy.tip)?
                || repo.merge_proof(shared, copy.tip)?.is_some()
                || repo.touches_all(shared, copy.tip)? && self.keeps_subjects(shared, copy.tip)?
            {
                return Ok(Drift::RewrittenThere(shared));
            }
        }
        if by.behind == 0 {
            return Ok(Drift::Ahead);
        }
        for loss in self.losses(&branch.full_ref(), head, copy.tip)? {
            let Loss { shared, successor, is_rewrite, .. } = loss;
            if is_rewrite && self.has_become(branch, successor, head)?
                || repo.merge_proof(shared, head)?.is_some()
                || self.is_all_own_work(branch, shared, head)?
            {
                return Ok(Drift::RewrittenHere(shared));
            }
        }
        Ok(self
            .rebased_meanwhile(branch, head, copy)?
            .map_or(Drift::Diverged, Drift::RewrittenHere))
    }

    /// Whether the branch at `head` has nothing but merges, its base, and someone else's commits up
    /// to `old`, which `new` has replaced.
    pub fn only_follows(&self, head: &Head, old: ObjectId, new: ObjectId) -> Result<bool> {
        let base = self.base_of(head)?;
        let others = base.iter().flat_map(|base| base.copies()).map(|copy| copy.tip).chain([old]);
        let list = self.repo.git(["rev-list", "--no-merges", "--max-count=1"]);
        let list = list.args([&head.require_commit()?.to_string(), "--not"]);
        Ok(!self.has_own_work(head.require_branch()?, old, new)?
            && list.args(others.map(|other| other.to_string())).arg("--").read()?.is_empty())
    }

    /// Whether `head` has `commit`, or what amends and rebases of `branch` have made of it. A
    /// rewrite that was undone has led nowhere.
    fn has_become(&self, branch: &BranchName, commit: ObjectId, head: ObjectId) -> Result<bool> {
        let (repo, log) = (self.repo, self.reflog(&branch.full_ref())?);
        let mut version = head;
        for rewrite in log.entries().take(MOST_ENTRIES).filter(|entry| entry.is_rewrite()) {
            if repo.is_ancestor(commit, version)? {
                return Ok(true);
            }
            if let Some(old) = rewrite.old
                && repo.has_commit(old)?
                && repo.has_commit(rewrite.new)?
                && repo.is_ancestor(rewrite.new, version)?
            {
                version = old;
            }
        }
        Ok(false)
    }

    /// Whether each commit that `old` has and `head` lacks was made on `branch`. A reset or an
    /// undo that dropped someone else's is no verdict on their work.
    fn is_all_own_work(&self, branch: &BranchName, old: ObjectId, head: ObjectId) -> Result<bool> {
        let (repo, log) = (self.repo, self.reflog(&branch.full_ref())?);
        let mut own = 0;
        for made in HashSet::<_>::from_iter(log.commits().take(MOST_ENTRIES)) {
            let is_dropped = repo.has_commit(made)?
                && repo.is_ancestor(made, old)?
                && !repo.is_ancestor(made, head)?;
            own += usize::from(is_dropped);
        }
        Ok(own == repo.divergence(old, head)?.ahead)
    }

    /// The last of the commits that were rewritten here, if the copy has only rebased them since.
    fn rebased_meanwhile(
        &self,
        branch: &BranchName,
        head: ObjectId,
        copy: &BranchCopy,
    ) -> Result<Option<ObjectId>> {
        let (repo, log) = (self.repo, self.reflog(&copy.full_ref())?);
        let forced = log.entries().take(MOST_ENTRIES).filter(|entry| entry.is_forced_update());
        for former in forced.filter_map(|entry| entry.old) {
            if !repo.has_commit(former)? {
                continue;
            }
            for Loss { shared, is_rewrite, .. } in self.losses(&branch.full_ref(), head, former)? {
                if is_rewrite && repo.merge_proof(shared, copy.tip)?.is_some() {
                    return Ok(Some(shared));
                }
            }
        }
        Ok(None)
    }

    /// The branches on remotes that may be `branch` itself: its upstream, unless that is its base,
    /// and the branch that it is pushed to.
    pub fn own_copies(&self, branch: &BranchName) -> Result<Vec<(RemoteName, BranchName)>> {
        let repo = self.repo;
        let mut copies = Vec::from_iter(repo.remote_upstream(branch));
        if self.long_lived_by_name(branch).is_some() {
            copies.retain(|(_, followed)| followed == branch);
            let base = self.find_on(None, branch)?;
            copies.extend(base.and_then(|base| Some((base.remote?, base.branch))));
        } else {
            if self.followed_parent(branch)?.is_some() {
                copies.clear();
            }
            copies.extend(repo.push_destination(branch).ok());
        }
        copies.dedup();
        Ok(copies)
    }

    /// Whether `copy` is known to be the branch at `head`, and not only its namesake.
    pub fn is_own_copy(&self, head: &Head, copy: &BranchCopy) -> Result<bool> {
        let (repo, branch, commit) = (self.repo, head.require_branch()?, head.require_commit()?);
        let followed =
            repo.remote_upstream(branch).map(|(remote, it)| repo.mirror_of(&remote, &it));
        if followed == Some(copy.full_ref())
            || self.long_lived(branch)?.is_some()
            || self.reflog(&copy.full_ref())?.shows_a_push() && self.has_had_work(branch, commit)?
        {
            return Ok(true);
        }
        match (repo.merge_base(commit, copy.tip)?, self.base_of(head)?) {
            (Some(shared), Some(base)) => Ok(!base.contains(repo, shared)?),
            _ => Ok(false),
        }
    }

    /// Adds to `refusal` the way to bring `copy` of `remote` into the branch at `head`.
    pub(crate) fn with_way_to_merge(
        &self,
        refusal: Error,
        head: &Head,
        (remote, copy): (&RemoteName, &BranchName),
    ) -> Result<Error> {
        let (repo, branch, commit) = (self.repo, head.require_branch()?, head.require_commit()?);
        let (was_rewritten, is_own) = match repo.find_ref(&repo.mirror_of(remote, copy))? {
            Some(found) => {
                let found = BranchCopy::of(&found);
                let drift = self.drift(branch, commit, &found)?;
                (matches!(drift, Drift::RewrittenHere(_)), self.is_own_copy(head, &found)?)
            }
            None => (false, repo.remote_upstream(branch) == Some((remote.clone(), copy.clone()))),
        };
        let refusal = refusal.with_fact("rewritten", was_rewritten);
        if is_own && !was_rewritten {
            return Ok(refusal.with_next_step(NextStep::Sync));
        }
        let step =
            NextStep::MergeCopy { remote: remote.clone(), branch: copy.clone(), was_rewritten };
        Ok(refusal.with_next_step(step).with_fact("remote", remote).with_fact("merge", copy))
    }

    /// The old commits that the branch at `head` has merged back from its remote's copy after it
    /// had rewritten them. A rebase must not replay both versions.
    pub(crate) fn merged_back(&self, head: &Head) -> Result<Vec<ObjectId>> {
        let (repo, branch, commit) = (self.repo, head.require_branch()?, head.require_commit()?);
        let mut old = Vec::new();
        for (remote, copy) in self.own_copies(branch)? {
            let published = self.reflog(&repo.mirror_of(&remote, &copy))?;
            let log = self.reflog(&branch.full_ref())?;
            for rewrite in log.entries().take(MOST_ENTRIES).filter(|entry| entry.is_rewrite()) {
                if let Some(before) = rewrite.old
                    && repo.has_commit(before)?
                    && repo.has_commit(rewrite.new)?
                    && repo.is_ancestor(rewrite.new, commit)?
                    && let Some(shared) = repo.merge_base(commit, before)?
                    && published.has_been_at(shared)
                    && !repo.is_ancestor(shared, rewrite.new)?
                {
                    old.push(shared);
                }
            }
        }
        Ok(old)
    }

    /// The moves by which the ref `name`, now at `tip`, lost commits that `other` has. Newest first.
    pub(super) fn losses(&self, name: &str, tip: ObjectId, other: ObjectId) -> Result<Vec<Loss>> {
        let (repo, log) = (self.repo, self.reflog(name)?);
        let mut losses = Vec::new();
        for entry in log.entries().take(MOST_ENTRIES).filter(|it| !it.is_known_to_advance()) {
            if let Some(old) = entry.old
                && repo.has_commit(old)?
                && repo.has_commit(entry.new)?
                && !repo.is_ancestor(old, entry.new)?
                && let Some(shared) = repo.merge_base(other, old)?
                && !repo.is_ancestor(shared, entry.new)?
                && !repo.is_ancestor(shared, tip)?
            {
                let (is_rewrite, is_forced) = (entry.is_rewrite(), entry.is_forced_update());
                losses.push(Loss { shared, successor: entry.new, is_rewrite, is_forced });
            }
        }
        Ok(losses)
    }

    /// Whether each commit that only `old` has shares its subject with one that only `new` has.
    fn keeps_subjects(&self, old: ObjectId, new: ObjectId) -> Result<bool> {
        let subjects = |head, other| {
            let list =
                self.repo.git(["rev-list", "--no-merges", "--no-commit-header", "--format=%s"]);
            let range = [format!("--max-count={MOST_SUBJECTS}"), format!("{other}..{head}")];
            list.args(range).arg("--").read_line_starts(1024)
        };
        let (old, new) = (subjects(old, new)?, subjects(new, old)?);
        let kept = HashSet::<_>::from_iter(crate::repo::records(&new, b'\n'));
        Ok(crate::repo::records(&old, b'\n').all(|subject| kept.contains(subject)))
    }
}
