//! Looks at all worktrees together: their state, their likely conflicts, and which can be removed.

mod activity;
mod conflicts;
mod overlap;
mod overview;
mod prune;
mod pull_requests;
mod trunk;
mod words;

pub use conflicts::Conflict;
pub use overlap::Overlap;
pub(crate) use overlap::overlaps_here;
pub use overview::{Changes, History, Overview, Standing, WorktreeOverview};
pub use prune::{Candidate, PlanId, PrunePlan, Pruned, Reason, Verdict};
pub use pull_requests::BranchPullRequest;
pub use trunk::{MergedInto, Trunk};
