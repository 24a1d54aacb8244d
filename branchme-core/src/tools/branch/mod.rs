mod branch_status;
mod change_branch;
mod create_branch;
pub(super) mod footing;
mod init_repository;
mod list_branches;
mod rename_branch;
mod retire_branch;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &branch_status::BranchStatusTool,
    &list_branches::ListBranchesTool,
    &create_branch::CreateBranchTool,
    &change_branch::ChangeBranchTool,
    &rename_branch::RenameBranchTool,
    &retire_branch::RetireBranchTool,
    &init_repository::InitRepositoryTool,
];
