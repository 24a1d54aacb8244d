use crate::ops::BranchKind;
use crate::repo::MergeProof;
use crate::{BranchName, ObjectId, Repo, Result};

/// The default branch, as all work is measured against it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trunk {
    /// The local branch, or its remote copy, such as `origin/main`, if that is simply further on.
    pub name: BranchName,
    /// That one's commit.
    pub tip: ObjectId,
    /// The local name.
    pub(super) branch: BranchName,
    /// Each that exists, the local one first.
    copies: Vec<(BranchName, BranchKind, ObjectId)>,
}

/// Where a branch's work has arrived.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergedInto {
    /// The default branch, or its remote copy.
    pub target: BranchName,
    /// Which of the two it is.
    pub kind: BranchKind,
    /// How that is known.
    pub proof: MergeProof,
}

impl Trunk {
    /// Where no branch has a usual name, the main worktree's is taken.
    pub(super) fn of(repo: &Repo) -> Result<Option<Self>> {
        let branch = match repo.default_branch()? {
            None => repo.worktrees()?.into_iter().next().and_then(|main| main.head.branch),
            named => named,
        };
        let Some(branch) = branch else { return Ok(None) };
        let tracking = (repo.upstream(&branch).filter(|upstream| upstream.remote != "."))
            .map(|upstream| upstream.tracking_ref)
            .or_else(|| repo.tracking_ref(repo.default_remote()?, &branch.full_ref()))
            .filter(|name| name.starts_with("refs/remotes/"));

        let local = repo.find_branch(&branch)?.map(|tip| (branch.clone(), BranchKind::Local, tip));
        let remote =
            tracking.map(|name| repo.find_ref(&name)).transpose()?.flatten().map(|found| {
                (BranchName::of_tracking_ref(&found.name), BranchKind::RemoteTracking, found.target)
            });
        let mut copies = Vec::from_iter(local.into_iter().chain(remote));
        copies.dedup_by_key(|(.., tip)| *tip);
        let (name, _, tip) = match &copies[..] {
            [(.., local), remote] if repo.is_ancestor(*local, remote.2)? => remote.clone(),
            [first, ..] => first.clone(),
            [] => return Ok(None),
        };
        Ok(Some(Self { name, tip, branch, copies }))
    }

    /// The remote copy, if it has commits that the tip lacks.
    pub(super) fn diverged_copy(&self, repo: &Repo) -> Result<Option<&BranchName>> {
        let [_, (remote, _, tip)] = &self.copies[..] else { return Ok(None) };
        Ok((!repo.is_ancestor(*tip, self.tip)?).then_some(remote))
    }

    /// Whether either copy has the work up to `head`.
    pub(super) fn has(&self, repo: &Repo, head: ObjectId) -> Result<Option<MergedInto>> {
        for (target, kind, tip) in &self.copies {
            if let Some(proof) = repo.merge_proof(head, *tip)? {
                return Ok(Some(MergedInto { target: target.clone(), kind: *kind, proof }));
            }
        }
        Ok(None)
    }
}
