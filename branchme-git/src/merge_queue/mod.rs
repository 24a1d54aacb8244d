//! Tries merges in a worktree of its own, so that a branch moves only to what has passed the check.
//!
//! An operation's plan [asks for](crate::Plan::after) a [`Trial`]. The driver runs that with no lock
//! but the queue's own, and hands the [`Findings`] back to the operation, which then moves the branch.

mod candidate;
mod merge;
mod order;
mod search;
mod turn;
mod worktree;

use crate::repo::Worktree;
use crate::{BranchName, Code, Error, Host, ObjectId, Repo, RepoPath, Result, Step};
use candidate::Candidate;
pub(crate) use turn::Turn;
use worktree::Workplace;

/// The reason for which the queue's worktree is locked, and by which it is known.
const LOCK_REASON: &str = "branchme's merge queue";

/// Makes the queue's worktree, the second argument, ready to build in. It returns warnings.
pub type Provision = fn(&Repo, &Repo, &dyn Host) -> Vec<String>;

/// What is to be tried.
#[derive(Clone, Debug)]
pub struct Trial {
    target: BranchName,
    check: Option<String>,
    subject: Subject,
}

#[derive(Clone, Debug)]
enum Subject {
    Branches {
        sources: Vec<BranchName>,
        squash: bool,
    },
    /// The merge that is paused in the caller's worktree, with these paths resolved.
    Resolution(Vec<RepoPath>),
}

/// What a trial has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The branch that is merged into.
    pub target: BranchName,
    /// The target's commit that everything was tried on.
    pub base: ObjectId,
    /// The commit that the target may move to. It is `base` if nothing can land.
    pub tip: ObjectId,
    /// What became of each branch, in the order given.
    pub branches: Vec<Tried>,
    /// How the check failed, if it did so on the target with no branch to blame.
    pub failure: Option<String>,
    /// How often the check ran.
    pub checks: usize,
    /// What the caller should know.
    pub warnings: Vec<String>,
}

/// One branch of a trial.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tried {
    /// The branch.
    pub branch: BranchName,
    /// Its commit, as it was tried.
    pub head: ObjectId,
    /// Whether it lands.
    pub fate: Fate,
}

/// Whether a branch lands, and why not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It lands.
    Merged,
    /// The target had its work before.
    AlreadyMerged,
    /// It conflicts in these paths with the target, as that is once the others have landed.
    Conflict(Vec<RepoPath>),
    /// The check fails with it on that target. This is the end of the output, redacted.
    CheckFailed(String),
    /// It was not judged, for this reason.
    Skipped(String),
}

impl Fate {
    /// Whether the target has the branch's work afterwards.
    pub fn is_merged(&self) -> bool {
        matches!(self, Self::Merged | Self::AlreadyMerged)
    }
}

impl Worktree {
    /// Whether it is the one in which the merge queue works.
    pub fn is_the_merge_queues(&self) -> bool {
        self.lock.as_deref() == Some(LOCK_REASON)
    }
}

impl Trial {
    /// Merges as many of `sources` into `target` as pass `check` together.
    pub fn of_branches(
        target: BranchName,
        sources: Vec<BranchName>,
        squash: bool,
        check: Option<String>,
    ) -> Self {
        Self { target, check, subject: Subject::Branches { sources, squash } }
    }

    /// Checks the merge that is paused on `target`, as it would be with `resolved` staged.
    pub(crate) fn of_resolution(
        target: BranchName,
        resolved: Vec<RepoPath>,
        check: String,
    ) -> Self {
        Self { target, check: Some(check), subject: Subject::Resolution(resolved) }
    }

    /// Whether the target is still where `findings` have it.
    pub(crate) fn is_answered_by(&self, repo: &Repo, findings: &Findings) -> Result<bool> {
        Ok(repo.find_branch(&self.target)? == Some(findings.base)
            && match &self.subject {
                Subject::Branches { .. } => true,
                Subject::Resolution(paths) => repo.commit_as_resolved(paths)? == findings.tip,
            })
    }

    pub(crate) fn run(
        &self,
        repo: &Repo,
        turn: &Turn,
        host: &dyn Host,
        provision: Option<Provision>,
    ) -> Result<Findings> {
        let base = repo.require_branch(&self.target)?;
        host.progress(turn.tool(), Step::Trial);
        let mut place = Workplace::new(repo, self, base, turn, host, provision);
        let mut findings = match &self.subject {
            Subject::Branches { sources, squash } => {
                let candidates = Candidate::all(repo, (&self.target, base), sources)?;
                search::run(&mut place, &candidates, *squash)?
            }
            Subject::Resolution(paths) => {
                let tip = repo.commit_as_resolved(paths)?;
                Findings {
                    tip,
                    failure: place.check(tip, "the resolved merge")?,
                    ..Findings::at(&self.target, base)
                }
            }
        };
        (findings.checks, findings.warnings) = place.finish();
        Ok(findings)
    }
}

impl Findings {
    fn at(target: &BranchName, base: ObjectId) -> Self {
        Self {
            target: target.clone(),
            base,
            tip: base,
            branches: Vec::new(),
            failure: None,
            checks: 0,
            warnings: Vec::new(),
        }
    }
}

/// The refusal of a merge into `target`, since `what` does not pass.
pub(crate) fn check_failed(
    target: &BranchName,
    what: impl std::fmt::Display,
    output: &str,
) -> Error {
    Error::new(Code::CheckFailed, format_args!("{what}, so {target} stays as it is: {output}"))
        .with_fact("target", target)
}

impl Repo {
    /// `branchme.check`, if merging `commit` into `target` must pass it. Only the trunk needs it,
    /// and not for what its own remote has.
    pub(crate) fn required_check(
        &self,
        target: &BranchName,
        commit: ObjectId,
    ) -> Result<Option<String>> {
        let Some(check) = self.settings()?.check else { return Ok(None) };
        let lineage = self.lineage()?;
        let Some(trunk) = lineage.trunk().filter(|trunk| trunk.is_called(target)) else {
            return Ok(None);
        };
        let own = self.upstream(target).map(|it| self.find_ref(&it.tracking_ref)).transpose()?;
        let mut published =
            trunk.tracking.iter().map(|it| it.tip).chain(own.flatten().map(|it| it.target));
        Ok((!published.any(|tip| tip == commit)).then_some(check))
    }
}
