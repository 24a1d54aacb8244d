mod list_operations;
mod undo_operation;

use crate::catalog::{Listing, listing};

pub(super) const TOOLS: &[Listing] =
    &[listing::<list_operations::Arguments>(), listing::<undo_operation::Arguments>()];
