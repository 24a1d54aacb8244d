//! The order in which waiters get a lock.
//!
//! Each waiter keeps a ticket: a locked file called `<lock>.<number>.<random>`, whose number is
//! above those of the tickets that it found. It tries the lock only once those are gone. The
//! tickets only set the order. The lock itself excludes, so a lost ticket does no harm.

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use crate::sharing::Sharing;

/// A waiter that has not touched its ticket for this long is suspended, and is passed over.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

/// One caller's place in the queue for a lock. Dropping it leaves the queue.
pub(super) struct Place {
    folder: Utf8PathBuf,
    sharing: Sharing,
    lock: String,
    number: u64,
    /// The tickets that were there first, oldest first.
    ahead: VecDeque<Utf8PathBuf>,
    /// A caller that finds the lock free never needs one.
    ticket: Option<(Utf8PathBuf, File)>,
}

impl Place {
    /// The place behind all who now wait for the lock with the file name `lock`.
    pub(super) fn behind_all(folder: Utf8PathBuf, lock: String, sharing: Sharing) -> Self {
        let numbered = |ticket: camino::Utf8DirEntry| {
            let mut parts = ticket.file_name().split('.');
            parts.next().filter(|name| *name == lock)?;
            Some((parts.next()?.parse::<u64>().ok()?, ticket.into_path()))
        };
        let listing = folder.read_dir_utf8().into_iter().flatten().flatten();
        let mut tickets = Vec::from_iter(listing.filter_map(numbered));
        tickets.sort();
        let number = tickets.last().map_or(0, |(last, _)| last.saturating_add(1));
        let ahead = tickets.into_iter().map(|(_, path)| path).collect();
        Self { folder, sharing, lock, number, ahead, ticket: None }
    }

    /// At most this many are ahead. It is 0 exactly when this caller's turn is next.
    pub(super) fn count_ahead(&mut self) -> u32 {
        while self.ahead.pop_front_if(|ticket| !is_waiting(ticket)).is_some() {}
        self.ahead.len().try_into().unwrap_or(u32::MAX)
    }

    /// Tells later callers that this one is still waiting. On a full disk they can't be told.
    pub(super) fn hold(&mut self) {
        match &self.ticket {
            Some((_, file)) => drop(file.set_modified(SystemTime::now())),
            None => self.ticket = self.draw_ticket(),
        }
    }

    fn draw_ticket(&self) -> Option<(Utf8PathBuf, File)> {
        let path =
            self.folder.join(format!("{}.{}.{:x}", self.lock, self.number, fastrand::u64(..)));
        let file = self.sharing.open(path.as_ref()).ok()?;
        // Until it is locked, another waiter can take it for a dead one's and delete it.
        (file.try_lock().is_ok() && path.exists()).then_some((path, file))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Some((path, _)) = &self.ticket {
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether the owner of `ticket` is alive and running. A dead owner's ticket is deleted.
fn is_waiting(ticket: &Utf8Path) -> bool {
    let Ok(file) = File::open(ticket) else { return false };
    if !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
        let _ = fs::remove_file(ticket);
        return false;
    }
    file.metadata().and_then(|file| file.modified()).is_ok_and(|touched| {
        touched.elapsed().unwrap_or_else(|ahead| ahead.duration()) < LONGEST_SILENCE
    })
}
