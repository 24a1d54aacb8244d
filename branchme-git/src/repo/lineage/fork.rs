//! Where a branch left its base, also after the base was rewritten or squashed.
//!
//! Git's merge base then lies too far back, so the parent's old commits would pass for the
//! branch's own and conflict with their new versions. Leaving commits out can lose work, so each
//! candidate needs evidence that it was the base's and has been replaced.

use super::drift::Loss;
use super::{BaseBranch, BranchKind, Lineage, Mark};
use crate::repo::Head;
use crate::{BranchName, ObjectId, Result};

/// The most commits of a branch that are tried as the end of a merged part.
const LONGEST_SEARCH: usize = 50;

/// How a branch sits on its base.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fork {
    /// The merge base; `None` if they share no history.
    pub point: Option<ObjectId>,
    /// The real fork point, if the base has replaced it and the branch has yet to catch up.
    pub outdated: Option<ObjectId>,
    /// The last commits in the branch that the base has replaced, whether or not it has caught up.
    pub replaced: Vec<ObjectId>,
}

impl Fork {
    /// The commit after which the branch's own work begins, even if the base has replaced it.
    pub fn real_point(&self) -> Option<ObjectId> {
        self.outdated.or(self.point)
    }
}

/// A commit that may once have been the base's.
struct Candidate {
    commit: ObjectId,
    evidence: Evidence,
    /// What took its place, if that is known.
    successor: Option<ObjectId>,
}

/// What says that a candidate has been replaced. A merge proof always does.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// Its branch was merged.
    Landed,
    /// It was rewritten. That is enough unless it was made on the branch itself.
    Rewritten,
    /// It was dropped somehow, perhaps to move it to this branch. The base must have changed the
    /// same paths since.
    Dropped,
    None,
}

