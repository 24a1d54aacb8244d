//! A worktree's uncommitted state at one moment, saved so that whatever a shell command or an editor
//! does to it can be taken back.
//!
//! Taking one only reads the worktree, and its cost follows the number of uncommitted files. Content
//! goes into the journal's store, and never into Git's objects or refs. Each worktree has a
//! [`Timeline`]: a log in which a checkpoint is what changed since the one before.
//!
//! A checkpoint is no journal entry, and an undo never picks one. [Restoring](crate::ops::RestoreCheckpoint)
//! one is an ordinary operation.

// Each module uses only those that come after it in this list:
//
// - `take` saves a checkpoint, `losses` finds what a command destroyed, and `expiry` deletes.
// - `difference` plans a restore, and `changes` says what changed between two checkpoints.
// - `selection` holds the worktree's files against the limits.
// - `timeline`, `activity`, `latest` and `log` are the files on disk.
// - `snapshot`, `event`, `limits` and `id` are plain values.

mod activity;
mod changes;
mod difference;
mod event;
mod expiry;
mod id;
mod latest;
mod limits;
mod log;
mod losses;
mod selection;
mod snapshot;
mod take;
mod timeline;

pub use changes::{ChangeKind, PathChange};
pub use event::{Agent, Cause, Event, Stay};
pub use id::CheckpointId;
pub use limits::Limits;
pub use losses::Destroyed;
pub use snapshot::{LeftOut, Omission};
pub use take::Taken;
pub use timeline::{Timeline, Timelines};

pub(crate) use changes::changes_between;
pub(crate) use difference::{Difference, Present};
#[cfg(fuzzing)]
pub(crate) use log::History;
pub(crate) use log::Record;
pub(crate) use snapshot::{Snapshot, Version};
pub(crate) use timeline::logs_in;
