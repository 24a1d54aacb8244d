//! The record of every change, from which undo and crash recovery work.
//!
//! An operation declares what it may touch as [`Change`]s. The driver notes how each stood
//! before, saves what could be destroyed, and notes how it stands after. Undo then needs no
//! knowledge of the operation: it checks `after` and restores `before`.

mod carry;
mod change;
mod committed;
mod copy_out;
mod describe;
mod edits;
mod entries;
mod entry;
mod expiry;
mod file;
mod keep;
mod kept;
mod position;
mod recovery;
mod relocate;
mod removal;
mod restore;
mod saved_files;
mod snapshot;
mod stale_locks;
mod store;
mod worktree_state;

pub use carry::Carry;
pub use change::{Change, Span};
pub use copy_out::{Copied, CopySaved};
pub use entries::Journal;
pub(crate) use entries::OpenEntry;
pub use entry::{Actor, Ending, Entry, OperationId, Undoable};
pub use expiry::{Expire, Expired, Holdings};
pub use file::{FileState, Files};
pub use position::{Position, Sequence};
pub(crate) use recovery::reconcile;
pub use removal::{Inventory, Kept};
pub use saved_files::SavedFiles;
pub use snapshot::{Contents, Uncommitted};
pub use stale_locks::StaleLocks;
pub(crate) use store::Writer;
pub use worktree_state::{KeptState, WorktreeState};

use crate::{Code, Error};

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
fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
}
