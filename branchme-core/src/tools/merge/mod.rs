mod cherry_pick;
mod conclude_merge;
pub(super) mod integrate_branch;
mod sequence;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &integrate_branch::IntegrateBranchTool,
    &cherry_pick::CherryPickTool,
    &conclude_merge::ConcludeMergeTool,
];
