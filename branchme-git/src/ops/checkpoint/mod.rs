mod copy;
mod create;
mod list;
mod moment;
mod restore;
mod write;

pub use copy::{CopiedCheckpoint, CopyCheckpoint};
pub use create::CreateCheckpoint;
pub use list::{CheckpointPage, ListCheckpoints, ListedCheckpoint, Unsaved};
pub use moment::Moment;
pub use restore::{RestoreCheckpoint, RestoredCheckpoint};
