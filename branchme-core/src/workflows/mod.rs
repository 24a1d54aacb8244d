//! Whole jobs, as a person asks for them. Each fills in what was left unsaid, picks the operations
//! and runs them, so that a command, a hook and an embedder get the same result.

mod clean;
mod commit;
mod fetch;
mod finish;
pub(crate) mod integrate;
pub(crate) mod land;
mod land_work;
mod merge;
pub(crate) mod prune;
#[cfg(feature = "github")]
mod review;
mod start;
mod start_review;
mod switch;
pub(crate) mod sync;
pub(crate) mod undo;

pub use clean::{LayoutCleanup, StaleCause, StaleWorktree};
pub use commit::{CommitWork, CommittedWork};
pub use fetch::FetchBases;
pub use finish::{BranchDeletion, FinishWork, Finished};
pub use land_work::{LandWork, LandedWork};
pub(crate) use merge::is_in_a_sequence;
pub use merge::{EndMerge, EndedMerge, MergeWork, MergedWork};
#[cfg(feature = "github")]
pub use review::{PullRequestReport, ShowPullRequest};
pub(crate) use start::Made;
pub use start::{StartWork, Started, StartedFrom};
pub use start_review::StartReview;
pub use switch::FindWorktree;

use crate::repo::{BaseBranch, Head};
use crate::{AbsolutePath, BranchName, Query, Repo, Result, Session};

/// The branch that was `named`, or else the one that is checked out.
fn or_current(repo: &Repo, named: &Option<BranchName>) -> Result<BranchName> {
    named.clone().map_or_else(|| repo.head()?.require_branch().cloned(), Ok)
}

impl Session {
    /// Where to go on once this worktree is removed: the main worktree, or in a bare repository
    /// that of the default branch.
    pub fn way_out(&self) -> Result<AbsolutePath> {
        way_out(&self.repo()?)
    }
}

fn way_out(repo: &Repo) -> Result<AbsolutePath> {
    let main = repo.main_worktree();
    let stand_in = main.is_bare.then(|| FindWorktree::new(None).read(repo).ok()).flatten();
    AbsolutePath::new(stand_in.filter(|found| found.path != repo.location()).unwrap_or(main).path)
}

/// The base of `branch`, or the default branch if it has none.
fn base_or_trunk(repo: &Repo, branch: Option<&BranchName>) -> Result<BaseBranch> {
    let lineage = repo.lineage()?;
    let head = branch.map(|branch| Result::<_>::Ok(Head::on(branch, repo.find_branch(branch)?)));
    match head.transpose()?.map(|head| lineage.base_of(&head)).transpose()?.flatten() {
        Some(base) => Ok(base),
        None => lineage.require_trunk().cloned(),
    }
}
