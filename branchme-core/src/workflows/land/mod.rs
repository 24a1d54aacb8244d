//! Cleans up after a branch whose work has reached the remote's target.

mod fetch;
mod proof;
mod stacked;
mod steps;

use branchme_git::repo::{Divergence, LongLived, Worktree};
use branchme_git::{Lock, Plan, Transaction};
use branchme_worktree::Removed;
use camino::Utf8PathBuf;
use serde::Serialize;

pub use proof::{LandingProof, PullRequestEvidence};
pub use stacked::StackedPullRequest;

use crate::{
    AbsolutePath, BranchName, Effect, Error, ObjectId, Operation, RemoteName, Repo, RepoPath,
    Result,
};

/// Fetches the target, proves that it has the source's work, removes the source's worktree,
/// deletes the source and fast-forwards the local target. Branches that were stacked on the
/// source get the target for their base. It never pushes.
///
/// A step that is refused is reported in the outcome, and is no error. The call can be repeated,
/// and is one journal entry. The worktree's ignored files go with it, and are kept for undo.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LandBranch {
    /// The branch that was merged.
    pub source: BranchName,
    /// The branch that it was merged into.
    pub target: BranchName,
    /// The remote; `None` for the one that the target comes from.
    pub remote: Option<RemoteName>,
    /// The worktree to remove; `None` for the linked one that has the source.
    pub worktree: Option<AbsolutePath>,
    /// The merged pull request that is to be the proof.
    pub pull_request: Option<u64>,
    /// Whether the open pull requests into the source get the target for their base. No undo takes
    /// that back. Otherwise they are only named.
    pub retarget: bool,
}

/// How one step of a landing went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Progress<T> {
    /// An earlier step was refused.
    #[default]
    NotRun,
    /// There was nothing to do.
    NotNeeded,
    /// It was done.
    Done(T),
    /// It was refused, or failed.
    Refused(Error),
}

impl<T> Progress<T> {
    /// What it gave, if it was done.
    pub fn done(&self) -> Option<&T> {
        if let Self::Done(done) = self { Some(done) } else { None }
    }

    /// Why it was not done, if it was tried.
    pub fn refusal(&self) -> Option<&Error> {
        if let Self::Refused(error) = self { Some(error) } else { None }
    }

    fn is_settled(&self) -> bool {
        matches!(self, Self::NotNeeded | Self::Done(_))
    }
}

impl<T> From<Result<Option<T>>> for Progress<T> {
    fn from(result: Result<Option<T>>) -> Self {
        result.map_or_else(Self::Refused, |done| done.map_or(Self::NotNeeded, Self::Done))
    }
}

/// How the local target was brought up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum TargetSync {
    /// No worktree has it, so only its ref moved.
    #[serde(rename = "fetch-refspec")]
    RefMoved,
    /// Its worktree was fast-forwarded.
    #[serde(rename = "pull-ff")]
    FastForwarded,
}

/// Each step of a landing, in order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Landed {
    /// The main worktree, or the bare repository.
    pub root: Utf8PathBuf,
    /// The remote, if it exists.
    pub remote: Option<RemoteName>,
    /// The source's commit; `None` if it was gone already.
    pub source_head: Option<ObjectId>,
    /// The worktree to remove.
    pub worktree_path: Option<Utf8PathBuf>,
    /// The worktree that has the target.
    pub target_worktree: Option<Utf8PathBuf>,
    /// The local target's commit before and after.
    pub target_heads: (Option<ObjectId>, Option<ObjectId>),
    /// How the local target differs from the remote's at the end.
    pub target_divergence: Option<Divergence>,
    /// What was kept and deleted of the removed worktree.
    pub removed: Option<Removed>,
    /// Whether the remote's target contains the source's commits.
    pub is_ancestor: Option<bool>,
    /// The branches that were stacked on the source, and are to be synced with the target.
    pub children: Vec<BranchName>,
    /// The open pull requests that had the source for their base, if GitHub can be asked.
    pub stacked: Vec<StackedPullRequest>,

    /// The check that the caller is outside that worktree.
    pub cwd: Progress<()>,
    /// The fetch, and the remote target's commit.
    pub fetch: Progress<ObjectId>,
    /// The proof that the source is merged.
    pub proof: Progress<LandingProof>,
    /// The worktree's removal, and the ignored files that went with it.
    pub worktree: Progress<Vec<RepoPath>>,
    /// The switch of the main worktree from the source to the target.
    pub checkout: Progress<()>,
    /// The source's deletion.
    pub branch: Progress<()>,
    /// The local target's fast-forward.
    pub target_sync: Progress<TargetSync>,
}

