//! Saved content, named by its SHA-256 so that equal content is stored once.
//!
//! These are files that only their owner can read. They are never Git objects, which get
//! pushed and may not hold secrets. Each user of the repository has a folder of their own.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use tempfile::NamedTempFile;

use super::file::{Hashing, copy_and_hash};
use super::saved_copy::{MASKED, Masking, SavedCopy};
use crate::lock::Held;
use crate::sharing::Sharing;
use crate::{IoContext, Result, folders, platform};

/// Most copies that wait, open, to be flushed together.
const BATCH: usize = 32;

/// The store of one repository.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub(super) folder: Utf8PathBuf,
    pub(super) sharing: Sharing,
}

/// Adds content to the store. No sweep runs while it lives, so keep it until the record that
/// names the content is written.
#[derive(Debug)]
pub(crate) struct Writer {
    store: Store,
    /// Taken with the first content.
    lock: Option<Held>,
    drafts: HashMap<String, NamedTempFile>,
    added: u64,
    /// Whether the content must survive a power cut.
    is_durable: bool,
}

impl Store {
    fn own(&self) -> Utf8PathBuf {
        self.folder.join(platform::user_key())
    }

    /// The folders that may hold content, this user's first.
    pub(super) fn folders(&self) -> Vec<Utf8PathBuf> {
        let all = self.folder.read_dir_utf8().into_iter().flatten().flatten();
        let others = all.map(|user| user.into_path()).filter(|user| *user != self.own());
        [self.own()].into_iter().chain(others.filter(|user| user.is_dir())).collect()
    }

    /// Every file that can be seen, with its length. The stem of a copy's name is its digest.
    pub(crate) fn files(&self) -> Vec<(PathBuf, u64)> {
        let files = self.folders().into_iter().flat_map(fs::read_dir).flatten().flatten();
        files.filter_map(|file| Some((file.path(), file.metadata().ok()?.len()))).collect()
    }

    pub(crate) fn writer(&self) -> Writer {
        Writer {
            store: self.clone(),
            lock: None,
            drafts: HashMap::new(),
            added: 0,
            is_durable: true,
        }
    }

    /// A writer that leaves flushing to the system, for a caller that destroys nothing.
    pub(crate) fn writer_without_flush(&self) -> Writer {
        Writer { is_durable: false, ..self.writer() }
    }

    fn lock_file(&self) -> io::Result<File> {
        self.sharing.open(self.folder.join("lock").as_ref())
    }

    /// Keeps writers out, for a sweep. `None` while one is at work.
    pub(super) fn lock_for_sweep(&self) -> Option<Held> {
        self.lock_file().ok().filter(|file| file.try_lock().is_ok()).map(Held)
    }
}

impl Writer {
    /// Whether it was asked for any content.
    pub(crate) fn is_used(&self) -> bool {
        self.lock.is_some()
    }

    /// Whether the content with this digest and length is stored already.
    pub(crate) fn has(&mut self, sha256: &str, size: u64) -> Result<bool> {
        let own = self.open()?;
        if self.drafts.contains_key(sha256) {
            return Ok(true);
        }
        // A checkpoint may have stored it without a flush, and a power cut may have damaged it.
        let stored = SavedCopy::find(&own, sha256);
        let whole = stored.filter(|copy| copy.size == size && copy.is_whole(sha256));
        if let Some(copy) = whole.as_ref().filter(|_| self.is_durable) {
            copy.flush().doing("flush a copy in", &own)?;
        }
        Ok(whole.is_some())
    }

    /// Stores the file as it reads now, and returns its digest and length.
    pub(super) fn add_file(&mut self, file: &Path) -> Result<(String, u64)> {
        self.add_from(File::open(file).doing("read", file)?, file)
    }

    /// Stores all that `original` gives of `file`, and returns its digest and length.
    pub(crate) fn add_from(&mut self, original: impl Read, file: &Path) -> Result<(String, u64)> {
        let mut draft = self.draft()?;
        let (sha256, size) =
            copy_and_hash(original, Masking::new(&mut draft)).doing("save", file)?;
        self.keep(draft, sha256, size)
    }

    /// Stores a file that never changes and whose digest is known, if it can by a hard link.
    pub(super) fn link(&mut self, file: &Path, sha256: &str) -> Result<()> {
        let name = self.open()?.join(sha256);
        if !name.exists() && fs::hard_link(file, name).is_err() {
            self.add_file(file)?;
        }
        Ok(())
    }

    /// Stores what `fill` hands to its sink, and returns the digest and length.
    pub(crate) fn add(
        &mut self,
        fill: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<(String, u64)> {
        let mut draft = self.draft()?;
        let mut copy = Hashing::new(Masking::new(&mut draft));
        fill(&mut |piece| copy.write_all(piece).doing("write to", &self.store.folder))?;
        let (sha256, size) = copy.finish();
        self.keep(draft, sha256, size)
    }

    /// Puts all that was added on the disk, and returns by how much the store has grown.
    pub(crate) fn flush(&mut self) -> Result<u64> {
        self.name_drafts()?;
        if self.is_durable && self.is_used() {
            platform::flush_folder(self.store.own().as_ref()).doing("flush", self.store.own())?;
        }
        Ok(std::mem::take(&mut self.added))
    }

    fn open(&mut self) -> Result<Utf8PathBuf> {
        let own = self.store.own();
        if self.lock.is_none() {
            let lock = self.store.lock_file().and_then(|file| file.lock_shared().map(|()| file));
            self.lock = Some(Held(lock.doing("lock", &self.store.folder)?));
            folders::create_private(own.as_ref()).doing("make", &own)?;
        }
        Ok(own)
    }

    fn draft(&mut self) -> Result<NamedTempFile> {
        let own = self.open()?;
        NamedTempFile::new_in(&own).doing("write to", &own)
    }

    fn keep(&mut self, draft: NamedTempFile, sha256: String, size: u64) -> Result<(String, u64)> {
        if !self.has(&sha256, size)? {
            // An empty file still has a name to flush.
            self.added += size.max(1);
            self.drafts.insert(sha256.clone(), draft);
        }
        if self.drafts.len() >= BATCH {
            self.name_drafts()?;
        }
        Ok((sha256, size))
    }

    /// A durable copy is flushed before it gets its name, so that the name stands for whole content.
    fn name_drafts(&mut self) -> Result<()> {
        let own = self.store.own();
        for (sha256, draft) in self.drafts.drain() {
            if self.is_durable {
                draft.as_file().sync_data().doing("write to", &own)?;
            }
            draft.persist(own.join(sha256).with_extension(MASKED)).doing("write to", &own)?;
        }
        Ok(())
    }
}
