//! What a look at a file tells without opening it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use gix::index::entry::Stat;
use serde::{Deserialize, Serialize};

/// The part of a file's metadata that a status compares.
pub(crate) struct FileInfo {
    pub stat: Stat,
    /// The permission bits.
    pub mode: u32,
    pub is_file: bool,
    pub is_symlink: bool,
}

impl From<&Metadata> for FileInfo {
    fn from(file: &Metadata) -> Self {
        Self {
            stat: super::index_stat(file),
            mode: super::mode(file),
            is_file: file.is_file(),
            is_symlink: file.is_symlink(),
        }
    }
}

/// The times of the last write and of the last change of any kind, the inode and the size.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp([(u32, u32); 2], u32, u64);

impl Stamp {
    pub(crate) fn of(file: &Metadata) -> Self {
        let stat = super::index_stat(file);
        Self([stat.mtime, stat.ctime].map(|time| (time.secs, time.nsecs)), stat.ino, file.len())
    }

    pub(crate) fn size(&self) -> u64 {
        self.2
    }

    /// Whether a write after `read_at` could have left the stamp as it is. A file system's clock
    /// ticks every few milliseconds, or every two seconds if it has no fractions.
    pub(crate) fn is_racy(&self, read_at: SystemTime) -> bool {
        let [written, changed] = self.0;
        // Only Windows doesn't move the second time with the first, and anyone can set the first.
        let (secs, nsecs) = if super::IS_POSIX { changed } else { written };
        let tick = if nsecs == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        SystemTime::UNIX_EPOCH + Duration::new(secs.into(), nsecs) + tick >= read_at
    }
}
