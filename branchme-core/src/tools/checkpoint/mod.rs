mod create_checkpoint;
mod list_checkpoints;
mod restore_checkpoint;

use crate::checkpoint::{LeftOut, Omission};
use crate::tool::Listing;
use crate::tools::prelude::*;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &create_checkpoint::CreateCheckpointTool,
    &list_checkpoints::ListCheckpointsTool,
    &restore_checkpoint::RestoreCheckpointTool,
];

#[derive(Serialize, JsonSchema)]
struct LeftOutPath {
    path: RepoPath,
    reason: Omission,
}

fn left_out(all: &LeftOut) -> Vec<LeftOutPath> {
    let listed = all.iter().take(shapes::LISTED_PATHS);
    listed.map(|(path, reason)| LeftOutPath { path: path.clone(), reason: *reason }).collect()
}
