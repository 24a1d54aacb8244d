pub(super) mod prune_worktrees;
mod worktree_overview;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] =
    &[listing::<worktree_overview::Arguments>(), listing::<prune_worktrees::Arguments>()];
