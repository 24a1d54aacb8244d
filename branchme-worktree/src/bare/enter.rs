use branchme_git::Carry;
use branchme_git::journal::Change;
use branchme_git::ops::BranchStart;
use branchme_git::repo::Worktree;
use branchme_git::{
    Code, Error, Lock, ObjectId, Operation, Plan, Repo, RepoPath, Result, Toolset, Transaction,
    finished, text,
};
use serde::Serialize;

use super::state::LayoutWorktree;
use crate::Provisioned;
use crate::layout::Layout;

/// Prepares an existing worktree for work: it restores the links to shared files, and can move the
/// caller's changes there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UseWorktree {
    /// Its branch, its path below the root, or its absolute path.
    pub name: String,
    /// Whether the uncommitted changes of the caller's worktree move there.
    pub move_changes: bool,
    /// Whether to link even where `autoLink` is off.
    pub must_link: bool,
}

/// A worktree of the layout that is ready to work in.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entered {
    /// The worktree.
    pub worktree: LayoutWorktree,
    /// What was linked and copied.
    #[serde(flatten)]
    pub provisioned: Provisioned,
    /// The paths whose changes moved there.
    pub moved: Vec<RepoPath>,
    /// Where its branch started, if that is new.
    #[serde(skip)]
    pub start: Option<BranchStart>,
}

#[derive(Debug)]
pub struct Work {
    layout: Layout,
    target: Worktree,
    carry: Option<Carry>,
    provisioned: Option<Provisioned>,
}

impl UseWorktree {
    /// Prepares the worktree called `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), move_changes: false, must_link: false }
    }

    fn links(&self, layout: &Layout) -> bool {
        self.must_link || layout.settings.auto_link
    }
}

/// Plans to move the caller's changes onto a commit. Links to shared files stay.
pub(super) fn plan_carry(
    layout: &Layout,
    repo: &Repo,
    onto: Option<ObjectId>,
) -> Result<Option<Carry>> {
    let Ok(root) = repo.root() else { return Ok(None) };
    let shared = layout.shared_env();
    Carry::plan(repo, onto, |path| shared.is_linked(root, path))
}

pub(crate) fn moving(repo: &Repo, carry: Option<&Carry>) -> Option<String> {
    let changes = text::count(carry?.paths().len(), "change");
    Some(format!("move {changes} there from {}", repo.location()))
}

pub(crate) fn moved(carry: Option<&Carry>) -> Vec<RepoPath> {
    carry.into_iter().flat_map(Carry::paths).cloned().collect()
}

impl Operation for UseWorktree {
    const NAME: &'static str = super::TOOL;
    const TOOLSET: Toolset = Toolset::Bare;
    type Work = Work;
    type Outcome = Entered;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let target = Layout::require(repo)?.find(repo, &self.name)?.path;
        let source = Lock::worktree(repo).ok().filter(|_| self.move_changes);
        Ok([Lock::Worktree(target)].into_iter().chain(source).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let layout = Layout::require_valid(repo)?;
        let target = layout.find(repo, &self.name)?;
        let there = repo.open_worktree(&target.path)?;
        let moves = self.move_changes && target.git_dir != repo.git_dir();
        let carry = if moves { plan_carry(&layout, repo, target.head.commit)? } else { None };
        if carry.is_some() && layout.protects(repo, &target) {
            let message = format_args!("{} is read-only, so no changes move there", target.path);
            return Err(Error::new(Code::ProtectedBranch, message).with_hint("Leave move out."));
        }

        let mut changes = Vec::new();
        if let Some(carry) = &carry {
            changes.extend([carry.departure(), carry.arrival(&there)?]);
        }
        let mut missing = layout.shared_env().inspect(&there).linked;
        missing.retain(|path| {
            self.links(&layout) && !carry.iter().any(|carry| carry.paths().contains(path))
        });
        changes.extend((!missing.is_empty()).then(|| Change::files(&there, &missing)).transpose()?);
        let summary = format!("make {} in {}", text::count(missing.len(), "link"), target.path);
        let moving = moving(repo, carry.as_ref());
        Ok(Plan::new(summary, Work { layout, target, carry, provisioned: None })
            .and(moving)
            .touching(changes))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let there = tx.repo().open_worktree(&work.target.path)?;
        work.carry
            .as_ref()
            .map_or(Ok(()), |carry| carry.arrive(tx, &there).and_then(|()| carry.depart(tx)))?;
        let provisioned = work.provisioned.insert(Provisioned::default());
        if self.links(&work.layout) {
            provisioned.links = work.layout.shared_env().link_into(&there);
            provisioned.links.warning().iter().for_each(|warning| tx.warn(warning));
        }
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Entered> {
        Ok(Entered {
            start: None,
            provisioned: finished(&work.provisioned)?,
            worktree: LayoutWorktree::of(&work.layout, repo, &repo.worktree_at(&work.target.path)?),
            moved: moved(work.carry.as_ref()),
        })
    }
}
