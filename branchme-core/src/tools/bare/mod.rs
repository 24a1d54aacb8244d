mod worktree;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[listing::<worktree::Arguments>()];
