use branchme_git::Transaction;

use super::LandBranch;
use super::fetch::Arrival;
use crate::repo::{Head, LongLived, MergeProof};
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
        arrival: &Arrival,
        head: ObjectId,
    ) -> Result<LandingProof> {
        let (source, lineage) = (&self.source, tx.repo().lineage()?);
        if let Some(why @ LongLived::Follows(_)) =
            lineage.long_lived(source)?.filter(|_| arrival.has_source)
        {
            let hint = "Once the remote has deleted it, call again. To only free its worktree, use remove_worktree.";
            return Err(why.refusal(source).with_hint(hint));
        }
        if let Some(number) = self.pull_request {
            return self
                .prove_by_pull_request(tx, arrival, head, number)
                .map(LandingProof::PullRequest);
        }
        if let Some(merged) = lineage.merged_into(&Head::on(source, head), &arrival.target)? {
            return Ok(LandingProof::Commits(merged.proof));
        }
        Err(Error::new(
            Code::NotMerged,
            format_args!("branch {source} has work that {} lacks", arrival.target.name),
        )
        .with_hint(
            "Merge it first. If a pull request was squashed or rebased, pass pullRequestNumber.",
        ))
    }

    #[cfg(not(feature = "github"))]
    fn prove_by_pull_request(
        &self,
        _: &mut Transaction<'_>,
        _: &Arrival,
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
        arrival: &Arrival,
        head: ObjectId,
        number: u64,
    ) -> Result<PullRequestEvidence> {
        use branchme_git::repo::Direction;

        use crate::github::{Hub, Site};

        tx.require_toolset(crate::Toolset::Github)?;
        let mismatch = |why: &dyn std::fmt::Display| {
            Error::new(Code::PullRequestMismatch, format_args!("#{number} is no proof: {why}"))
        };
        let (repo, Arrival { remote, target, .. }) = (tx.repo(), arrival);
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
        let is_its_checkout = repo.pull_request_of(&self.source) == Some(number);
        if !is_its_checkout && !pull.comes_from(hub.repository(), &head_repo, head_name.as_str())
            || pull.base.branch != target.branch.as_str()
        {
            return Err(mismatch(&format_args!(
                "it merged {} into {}, not {head_name} of {head_repo} into {}",
                pull.head.branch, pull.base.branch, self.target
            )));
        }
        let [pull_head, merge_commit] = [pull.head.sha.as_str(), merge_commit]
            .map(|id| id.parse::<ObjectId>().map_err(|cause| mismatch(&cause)));
        let (pull_head, merge_commit) = (pull_head?, merge_commit?);
        if !repo.has_commit(merge_commit)? || !repo.is_ancestor(merge_commit, target.tip)? {
            return Err(mismatch(&format_args!(
                "{} lacks its merge commit {merge_commit}",
                target.name
            )));
        }
        if let Some(&before) = repo.parents(merge_commit)?.first()
            && repo.is_reverted(before, merge_commit, target.tip)?
        {
            let message = format_args!("{} has reverted #{number}", target.name);
            return Err(Error::new(Code::NotMerged, message)
                .with_hint("Keep the branch: its work is only there."));
        }
        if !repo.has_commit(pull_head)? {
            // Someone added commits on GitHub. This ref outlives the branch, and even its fork.
            tx.fetch_objects(remote, &format!("refs/pull/{number}/head"))?;
        }
        let repo = tx.repo().reopen()?;
        // A sync after the merge adds a commit, but no work.
        let is_within = repo.has_commit(pull_head)? && repo.is_ancestor(head, pull_head)?;
        let is_synced = || {
            Ok::<_, Error>(
                repo.parents(head)?.len() > 1 && repo.merge_proof(head, target.tip)?.is_some(),
            )
        };
        if !is_within && !is_synced()? {
            return Err(mismatch(&format_args!("{} has commits that it lacks", self.source))
                .with_hint("Open a new pull request for those commits."));
        }
        Ok(PullRequestEvidence { number, head: pull_head, merge_commit })
    }
}
