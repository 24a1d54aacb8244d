mod commit_changes;
mod expected;
mod restore_paths;
mod revert_changes;
mod stage_changes;
mod unstage_changes;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<stage_changes::Arguments>(),
    listing::<unstage_changes::Arguments>(),
    listing::<restore_paths::Arguments>(),
    listing::<revert_changes::Arguments>(),
    listing::<commit_changes::Arguments>(),
];
