use crate::ops::BranchKind;
use crate::repo::MergeProof;
use crate::{BranchName, ObjectId, Repo, Result};

/// The default branch, which every other branch is compared with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trunk {
    /// The local branch, or its remote-tracking branch, such as `origin/main`, if the local one
    /// could fast-forward to it.
    pub name: BranchName,
    /// The commit that [`Self::name`] points to.
    pub tip: ObjectId,
    /// The local name.
    pub(crate) branch: BranchName,
    /// The local and the remote-tracking branch, in that order, as far as they exist.
    copies: Vec<(BranchName, BranchKind, ObjectId)>,
}

/// The branch that some work has been merged into.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergedInto {
    /// The default branch, or its remote-tracking branch.
    pub target: BranchName,
    /// Whether `target` is local or remote-tracking.
    pub kind: BranchKind,
    /// How the merge was detected.
    pub proof: MergeProof,
}

impl Trunk {
    /// Finds the default branch. If no branch has a usual name, it takes the main worktree's.
    pub(crate) fn of(repo: &Repo) -> Result<Option<Self>> {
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

    /// The remote-tracking branch, if it has commits that the tip lacks.
    pub(super) fn diverged_copy(&self, repo: &Repo) -> Result<Option<&BranchName>> {
        let [_, (remote, _, tip)] = &self.copies[..] else { return Ok(None) };
        Ok((!repo.is_ancestor(*tip, self.tip)?).then_some(remote))
    }

    /// Whether the local or the remote-tracking branch has merged the work up to `head`.
    pub(crate) fn has(&self, repo: &Repo, head: ObjectId) -> Result<Option<MergedInto>> {
        for (target, kind, tip) in &self.copies {
            if let Some(proof) = repo.merge_proof(head, *tip)? {
                return Ok(Some(MergedInto { target: target.clone(), kind: *kind, proof }));
            }
        }
        Ok(None)
    }
}
