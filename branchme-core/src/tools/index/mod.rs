mod commit_changes;
mod expected;
mod restore_paths;
mod revert_changes;
mod stage_changes;
mod unstage_changes;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &stage_changes::StageChangesTool,
    &unstage_changes::UnstageChangesTool,
    &restore_paths::RestorePathsTool,
    &revert_changes::RevertChangesTool,
    &commit_changes::CommitChangesTool,
];
