//! What a caller reads first and hands back, so that a change acts only on what was reviewed.

use std::fs;
use std::io::ErrorKind;

use sha2::{Digest, Sha256};

use super::Repo;
use crate::{Fingerprint, IoContext, RepoPath, Result, platform};

/// A larger file has no fingerprint.
const LARGEST_FILE: u64 = 8 << 20;
/// The bits of `st_mode` that mark a regular file.
const REGULAR_FILE: u32 = 0o100_000;

impl Repo {
    /// The SHA-256 of `git ls-files --stage -v -z`.
    pub fn index_fingerprint(&self) -> Result<Fingerprint> {
        let mut hash = Sha256::new();
        let hash_piece = |piece: &[u8]| {
            hash.update(piece);
            Ok(())
        };
        self.git(["ls-files", "--stage", "-v", "-z"]).stream(hash_piece)?.success()?;
        Ok(Fingerprint::of_stream(hash))
    }

    /// The fingerprint of what is at `path`, or why it has none.
    pub fn file_fingerprint(&self, path: &RepoPath) -> Result<Result<Fingerprint, &'static str>> {
        let (root, file) = (self.root()?, path.under(self.root()?));
        if path.folders().any(|folder| folder.under(root).is_symlink()) {
            return Ok(Err("a folder above it is a symbolic link"));
        }
        Ok(match fs::symlink_metadata(&file) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(Fingerprint::of(["missing"]))
            }
            Err(cause) => return Err(cause).doing("look at", &file),
            Ok(found) if found.is_symlink() => {
                let target = fs::read_link(&file).doing("read the link", &file)?;
                Ok(Fingerprint::of([b"symlink:", target.as_os_str().as_encoded_bytes()]))
            }
            Ok(found) if !found.is_file() => Err("it is no regular file"),
            Ok(found) if found.len() > LARGEST_FILE => Err("it is larger than 8 MiB"),
            Ok(found) => {
                let header = format!("file:{}:", REGULAR_FILE | platform::mode(&found));
                Ok(Fingerprint::of([header.into_bytes(), fs::read(&file).doing("read", &file)?]))
            }
        })
    }

    /// The fingerprint of the whole effective configuration.
    pub fn config_fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.config.entries().flat_map(|(key, value)| [key, "\n", value, "\0"]))
    }
}
