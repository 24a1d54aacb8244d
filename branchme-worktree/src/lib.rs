//! Worktrees for BranchMe: one way to create them, one way to remove them, and one check of
//! what a removal would lose. Run the operations through `branchme-core`.

mod agent_dir;
pub mod bare;
mod create;
mod destination;
mod list;
mod loss;
pub mod managed;
mod nested;
mod provision;
mod removal;
mod remove;

pub use create::{Checkout, CreateWorktree, Created};
pub use destination::{default_path, require_free, require_vacant};
pub use list::{ListWorktrees, WorktreePage};
pub use loss::Loss;
pub use provision::{Links, Provisioned};
pub use removal::Removal;
pub use remove::{RemoveWorktree, Removed};
