mod create_worktree;
mod land_branch;
mod list_worktrees;
mod remove_worktree;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<list_worktrees::Arguments>(),
    listing::<create_worktree::Arguments>(),
    listing::<remove_worktree::Arguments>(),
    listing::<land_branch::Arguments>(),
];
