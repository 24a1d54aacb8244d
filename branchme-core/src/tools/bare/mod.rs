mod worktree;

use crate::catalog::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[listing::<worktree::Arguments>()];
