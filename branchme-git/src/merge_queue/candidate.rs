//! What is known of each branch before anything is merged.

use std::collections::BTreeSet;

use super::Fate;
use crate::ops::from_fork;
use crate::repo::{Head, Lineage, StatusEntry};
use crate::{BranchName, Code, ObjectId, Repo, RepoPath, Result};

pub(super) struct Candidate {
    pub branch: BranchName,
    pub tip: ObjectId,
    /// Where it must be merged from, if the target has replaced some of its commits.
    pub fork_point: Option<ObjectId>,
    /// The paths that it changes in the target.
    pub paths: BTreeSet<RepoPath>,
    /// The positions of the candidates that it is stacked on.
    pub parents: Vec<usize>,
    pub conflicts_with_target: bool,
    /// Its fate, if that needs no merge.
    pub foregone: Option<Fate>,
}

impl Candidate {
    pub(super) fn all(
        repo: &Repo,
        target: (&BranchName, ObjectId),
        sources: &[BranchName],
    ) -> Result<Vec<Self>> {
        let lineage = repo.lineage()?;
        let holder = repo.worktree_with(target.0)?;
        let checkout = holder.map(|holder| repo.open_worktree(&holder.path)).transpose()?;
        let mut all = Vec::new();
        for branch in sources {
            let tip = repo.require_branch(branch)?;
            let below = lineage.ancestors(&Head::on(branch, tip))?;
            let is_below = |at: &usize| below.iter().any(|it| it.is_called(&sources[*at]));
            let mut candidate = Self {
                branch: branch.clone(),
                tip,
                fork_point: None,
                paths: BTreeSet::new(),
                parents: (0..sources.len()).filter(is_below).collect(),
                conflicts_with_target: false,
                foregone: None,
            };
            candidate.foregone = match candidate.forecast(&lineage, target, checkout.as_ref()) {
                Err(error) if error.code() == Code::Cancelled => return Err(error),
                Err(error) => Some(Fate::Skipped(error.message().to_owned())),
                Ok(fate) => fate,
            };
            all.push(candidate);
        }
        for child in 0..all.len() {
            for parent in 0..all.len() {
                if !all[child].parents.contains(&parent)
                    && all[child].builds_on(repo, &all[parent])?
                {
                    all[child].parents.push(parent);
                }
            }
        }
        Ok(all)
    }

    /// The remote-tracking branch of `target`, and the last commit of that which this one has.
    pub(super) fn upstream_part(
        &self,
        lineage: &Lineage<'_>,
        target: &BranchName,
    ) -> Result<Option<(BranchName, ObjectId)>> {
        let Some(copy) = lineage.find(target)?.and_then(|base| base.tracking) else {
            return Ok(None);
        };
        Ok(lineage.repo().merge_base(self.tip, copy.tip)?.map(|commit| (copy.name, commit)))
    }

    /// The last of its commits that were rewritten in a parent, or that `target` has a copy of.
    pub(super) fn replaced_commits(
        &self,
        lineage: &Lineage<'_>,
        target: ObjectId,
    ) -> Result<Vec<ObjectId>> {
        let repo = lineage.repo();
        let mut replaced = Vec::from_iter(lineage.merged_part(self.tip, target)?);
        for commit in repo.base_record(&self.branch).into_iter().flat_map(|it| it.replaced) {
            replaced.extend(repo.has_commit(commit)?.then_some(commit));
        }
        Ok(replaced)
    }

    /// Whether it has all commits of `other`, whatever is on record of its base.
    fn builds_on(&self, repo: &Repo, other: &Self) -> Result<bool> {
        Ok(self.tip != other.tip
            && !self.paths.is_disjoint(&other.paths)
            && repo.is_ancestor(other.tip, self.tip)?)
    }

    /// It refuses a branch that the target's `checkout` could not take in.
    fn forecast(
        &mut self,
        lineage: &Lineage<'_>,
        target @ (_, base): (&BranchName, ObjectId),
        checkout: Option<&Repo>,
    ) -> Result<Option<Fate>> {
        let repo = lineage.repo();
        if repo.is_ancestor(self.tip, base)? {
            return Ok(Some(Fate::AlreadyMerged));
        }
        let head = Head::on(&self.branch, self.tip);
        if let Some(parent) = lineage.base_of(&head)?.filter(|parent| !parent.is_called(target.0))
            && lineage.fork(&head, &parent)?.outdated.is_some()
        {
            let why = format!(
                "it has old commits of {}, which was rewritten; sync it first",
                parent.name
            );
            return Ok(Some(Fate::Skipped(why)));
        }
        let (forecast, fork_point) =
            from_fork::forecast(lineage, [target, (&self.branch, self.tip)])?;
        self.fork_point = fork_point;
        self.conflicts_with_target = !forecast.conflicts.is_empty();
        self.paths = forecast.changes.iter().map(|change| change.path.clone()).collect();
        if self.conflicts_with_target {
            return Ok(None);
        }
        if self.paths.is_empty() && repo.merge_proof(self.tip, base)?.is_some() {
            return Ok(Some(Fate::AlreadyMerged));
        }
        if let Some(checkout) = checkout {
            let status = checkout.status()?;
            let is_in_the_way =
                |it: &&StatusEntry| it.paths().any(|path| self.paths.contains(path));
            checkout.require_none_changed(
                status.tracked_changes().filter(is_in_the_way).map(|it| &it.path),
            )?;
            checkout.require_clear_way(&forecast.changes)?;
        }
        Ok(None)
    }
}
