mod add_remote;
mod list_remotes;
mod set_upstream;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<list_remotes::Arguments>(),
    listing::<add_remote::Arguments>(),
    listing::<set_upstream::Arguments>(),
];
