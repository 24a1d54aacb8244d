mod git_conflicts;
mod git_diff;
mod git_log;
mod git_show;
mod git_status;
mod parts;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<git_status::Arguments>(),
    listing::<git_diff::Arguments>(),
    listing::<git_log::Arguments>(),
    listing::<git_show::Arguments>(),
    listing::<git_conflicts::Arguments>(),
];