impl Lineage<'_> {
    /// How the work at `head` sits on `base`.
    pub fn fork(&self, head: &Head, base: &BaseBranch) -> Result<Fork> {
        let (repo, tip) = (self.repo, head.require_commit()?);
        let mut fork = Fork { point: repo.merge_base(tip, base.tip)?, ..Fork::default() };
        let Some(point) = fork.point else { return Ok(fork) };
        let record = head.branch.as_ref().and_then(|branch| repo.base_record(branch));
        let is_in_branch =
            |commit| Result::<_>::Ok(repo.has_commit(commit)? && repo.is_ancestor(commit, tip)?);
        // The record names what the last sync dealt with, unless that merge was aborted.
        let mut settled = Vec::new();
        if let Some(record) = record
            && let Some(last) = record.fork_point
            && is_in_branch(last)?
            && !record.replaced.contains(&last)
        {
            settled = record.replaced;
        }

        let mut outdated = Vec::new();
        for candidate in self.candidates(head, base)? {
            let commit = candidate.commit;
            if fork.replaced.contains(&commit)
                || !is_in_branch(commit)?
                || base.contains(repo, commit)?
            {
                continue;
            }
            let is_outdated = if self.is_in_any(commit, &settled)? {
                Some(false)
            } else {
                self.judge(head.branch.as_ref(), &candidate, base, point)?
            };
            fork.replaced.extend(is_outdated.map(|_| commit));
            outdated.extend((is_outdated == Some(true)).then_some(commit));
        }
        fork.replaced = self.newest_of(&fork.replaced)?;
        fork.outdated = self.newest_of(&outdated)?.first().copied();
        Ok(fork)
    }

    /// The last commit of `head` up to which `target` has the work by a squash or a rebase.
    pub fn merged_part(&self, head: ObjectId, target: ObjectId) -> Result<Option<ObjectId>> {
        let (own, _) = self.repo.first_parents(head, target)?;
        for commit in own.into_iter().take(LONGEST_SEARCH) {
            if self.repo.merge_proof(commit, target)?.is_some() {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// Like [`Self::merged_part`], but only where `branch` itself was squashed: by us, or on the
    /// remote that it was pushed to. Equal changes are not enough. The target may have picked them,
    /// or have them from other work, and then they are its own.
    pub(crate) fn squashed_part(
        &self,
        branch: &BranchName,
        head: ObjectId,
        target: ObjectId,
    ) -> Result<Option<ObjectId>> {
        let repo = self.repo;
        if let Some(marked) = Mark::Squashed.find(repo, branch, head)?
            && repo.merge_proof(marked, target)?.is_some()
        {
            return Ok(Some(marked));
        }
        let Some((remote, copy)) = repo.remote_upstream(branch).filter(|(_, it)| it == branch)
        else {
            return Ok(None);
        };
        // This spares most merges the search of the target's history.
        if !repo.revises_shared_paths(head, target)? {
            return Ok(None);
        }
        let Some(part) = self.merged_part(head, target)? else { return Ok(None) };
        // A host deletes the branch once it is merged, and its log here goes with it.
        let mirror = repo.mirror_of(&remote, &copy);
        let was_offered =
            repo.find_ref(&mirror)?.is_none() || self.reflog(&mirror)?.has_been_at(part);
        Ok((was_offered && repo.has_lone_squash(part, target)?).then_some(part))
    }

    /// `None` unless the candidate has been replaced, and then whether the branch, which has the
    /// base up to `point`, still lacks the replacement.
    fn judge(
        &self,
        branch: Option<&BranchName>,
        &Candidate { commit, evidence, successor }: &Candidate,
        base: &BaseBranch,
        point: ObjectId,
    ) -> Result<Option<bool>> {
        let repo = self.repo;
        for copy in base.newest() {
            if repo.merge_proof(commit, copy.tip)?.is_some() {
                return Ok(Some(repo.merge_proof(commit, point)?.is_none()));
            }
        }
        let is_own = || branch.map_or(Ok(true), |it| self.has_own_work(it, commit, base.tip));
        let is_replaced = match evidence {
            Evidence::Landed => true,
            Evidence::Rewritten => !is_own()?,
            Evidence::Dropped => !is_own()? && repo.touches_all(commit, base.tip)?,
            Evidence::None => false,
        };
        if !is_replaced {
            return Ok(None);
        }
        let has_caught_up = !repo.is_ancestor(point, commit)?
            && match successor.filter(|_| evidence == Evidence::Rewritten) {
                Some(successor) => repo.is_ancestor(successor, point)?,
                None => repo.touches_all(commit, point)?,
            };
        Ok(Some(!has_caught_up))
    }

    /// Strongest evidence first.
    fn candidates(&self, head: &Head, base: &BaseBranch) -> Result<Vec<Candidate>> {
        let (repo, tip) = (self.repo, head.require_commit()?);
        let plain = |commit, evidence| Candidate { commit, evidence, successor: None };
        let ancestors = self.ancestors(head)?;
        let is_its_base = self.base_of(head)?.is_some_and(|own| own.branch == base.branch);
        let landed = ancestors.iter().take_while(|parent| parent.branch != base.branch);
        let record = head.branch.as_ref().and_then(|branch| repo.base_record(branch));

        let trust = if is_its_base { Evidence::Landed } else { Evidence::None };
        let recorded = record.iter().flat_map(|record| &record.replaced);
        let mut candidates = Vec::from_iter(recorded.map(|it| plain(*it, Evidence::Landed)));
        for parent in landed.clone() {
            candidates.extend(repo.merge_base(tip, parent.tip)?.map(|it| plain(it, trust)));
        }
        for parent in landed.filter(|_| is_its_base).chain([base]) {
            candidates.extend(self.lost_by(parent, tip)?);
        }
        let start = match (record.and_then(|record| record.fork_point), &head.branch) {
            (None, Some(branch)) => self.reflog(&branch.full_ref())?.creation().map(|it| it.new),
            (recorded, _) => recorded,
        };
        let is_stacked = is_its_base && self.long_lived_by_name(&base.branch).is_none();
        let evidence = if is_stacked { Evidence::Dropped } else { Evidence::None };
        candidates.extend(start.map(|start| plain(start, evidence)));
        Ok(candidates)
    }

    /// The commits of `tip` that `parent` once had.
    fn lost_by(&self, parent: &BaseBranch, tip: ObjectId) -> Result<Vec<Candidate>> {
        let is_long_lived = self.long_lived_by_name(&parent.branch).is_some();
        let mut candidates = Vec::new();
        for copy in parent.copies() {
            for loss in self.losses(&copy.full_ref(), parent.tip, tip)? {
                let Loss { shared, successor, is_rewrite, is_forced } = loss;
                // People commit to the trunk by mistake, start a branch there, and reset the trunk.
                let is_theirs = || {
                    let is_ours = self.has_own_work(parent.local_name(), shared, parent.tip)?;
                    Result::<_>::Ok(copy.kind == BranchKind::RemoteTracking && !is_ours)
                };
                let evidence = match is_long_lived {
                    true if is_forced && is_theirs()? => Evidence::Rewritten,
                    true if is_rewrite => Evidence::Dropped,
                    true => Evidence::None,
                    false if is_rewrite || is_forced => Evidence::Rewritten,
                    false => Evidence::Dropped,
                };
                candidates.push(Candidate { commit: shared, evidence, successor: Some(successor) });
            }
        }
        Ok(candidates)
    }

    fn is_in_any(&self, commit: ObjectId, tips: &[ObjectId]) -> Result<bool> {
        let repo = self.repo;
        tips.iter().try_fold(false, |any, &tip| {
            Ok(any || repo.has_commit(tip)? && repo.is_ancestor(commit, tip)?)
        })
    }

    /// Those of `commits` that none of the others contains.
    fn newest_of(&self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut newest = Vec::new();
        for &commit in commits {
            let others = Vec::from_iter(commits.iter().copied().filter(|other| *other != commit));
            newest.extend((!self.is_in_any(commit, &others)?).then_some(commit));
        }
        Ok(newest)
    }
}
