//! The record of every change, from which undo and crash recovery work.
//!
//! An operation declares what it may touch as [`Change`]s. The driver notes how each stood
//! before, saves what could be destroyed, and notes how it stands after. Undo then needs no
//! knowledge of the operation: it checks `after` and restores `before`.
//!
//! This module holds the records and the saved files. It runs no changing command: the
//! [`Driver`](crate::Driver) is built on it, and does that.

mod change;
mod committed;
mod completion;
mod copy_out;
mod describe;
mod edits;
mod entries;
mod entry;
mod expiry;
mod file;
mod inventory;
mod kept;
mod position;
mod relocate;
mod saved_copy;
mod saved_files;
mod sequence;
mod snapshot;
mod stale_locks;
mod store;
mod worktree_state;

pub use change::{Change, Span};
pub use entries::Journal;
pub use entry::{Actor, Ending, Entry, OperationId, Undoable};
pub use expiry::Holdings;
pub use file::{FileState, Files};
pub use inventory::{Inventory, Kept};
pub use position::{Position, Sequence};
pub use saved_files::SavedFiles;
pub use snapshot::{Contents, Uncommitted};
pub use stale_locks::StaleLocks;
pub use worktree_state::{KeptState, WorktreeState};

pub(crate) use completion::{Completion, assess};
pub(crate) use edits::{present, sort_differences};
pub(crate) use entries::OpenEntry;
pub(crate) use file::copy_and_hash;
pub(crate) use kept::KeptWorktree;
pub(crate) use position::{MERGE_FILES, SEQUENCE_FILES, SEQUENCE_REFS};
pub(crate) use saved_files::Blobs;
pub(crate) use snapshot::differing;
pub(crate) use store::Writer;

use crate::{Code, Error};

/// The ref whose reflog keeps pinned commits from `git gc`.
pub(crate) const KEEP_REF: &str = "refs/branchme/keep";

/// Rewords a failure to write our own files.
pub(crate) fn unavailable(error: Error) -> Error {
    match error.code() {
        Code::Io => {
            let message = format!("the change can't be recorded: {error}");
            error.reworded(Code::JournalUnavailable, message)
        }
        _ => error,
    }
}

/// A number of bytes for people.
pub(crate) fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
}
