mod branch_status;
mod change_branch;
mod create_branch;
mod init_repository;
mod list_branches;
mod retire_branch;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<branch_status::Arguments>(),
    listing::<list_branches::Arguments>(),
    listing::<create_branch::Arguments>(),
    listing::<change_branch::Arguments>(),
    listing::<retire_branch::Arguments>(),
    listing::<init_repository::Arguments>(),
];