impl Landed {
    /// Whether nothing is left to do.
    pub fn is_complete(&self) -> bool {
        self.worktree.is_settled()
            && self.checkout.is_settled()
            && self.branch.is_settled()
            && self.target_sync.is_settled()
    }

    /// The refusals, in the order of the steps.
    pub fn refusals(&self) -> impl Iterator<Item = &Error> {
        let Self { cwd, fetch, proof, worktree, checkout, branch, target_sync, .. } = self;
        [
            cwd.refusal(),
            fetch.refusal(),
            proof.refusal(),
            worktree.refusal(),
            checkout.refusal(),
            branch.refusal(),
            target_sync.refusal(),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether a step changed more than a tracking ref.
    pub fn has_changed(&self) -> bool {
        let was_done = [
            self.worktree.done().is_some(),
            self.checkout.done().is_some(),
            self.branch.done().is_some(),
            self.target_sync.done().is_some(),
        ];
        was_done.contains(&true)
            || self.refusals().any(|refusal| refusal.state() != crate::State::Unchanged)
    }
}

impl LandBranch {
    /// Lands `source` on its remote's `target`.
    pub fn new(source: BranchName, target: BranchName) -> Self {
        Self { source, target, remote: None, worktree: None, pull_request: None, retarget: false }
    }

    fn worktree_path(&self, repo: &Repo) -> Result<Option<Utf8PathBuf>> {
        match &self.worktree {
            Some(path) => path.resolved().map(Some),
            None => Ok(repo
                .worktree_with(&self.source)?
                .filter(|worktree| !worktree.is_main)
                .map(|worktree| worktree.path)),
        }
    }
}

impl Operation for LandBranch {
    const NAME: &'static str = "land_branch";
    const EFFECTS: &'static [Effect] =
        &[Effect::Change, Effect::Destroy, Effect::Fetch, Effect::Publish];
    type Work = Landed;
    type Outcome = Landed;

    fn effects(&self) -> Vec<Effect> {
        Self::EFFECTS.iter().copied().filter(|it| self.retarget || *it != Effect::Publish).collect()
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let is_involved = |worktree: &Worktree| {
            worktree.occupies(&self.source) || worktree.occupies(&self.target)
        };
        let worktrees = repo
            .worktrees()?
            .into_iter()
            .filter(is_involved)
            .map(|worktree| worktree.path)
            .chain(self.worktree_path(repo)?);
        Ok(worktrees
            .map(Lock::Worktree)
            .chain([&self.source, &self.target].map(Lock::branch))
            .collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Landed>> {
        let Self { source, target, .. } = self;
        if source == target {
            return Err(Error::invalid(format_args!("branch {source} can't land on itself")));
        }
        // Its deletion would be refused, but only after its worktree had gone.
        let long_lived = repo.lineage()?.long_lived_by_name(source);
        if let Some(why @ (LongLived::Trunk | LongLived::UsualName)) = long_lived {
            return Err(why
                .refusal(source)
                .with_hint("Name the branch that was merged as the source."));
        }
        let worktree_path = self.worktree_path(repo)?;
        let removal = worktree_path
            .as_ref()
            .map(|path| format!("remove worktree {path} with its ignored files, "))
            .unwrap_or_default();
        let target_head = repo.find_branch(target)?;
        let landed = Landed {
            root: repo.main_worktree().path,
            source_head: repo.find_branch(source)?,
            target_heads: (target_head, target_head),
            worktree_path,
            ..Landed::default()
        };
        let summary = format!(
            "land {source}: fetch {target} and, if it has the work, {removal}delete {source} and fast-forward {target}"
        );
        let retargeting =
            self.retarget.then(|| format!("have the pull requests into {source} go into {target}"));
        Ok(Plan::new(summary, landed).and(retargeting).moving([source.clone()]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, landed: &mut Landed) -> Result<()> {
        self.take_steps(tx, landed)
    }

    /// Each step has verified itself.
    fn verify(&self, repo: &Repo, landed: &Landed) -> Result<Landed> {
        let target_head = repo.find_branch(&self.target)?;
        let target_divergence = target_head
            .zip(landed.fetch.done())
            .map(|(local, remote)| repo.divergence(local, *remote))
            .transpose()?;
        Ok(Landed {
            target_heads: (landed.target_heads.0, target_head),
            target_divergence,
            ..landed.clone()
        })
    }
}
