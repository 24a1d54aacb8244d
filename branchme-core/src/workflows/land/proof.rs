use branchme_git::Transaction;
use branchme_git::ops::Fetched;

use super::LandBranch;
use crate::repo::MergeProof;
use crate::{Code, Error, ObjectId, Result};

/// Why a branch counts as landed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LandingProof {
    /// The commits of the remote's target show it.
    Commits(MergeProof),
    /// A pull request with all its commits was merged.
    PullRequest(PullRequestEvidence),
}

/// A merged pull request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PullRequestEvidence {
    /// Its number.
    pub number: u64,
    /// Its head: the branch's commit, or a descendant of it.
    pub head: ObjectId,
    /// The commit that its merge left on the target.
    pub merge_commit: ObjectId,
}

impl LandBranch {
    pub(super) fn prove(
        &self,
        tx: &mut Transaction<'_>,
        fetched: &Fetched,
        head: ObjectId,
    ) -> Result<LandingProof> {
        if let Some(number) = self.pull_request {
            return self
                .prove_by_pull_request(tx, fetched, head, number)
                .map(LandingProof::PullRequest);
        }
        if let Some(proof) = tx.repo().merge_proof(head, fetched.head)? {
            return Ok(LandingProof::Commits(proof));
        }
        Err(Error::new(
            Code::NotMerged,
            format_args!("branch {} has work that {} lacks", self.source, fetched.short_name()),
        )
        .with_hint(
            "Merge it first. If a pull request was squashed or rebased, pass pullRequestNumber.",
        ))
    }

    #[cfg(not(feature = "github"))]
    fn prove_by_pull_request(
        &self,
        _: &mut Transaction<'_>,
        _: &Fetched,
        _: ObjectId,
        _: u64,
    ) -> Result<PullRequestEvidence> {
        Err(Error::new(Code::NotOnGithub, "this build has no GitHub support")
            .with_hint("Leave pullRequestNumber out."))
    }

    #[cfg(feature = "github")]
    fn prove_by_pull_request(
        &self,
        tx: &mut Transaction<'_>,
        fetched: &Fetched,
        head: ObjectId,
        number: u64,
    ) -> Result<PullRequestEvidence> {
        use branchme_git::repo::Direction;

        use crate::github::{Hub, Site};

        tx.require_toolset(crate::Toolset::Github)?;
        let mismatch = |why: &dyn std::fmt::Display| {
            Error::new(Code::PullRequestMismatch, format_args!("#{number} is no proof: {why}"))
        };
        let (repo, remote) = (tx.repo(), &fetched.remote);
        let hub = Hub::connect(repo)?;
        if Site::of_remote(repo, remote.as_str(), Direction::Fetch)
            .is_some_and(|site| site.repository() != hub.repository())
        {
            return Err(mismatch(&format_args!(
                "it is in {}, and remote {remote} is not",
                hub.repository()
            ))
            .with_hint("Pass the remote that it was merged on."));
        }
        let pull = hub.pull_request(number)?;
        let (head_repo, head_name) = hub.head_of(repo, &self.source)?;
        let Some(merge_commit) = pull.merge_commit() else {
            return Err(mismatch(&"it is not merged"));
        };
        if !pull.comes_from(hub.repository(), &head_repo, head_name.as_str())
            || pull.base.branch != self.target.as_str()
        {
            return Err(mismatch(&format_args!(
                "it merged {} into {}, not {head_name} of {head_repo} into {}",
                pull.head.branch, pull.base.branch, self.target
            )));
        }
        let [pull_head, merge_commit] = [pull.head.sha.as_str(), merge_commit]
            .map(|id| id.parse::<ObjectId>().map_err(|cause| mismatch(&cause)));
        let (pull_head, merge_commit) = (pull_head?, merge_commit?);
        if !repo.has_commit(merge_commit)? || !repo.is_ancestor(merge_commit, fetched.head)? {
            return Err(mismatch(&format_args!(
                "{} lacks its merge commit {merge_commit}",
                fetched.short_name()
            )));
        }
        if !repo.has_commit(pull_head)? {
            // Someone added commits on GitHub. This ref outlives the branch, and even its fork.
            tx.fetch_objects(remote, &format!("refs/pull/{number}/head"))?;
        }
        let repo = tx.repo().reopen()?;
        if !repo.has_commit(pull_head)? || !repo.is_ancestor(head, pull_head)? {
            return Err(mismatch(&format_args!("{} has commits that it lacks", self.source))
                .with_hint("Open a new pull request for those commits."));
        }
        Ok(PullRequestEvidence { number, head: pull_head, merge_commit })
    }
}
