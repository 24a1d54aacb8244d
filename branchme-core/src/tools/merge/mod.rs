mod cherry_pick;
mod conclude_merge;
pub(super) mod integrate_branch;
mod integrate_branches;
mod sequence;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &integrate_branch::IntegrateBranchTool,
    &integrate_branches::IntegrateBranchesTool,
    &cherry_pick::CherryPickTool,
    &conclude_merge::ConcludeMergeTool,
];
