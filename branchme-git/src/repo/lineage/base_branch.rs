//! A branch as the base of others, with its local and its remote-tracking copy.

use serde::{Deserialize, Serialize};

use super::{Drift, Lineage};
use crate::repo::{Ref, Repo};
use crate::{BranchName, Code, Error, ObjectId, RemoteName, Result};

/// Where a branch lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BranchKind {
    /// Under `refs/heads/`.
    Local,
    /// Under `refs/remotes/`.
    RemoteTracking,
}

/// A local or remote-tracking branch at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchCopy {
    /// Its short name, such as `main` or `origin/main`.
    pub name: BranchName,
    /// Where it lives.
    pub kind: BranchKind,
    /// Its commit.
    pub tip: ObjectId,
}

impl BranchCopy {
    /// The branch that `found` is.
    pub fn of(found: &Ref) -> Self {
        let (name, kind) = match BranchName::from_ref(&found.name) {
            Some(name) => (name, BranchKind::Local),
            None => (BranchName::of_tracking_ref(&found.name), BranchKind::RemoteTracking),
        };
        Self { name, kind, tip: found.target }
    }

    /// A ref such as `refs/pull/7/head`, which is at `tip` on its remote and has no copy here.
    pub fn of_review(review: &str, tip: ObjectId) -> Result<Self> {
        let name = review.trim_start_matches("refs/").parse()?;
        Ok(Self { name, kind: BranchKind::RemoteTracking, tip })
    }

    /// Its full name.
    pub fn full_ref(&self) -> String {
        match self.kind {
            BranchKind::Local => self.name.full_ref(),
            BranchKind::RemoteTracking => format!("refs/remotes/{}", self.name),
        }
    }
}

/// A branch that work starts from and is merged into. It may be local, on a remote, or both.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BaseBranch {
    /// The local branch, or its remote-tracking branch, such as `origin/main`, if that is newer.
    pub name: BranchName,
    /// The commit that [`Self::name`] points to.
    pub tip: ObjectId,
    /// Its name on the remote, which is also the local one unless the remote has renamed it.
    pub branch: BranchName,
    /// The remote whose copy counts. It need not have the branch yet.
    pub remote: Option<RemoteName>,
    /// Whether it is the trunk only for want of evidence. Nothing is deleted on a guess.
    pub is_guess: bool,
    /// The local branch.
    pub local: Option<BranchCopy>,
    /// The remote-tracking branch, as last fetched.
    pub tracking: Option<BranchCopy>,
    pub(super) newest: Vec<BranchCopy>,
}

impl BaseBranch {
    /// The copies that count: the newer one, or the local and then the remote one if they have
    /// diverged.
    pub fn newest(&self) -> &[BranchCopy] {
        &self.newest
    }

    /// The name that it has, or would get, as a local branch.
    pub fn local_name(&self) -> &BranchName {
        self.local.as_ref().map_or(&self.branch, |local| &local.name)
    }

    /// Whether `branch` is its name, here or on the remote.
    pub fn is_called(&self, branch: &BranchName) -> bool {
        self.branch == *branch || self.local_name() == branch
    }

    /// Whether a copy that counts contains `commit`.
    pub fn contains(&self, repo: &Repo, commit: ObjectId) -> Result<bool> {
        (self.newest.iter()).try_fold(false, |any, it| Ok(any || repo.is_ancestor(commit, it.tip)?))
    }

    /// The same branch as its remote alone has it.
    pub fn on_its_remote(&self) -> Option<Self> {
        let copy = self.tracking.clone()?;
        Some(Self { name: copy.name.clone(), tip: copy.tip, newest: vec![copy], ..self.clone() })
    }

    pub(crate) fn copies(&self) -> impl Iterator<Item = &BranchCopy> {
        self.local.iter().chain(&self.tracking)
    }
}

