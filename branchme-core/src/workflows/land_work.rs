use super::land::{LandBranch, Landed};
use crate::repo::Head;
use crate::{AbsolutePath, BranchName, Code, Receipt, RemoteName, Repo, Request, Result, Session};

/// [`LandBranch`], with all that can be found out left out: it looks for the merged pull request,
/// takes the target and the remote from there, and works from inside the worktree too.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LandWork {
    /// The branch that was merged; `None` for the one that is checked out.
    pub source: Option<BranchName>,
    /// The branch that it was merged into; `None` for its pull request's base, or its own.
    pub target: Option<BranchName>,
    /// The remote; `None` for the one that the target follows, or the default one.
    pub remote: Option<RemoteName>,
    /// The merged pull request; `None` for the branch's, if GitHub can be asked.
    pub pull_request: Option<u64>,
    /// See [`LandBranch::retarget`].
    pub retarget: bool,
}

/// A landing, which may be incomplete.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LandedWork {
    /// What it came to be.
    pub request: LandBranch,
    /// How each step went.
    pub landed: Landed,
    /// Where the caller should go on, if its own worktree is gone.
    pub way_out: Option<AbsolutePath>,
}

impl LandWork {
    /// The number and base of the merged pull request.
    #[cfg(feature = "github")]
    fn find_merged(&self, session: &Session, source: &BranchName) -> Option<(u64, BranchName)> {
        use crate::github::{PullRequestStatus, Which};

        let which = self.pull_request.map_or(Which::OfBranch(source.clone()), Which::Number);
        let found = session.read(&PullRequestStatus(which)).ok()?.filter(|it| it.is_merged())?;
        Some((found.number, found.base.branch.parse().ok()?))
    }

    #[cfg(not(feature = "github"))]
    fn find_merged(&self, _: &Session, _: &BranchName) -> Option<(u64, BranchName)> {
        None
    }
}

/// Where `source` may have been merged on a remote: its base, or else a base below that.
fn likely_targets(repo: &Repo, source: &BranchName) -> Result<(BranchName, Vec<BranchName>)> {
    let lineage = repo.lineage()?;
    let mut bases = lineage.bases(&Head::on(source, repo.find_branch(source)?))?;
    let last = bases.pop().map_or_else(|| lineage.require_trunk().cloned(), Ok)?;
    bases.retain(|base| base.tracking.is_some());
    let mut names = Vec::from_iter(bases.iter().chain([&last]).map(|it| it.local_name().clone()));
    Ok((names.remove(0), names))
}

impl Request for LandWork {
    type Outcome = LandedWork;

    fn run_in(&self, session: &Session) -> Result<Receipt<LandedWork>> {
        let repo = session.repo()?;
        let source = super::or_current(&repo, &self.source)?;
        // Without GitHub, the commits themselves must be the proof.
        let (number, base) = self.find_merged(session, &source).unzip();
        let (target, others) = match self.target.clone().or(base) {
            Some(target) => (target, Vec::new()),
            None => likely_targets(&repo, &source)?,
        };

        let is_inside =
            repo.head()?.branch.as_ref() == Some(&source) && repo.git_dir() != repo.common_dir();
        let way_out = is_inside.then(|| super::way_out(&repo)).transpose()?;
        let session = way_out.clone().map_or_else(|| session.clone(), |it| session.moved_to(it));
        let mut request = LandBranch::new(source, target);
        (request.remote, request.retarget) = (self.remote.clone(), self.retarget);
        request.pull_request = self.pull_request.or(number);

        let mut receipt = session.run(&request)?;
        // The one that was found may belong to an earlier branch of this name.
        let refusal = receipt.outcome.proof.refusal().map(crate::Error::code);
        if self.pull_request.is_none() && refusal == Some(Code::PullRequestMismatch) {
            request.pull_request = None;
            receipt = session.run(&request)?;
        }
        for target in others {
            let Landed { fetch, proof, .. } = &receipt.outcome;
            let refusal = fetch.refusal().or(proof.refusal()).map(crate::Error::code);
            if matches!(refusal, Some(Code::NotMerged | Code::RemoteBranchNotFound)) {
                request.target = target;
                receipt = session.run(&request)?;
            }
        }
        Ok(receipt.map(|landed| LandedWork {
            way_out: way_out.filter(|_| landed.worktree.done().is_some()),
            request,
            landed,
        }))
    }
}
