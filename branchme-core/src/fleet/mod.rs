//! Looks at all worktrees together: their state, their likely conflicts, and which can be removed.

pub(crate) mod activity;
mod conflicts;
mod overlap;
mod overview;
mod paged;
mod pull_requests;
mod replaced;
mod words;

pub use conflicts::Conflict;
pub use overlap::Overlap;
pub(crate) use overlap::overlaps_here;
pub(crate) use overview::survey;
pub use overview::{Changes, History, Overview, Standing, WorktreeOverview};
pub use pull_requests::BranchPullRequest;

/// The default branch, which other branches are compared with unless they have another base.
pub type Trunk = crate::repo::BaseBranch;
pub(crate) use paged::PagedOverview;