impl Lineage<'_> {
    /// The branch that `name` stands for: a local one, one such as `origin/stable`, or a remote's
    /// branch of that name.
    pub fn find(&self, name: &BranchName) -> Result<Option<BaseBranch>> {
        let repo = self.repo;
        if repo.find_branch(name)?.is_none()
            && let Some((remote, branch)) = repo.split_remote(name)
        {
            // A fork's copy of the trunk stands for the trunk.
            let remote = Some(&remote).filter(|_| !self.is_trunk(&branch));
            return self.find_on(remote, &branch);
        }
        self.find_on(None, name)
    }

    /// [`Self::find`], with a refusal where there is none.
    pub fn require(&self, name: &BranchName) -> Result<BaseBranch> {
        self.find(name)?.ok_or_else(|| {
            let message = format_args!("there is no local or remote-tracking branch {name}");
            Error::new(Code::BranchNotFound, message).with_fact("branch", name)
        })
    }

    /// `branch` with its copy on `remote`, or on the remote that it usually comes from.
    pub fn find_on(
        &self,
        remote: Option<&RemoteName>,
        branch: &BranchName,
    ) -> Result<Option<BaseBranch>> {
        if let Some(trunk) = self.trunk()
            && remote.is_none_or(|remote| trunk.remote.as_ref() == Some(remote))
            && (trunk.is_called(branch) || self.is_former_trunk(branch, trunk.remote.as_ref())?)
        {
            return Ok(Some(BaseBranch { is_guess: false, ..trunk.clone() }));
        }
        let usual = self.usual_remote(branch)?;
        let remote = remote.cloned().or_else(|| usual.clone());
        // A local branch that follows another remote is another line of work.
        let local = Some(branch).filter(|_| remote == usual);
        self.assemble(branch, local, remote)
    }

    /// The remote whose copy of `branch` counts, where the caller names none.
    pub fn usual_remote(&self, branch: &BranchName) -> Result<Option<RemoteName>> {
        let repo = self.repo;
        let trunks = self.trunk().and_then(|trunk| trunk.remote.clone());
        match repo.remote_upstream(branch) {
            _ if self.is_trunk(branch) => return Ok(trunks),
            Some((remote, followed)) if followed == *branch => return Ok(Some(remote)),
            _ => {}
        }
        let likely = Vec::from_iter(trunks.into_iter().chain(repo.require_remote(None).ok()));
        let holders = repo.remotes_with(branch)?;
        let holder = likely.iter().find(|remote| holders.contains(remote)).or(holders.first());
        Ok(holder.or(likely.first()).cloned())
    }

    /// Puts the `local` branch and `remote`'s `branch` together, as far as they exist.
    pub(super) fn assemble(
        &self,
        branch: &BranchName,
        local: Option<&BranchName>,
        remote: Option<RemoteName>,
    ) -> Result<Option<BaseBranch>> {
        let repo = self.repo;
        let read = |name: Option<String>| {
            let found = name.map(|name| repo.find_ref(&name)).transpose()?.flatten();
            Result::<_>::Ok(found.as_ref().map(BranchCopy::of))
        };
        let local = read(local.map(BranchName::full_ref))?;
        let tracking = read(remote.as_ref().map(|remote| repo.mirror_of(remote, branch)))?;
        let newest = match (&local, &tracking) {
            (Some(ours), Some(theirs)) => match self.drift(&ours.name, ours.tip, theirs)? {
                Drift::Behind => vec![theirs],
                Drift::RewrittenThere(old) if old == ours.tip => vec![theirs],
                Drift::Diverged => vec![ours, theirs],
                _ => vec![ours],
            },
            _ => local.iter().chain(&tracking).collect(),
        };
        let newest = Vec::from_iter(newest.into_iter().cloned());
        Ok(newest.first().cloned().map(|BranchCopy { name, tip, .. }| BaseBranch {
            name,
            tip,
            branch: branch.clone(),
            remote,
            is_guess: false,
            local,
            tracking,
            newest,
        }))
    }
}
