//! Small records that are overwritten in place, which works on a full disk too.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use serde::Serialize;

use crate::lock::Held;
use crate::{Code, Error, IoContext, Result, folders};

/// A note is padded to this, so that a longer one needs no new block.
const NOTE_SIZE: usize = 4096;

/// A small file of JSON that one process at a time reads and overwrites.
pub(crate) struct Note(Held);

impl Note {
    /// Locks `file`, which is made if it is missing. It gives up after `wait`.
    pub(crate) fn lock(file: &Utf8Path, wait: Duration) -> Result<Self> {
        let open =
            || File::options().create(true).truncate(false).read(true).write(true).open(file);
        let opened = open().or_else(|_| {
            folders::create_private(file.parent().unwrap_or(file).as_ref()).and_then(|()| open())
        });
        let (opened, started) = (opened.doing("open", file)?, Instant::now());
        loop {
            match opened.try_lock() {
                Ok(()) => return Ok(Self(Held(opened))),
                Err(TryLockError::Error(cause)) => return Err(cause).doing("lock", file),
                Err(TryLockError::WouldBlock) if started.elapsed() >= wait => {
                    return Err(Error::new(
                        Code::Busy,
                        format_args!("another process has held {file} for too long"),
                    ));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// What it holds, or the default if it is new or damaged.
    pub(crate) fn read<T: Default + serde::de::DeserializeOwned>(&mut self) -> T {
        let mut json = Vec::with_capacity(NOTE_SIZE + 1);
        let read = self.0.0.rewind().and_then(|()| self.0.0.read_to_end(&mut json));
        read.ok().and_then(|_| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub(crate) fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut json = serde_json::to_vec(value)?;
        let written = self.0.0.metadata()?.len().try_into().unwrap_or_default();
        json.resize(json.len().max(NOTE_SIZE).max(written), b' ');
        self.0.0.rewind().and_then(|()| self.0.0.write_all(&json))
    }
}
