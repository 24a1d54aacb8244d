mod create_worktree;
mod land_branch;
mod list_worktrees;
mod remove_worktree;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &list_worktrees::ListWorktreesTool,
    &create_worktree::CreateWorktreeTool,
    &remove_worktree::RemoveWorktreeTool,
    &land_branch::LandBranchTool,
];
