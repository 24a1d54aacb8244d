mod list_operations;
mod undo_operation;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] =
    &[listing::<list_operations::Arguments>(), listing::<undo_operation::Arguments>()];
