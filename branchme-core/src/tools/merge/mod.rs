mod conclude_merge;
pub(super) mod integrate_branch;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] =
    &[listing::<integrate_branch::Arguments>(), listing::<conclude_merge::Arguments>()];
