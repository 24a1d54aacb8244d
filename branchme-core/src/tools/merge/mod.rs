mod conclude_merge;
pub(super) mod integrate_branch;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] =
    &[&integrate_branch::IntegrateBranchTool, &conclude_merge::ConcludeMergeTool];
