mod worktree;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[&worktree::WorktreeTool];
