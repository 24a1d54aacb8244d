use camino::Utf8PathBuf;

use crate::ops::{AbortMerge, Aborted, ConcludeMerge, Concluded, IntegrateBranch, Integrated};
use crate::repo::Paused;
use crate::{AbsolutePath, BranchName, Code, Error, Receipt, Repo, Request, Result, Session};

/// Merges a branch into another, in whichever worktree has that one checked out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergeWork {
    /// The branch to merge; `None` for the one that is checked out.
    pub source: Option<BranchName>,
    /// The branch to merge into; `None` for the source's base.
    pub target: Option<BranchName>,
    /// Whether a conflict stays in the files to be resolved. Otherwise the merge is aborted.
    pub keep_conflicts: bool,
}

/// A merge, or the conflict that it met.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergedWork {
    /// The branches.
    pub request: IntegrateBranch,
    /// The worktree that it ran in.
    pub root: Utf8PathBuf,
    /// How it went.
    pub merged: Integrated,
}

/// Commits or aborts the merge that is paused here, or else where [`MergeWork`] would have left one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EndMerge {
    /// The branch that is being merged into, if that is not the base of the one here.
    pub target: Option<BranchName>,
    /// Whether to give the merge up.
    pub abort: bool,
}

/// A merge that is over, and the worktree that it was in.
#[derive(Clone, Debug)]
pub enum EndedMerge {
    /// It was committed.
    Concluded(Utf8PathBuf, Concluded),
    /// It was given up.
    Aborted(Utf8PathBuf, Aborted),
}

impl MergeWork {
    /// Merges `source` into its base.
    pub fn new(source: BranchName) -> Self {
        Self { source: Some(source), ..Self::default() }
    }
}

impl Request for MergeWork {
    type Outcome = MergedWork;

    fn run_in(&self, session: &Session) -> Result<Receipt<MergedWork>> {
        let repo = session.repo()?;
        let source = super::or_current(&repo, &self.source)?;
        let (target, doubt) = match self.target.clone() {
            Some(named) => (named, None),
            None => {
                let base = super::base_or_trunk(&repo, Some(&source))?;
                (base.local_name().clone(), base.warning().filter(|_| base.is_guess))
            }
        };
        if repo.find_branch(&target)?.is_none() && repo.remote_namesake(&target)?.is_some() {
            let message = format_args!("{target} is only on a remote, and has no worktree here");
            return Err(Error::new(Code::WrongBranch, message).with_fact("branch", &target));
        }
        if source == target {
            return Err(Error::invalid(format_args!("name the branch to merge into {target}"))
                .with_fact("target", target));
        }
        let (there, root) = in_checkout_of(session, &repo, &target)?;
        let request = IntegrateBranch::new(source, target).keep_conflicts(self.keep_conflicts);
        let mut receipt = there.run(&request)?;
        receipt.warnings.extend(doubt);
        Ok(receipt.map(|merged| MergedWork { request, root, merged }))
    }
}

impl Request for EndMerge {
    type Outcome = EndedMerge;

    fn run_in(&self, session: &Session) -> Result<Receipt<EndedMerge>> {
        let repo = session.repo()?;
        let (there, root) = if self.target.is_none() && repo.paused()?.contains(&Paused::Merge) {
            (session.clone(), repo.location().to_owned())
        } else {
            let base = || {
                Ok(super::base_or_trunk(&repo, repo.head()?.branch.as_ref())?.local_name().clone())
            };
            in_checkout_of(
                session,
                &repo,
                &self.target.clone().map_or_else(base, Result::<_>::Ok)?,
            )?
        };
        Ok(if self.abort {
            there.run(&AbortMerge::default())?.map(|done| EndedMerge::Aborted(root, done))
        } else {
            there.run(&ConcludeMerge::default())?.map(|done| EndedMerge::Concluded(root, done))
        })
    }
}

/// The session that acts on the worktree which has `branch`, and that worktree's root. Where none
/// has it, the operation's own refusal says so best.
fn in_checkout_of(
    session: &Session,
    repo: &Repo,
    branch: &BranchName,
) -> Result<(Session, Utf8PathBuf)> {
    Ok(match repo.worktree_with(branch)? {
        Some(holder) => (session.in_worktree(AbsolutePath::new(&holder.path)?), holder.path),
        None => (session.clone(), repo.location().to_owned()),
    })
}
