use camino::Utf8PathBuf;

use crate::ops::{
    AbortMerge, AbortSequence, Aborted, ConcludeMerge, Concluded, ContinueSequence, Continued,
    IntegrateBranch, Integrated, SequenceAborted,
};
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

/// Goes on with or aborts the merge, rebase, cherry-pick or revert that is paused here, or else the
/// merge where [`MergeWork`] would have left one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EndMerge {
    /// The branch that is being merged into, if that is not the base of the one here.
    pub target: Option<BranchName>,
    /// Whether to give it up.
    pub abort: bool,
}

/// What became of it, and the worktree that it was in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EndedMerge {
    /// A merge was committed.
    Concluded(Utf8PathBuf, Concluded),
    /// A merge was given up.
    Aborted(Utf8PathBuf, Aborted),
    /// A rebase, cherry-pick or revert has gone on.
    Continued(Utf8PathBuf, Box<Continued>),
    /// A rebase, cherry-pick or revert was given up.
    SequenceAborted(Utf8PathBuf, SequenceAborted),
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
        if self.target.is_none() && is_in_a_sequence(&repo)? {
            let root = repo.location().to_owned();
            return Ok(match self.abort {
                true => session
                    .run(&AbortSequence::default())?
                    .map(|it| EndedMerge::SequenceAborted(root, it)),
                false => session
                    .run(&ContinueSequence::default())?
                    .map(|it| EndedMerge::Continued(root, it.into())),
            });
        }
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

/// Whether a rebase, cherry-pick or revert is paused in `repo`. It refuses one of Graphite's.
pub(crate) fn is_in_a_sequence(repo: &Repo) -> Result<bool> {
    #[cfg(feature = "graphite")]
    if crate::graphite::has_halted(repo) {
        return Err(repo
            .in_progress("Graphite command")
            .with_hint("Call graphite with the operation continue or abort."));
    }
    Ok(repo.paused()?.iter().any(|paused| *paused != Paused::Merge))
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
