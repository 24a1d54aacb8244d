mod abort;
mod conclude;
mod fetched;
pub(crate) mod from_fork;
mod integrate;
mod markers;
mod reset;
mod resolution;

pub use abort::{AbortMerge, Aborted};
pub use conclude::{ConcludeMerge, Concluded};
pub use fetched::MergeFetched;
pub(crate) use integrate::merge_command;
pub use integrate::{IntegrateBranch, Integrated, Integration};
pub use markers::require_no_markers;
pub(crate) use reset::Reset;
pub(crate) use resolution::Resolution;

use crate::repo::Paused;
use crate::{BranchName, Code, Error, ObjectId, Repo, Result};

/// A merge that is paused in a checkout.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PausedMerge {
    /// The branch that is being merged into.
    pub branch: BranchName,
    /// Its commit.
    pub head: ObjectId,
    /// The commit that is being merged.
    pub merge_head: ObjectId,
}

impl PausedMerge {
    fn sides(&self) -> [Option<ObjectId>; 2] {
        [Some(self.head), Some(self.merge_head)]
    }

    fn require(repo: &Repo) -> Result<Self> {
        let root = repo.root()?;
        if let Some(other) = repo.paused()?.into_iter().find(|paused| *paused != Paused::Merge) {
            return Err(repo.in_progress(other));
        }
        let head = repo.head()?;
        match repo.merge_heads()?[..] {
            [merge_head] => Ok(Self {
                branch: head.require_branch()?.clone(),
                head: head.require_commit()?,
                merge_head,
            }),
            [] => Err(Error::new(
                Code::NoMergeInProgress,
                format_args!("no merge, rebase, cherry-pick or revert is in progress in {root}"),
            )),
            _ => Err(repo.in_progress("merge of several branches").with_hint(
                "Plain Git is fine for that: run git merge --continue or git merge --abort.",
            )),
        }
    }
}
