pub(super) mod prune_worktrees;
mod worktree_overview;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] =
    &[&worktree_overview::WorktreeOverviewTool, &prune_worktrees::PruneWorktreesTool];
