mod list_operations;
mod undo_operation;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] =
    &[&list_operations::ListOperationsTool, &undo_operation::UndoOperationTool];
