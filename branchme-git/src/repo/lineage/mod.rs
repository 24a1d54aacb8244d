//! How branches descend from each other: the trunk, what is long-lived, each branch's base and
//! fork point, and what is merged. Every tool asks here, so that no two of them disagree.
//!
//! Nothing is fetched. The evidence is the refs, their logs, and what was recorded in the Git
//! configuration when a branch was created.

mod base_branch;
mod bases;
mod drift;
mod fork;
mod infer;
mod long_lived;
mod mark;
mod merged;
mod record;
mod trunk;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub use base_branch::{BaseBranch, BranchCopy, BranchKind};
pub use drift::Drift;
pub use fork::Fork;
pub use long_lived::LongLived;
pub use mark::Mark;
pub use merged::MergedInto;
pub use record::BaseRecord;

use super::Repo;
use super::reflog::Reflog;
use crate::{BranchName, Code, Error, ObjectId, Result};

/// The answers about one repository's branches. It remembers what it has read, so make a new one
/// after any change.
#[derive(Debug)]
pub struct Lineage<'a> {
    repo: &'a Repo,
    trunk: Option<BaseBranch>,
    reflogs: RefCell<HashMap<String, Rc<Reflog>>>,
    /// The local branches whose logs are searched for a parent.
    searched: RefCell<Option<Rc<[BranchName]>>>,
    long_lived_bases: RefCell<Option<Rc<[BaseBranch]>>>,
}

impl Repo {
    /// Finds the trunk, from which the other answers follow.
    pub fn lineage(&self) -> Result<Lineage<'_>> {
        let mut lineage = Lineage {
            repo: self,
            trunk: None,
            reflogs: RefCell::default(),
            searched: RefCell::default(),
            long_lived_bases: RefCell::default(),
        };
        lineage.trunk = lineage.find_trunk()?;
        Ok(lineage)
    }

    /// The local name of the [trunk](Lineage::trunk).
    pub fn default_branch(&self) -> Result<Option<BranchName>> {
        Ok(self.lineage()?.trunk.map(|trunk| trunk.local_name().clone()))
    }
}

impl<'a> Lineage<'a> {
    /// The repository.
    pub fn repo(&self) -> &'a Repo {
        self.repo
    }

    /// The branch that work is merged into in the end. There is none before the first commit.
    pub fn trunk(&self) -> Option<&BaseBranch> {
        self.trunk.as_ref()
    }

    /// [`Self::trunk`], with a refusal where there is none.
    pub fn require_trunk(&self) -> Result<&BaseBranch> {
        self.trunk().ok_or_else(|| {
            Error::new(Code::UnknownTrunk, "there is no default branch for work to be merged into")
        })
    }

    /// Whether `branch` is the trunk, by its name here or on the remote.
    pub fn is_trunk(&self, branch: &BranchName) -> bool {
        self.trunk().is_some_and(|trunk| trunk.is_called(branch))
    }

    fn reflog(&self, name: &str) -> Result<Rc<Reflog>> {
        if let Some(known) = self.reflogs.borrow().get(name) {
            return Ok(known.clone());
        }
        let reflog = Rc::new(self.repo.reflog(name)?);
        self.reflogs.borrow_mut().insert(name.to_owned(), reflog.clone());
        Ok(reflog)
    }

    /// Whether a commit that was made on `branch` is in `commit` and not in `other`.
    fn has_own_work(&self, branch: &BranchName, commit: ObjectId, other: ObjectId) -> Result<bool> {
        let repo = self.repo;
        for made in self.reflog(&branch.full_ref())?.commits().take(MOST_ENTRIES) {
            if repo.has_commit(made)?
                && repo.is_ancestor(made, commit)?
                && !repo.is_ancestor(made, other)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The newest entries of a reflog whose commits are looked at.
const MOST_ENTRIES: usize = 200;
