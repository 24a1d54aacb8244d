//! The record of every change, from which undo and crash recovery work.
//!
//! An operation declares what it may touch as [`Change`]s. The driver notes how each stood
//! before, saves what could be destroyed, and notes how it stands after. Undo then needs no
//! knowledge of the operation: it checks `after` and restores `before`.

mod carry;
mod change;
mod debris;
mod describe;
mod entry;
mod expiry;
mod file;
mod keep;
mod recovery;
mod restore;
mod snapshot;
mod store;
mod vault;
mod worktree_state;

pub use carry::Carry;
pub use change::{Change, Span};
pub use debris::Debris;
pub use entry::{Actor, Ending, Entry, OperationId, Undoable};
pub use expiry::{Expire, Expired};
pub use file::{FileState, Files};
pub(crate) use recovery::reconcile;
pub use snapshot::{Contents, Dirt, Position};
pub use store::Journal;
pub(crate) use store::OpenEntry;
pub use vault::Vault;
pub use worktree_state::WorktreeState;

use crate::{Code, Error};

/// Rewords a failure to write our own files.
pub(crate) fn unavailable(error: Error) -> Error {
    match error.code() {
        Code::Io => Error::new(
            Code::JournalUnavailable,
            format_args!("the change can't be recorded: {error}"),
        ),
        _ => error,
    }
}
