//! One file of the store.
//!
//! The store lies below the main worktree, where `grep -r` would print saved secrets, and a search
//! and replace would edit the very copies that could take it back. So the top bit of each byte is
//! flipped, and no text reads as text.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::NamedTempFile;

use super::file::copy_and_hash;
use crate::ObjectId;

/// Marks a copy that is masked. A link to an object of Git LFS and a copy of version 1 are not.
pub(super) const MASKED: &str = "masked";
const MASK: u8 = 0x80;

/// Saved content.
#[derive(Debug)]
pub(crate) struct SavedCopy {
    file: Utf8PathBuf,
    /// The content's length.
    pub size: u64,
}

/// Flips the bits of `mask` in all that is read or written through it.
pub(super) struct Masking<T> {
    inner: T,
    mask: u8,
}

impl SavedCopy {
    /// The copy that `folder` has under `name`.
    pub(super) fn find(folder: &Utf8Path, name: &str) -> Option<Self> {
        let plain = folder.join(name);
        [plain.with_extension(MASKED), plain].into_iter().find_map(|file| {
            let size = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
            Some(Self { file, size })
        })
    }

    pub(super) fn open(&self) -> io::Result<impl Read> {
        let mask = if self.file.extension() == Some(MASKED) { MASK } else { 0 };
        Ok(Masking { inner: File::open(&self.file)?, mask })
    }

    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open()?.read_to_end(&mut content).map(|_| content)
    }

    /// Whether it still has the content with this digest.
    pub(super) fn is_whole(&self, sha256: &str) -> bool {
        let hashed = self.open().and_then(|content| copy_and_hash(content, io::sink()));
        hashed.is_ok_and(|(found, _)| found == sha256)
    }

    /// The id that it would have as a blob, by the hash function that made `like`.
    pub(crate) fn blob_id(&self, like: ObjectId) -> Option<ObjectId> {
        crate::repo::hash_blob(like, &mut self.open().ok()?, self.size)
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        File::open(&self.file)?.sync_data()
    }

    /// Writes the content to a free name, which appears only once it is whole.
    pub(crate) fn write_to(&self, file: &Path) -> io::Result<()> {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        io::copy(&mut self.open()?, &mut draft)?;
        draft.as_file().set_permissions(self.file.metadata()?.permissions())?;
        draft.persist_noclobber(file).map(drop).map_err(Into::into)
    }
}

impl<W: Write> Masking<W> {
    pub(super) fn new(inner: W) -> Self {
        Self { inner, mask: MASK }
    }
}

impl<R: Read> Read for Masking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        buffer[..length].iter_mut().for_each(|byte| *byte ^= self.mask);
        Ok(length)
    }
}

impl<W: Write> Write for Masking<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(&Vec::from_iter(bytes.iter().map(|byte| byte ^ self.mask)))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
