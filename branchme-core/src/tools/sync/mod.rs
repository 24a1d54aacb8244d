mod fetch_branch;
mod fetch_remote;
mod pull_branch;
mod push_branch;
mod rebase_branch;
mod track_branch;
mod update_from_base;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<fetch_branch::Arguments>(),
    listing::<fetch_remote::Arguments>(),
    listing::<track_branch::Arguments>(),
    listing::<pull_branch::Arguments>(),
    listing::<update_from_base::Arguments>(),
    listing::<rebase_branch::Arguments>(),
    listing::<push_branch::Arguments>(),
];
