use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};

use bstr::ByteSlice;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::{IoContext, Repo, RepoPath, Result, platform};

/// A Git directory with more files than this is certainly no longer new.
const MOST_FILES: usize = 64;

/// What is at a path in a worktree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum FileState {
    /// What Git checks out for the path's index entry, so no copy is needed.
    Indexed,
    /// No file or link.
    Missing,
    /// A regular file.
    File {
        /// The SHA-256 of its content, which also names its saved copy.
        sha256: String,
        /// Its length in bytes.
        size: u64,
        /// Its permission bits.
        mode: u32,
    },
    /// A symbolic link.
    Symlink {
        /// Where it points, with `\xNN` for a byte that is not printable.
        target: String,
    },
}

/// Some files of a worktree.
pub type Files = BTreeMap<RepoPath, FileState>;

impl FileState {
    /// Looks at `path` below `root`, following no link on the way.
    pub fn read(root: &Utf8Path, path: &RepoPath) -> Result<Self> {
        let file = path.under(root);
        let metadata = match fs::symlink_metadata(&file) {
            _ if path.is_behind_a_link(root) => return Ok(Self::Missing),
            Ok(metadata) => metadata,
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Self::Missing);
            }
            Err(cause) => return Err(cause).doing("look at", &file),
        };
        if metadata.is_symlink() {
            let target = fs::read_link(&file).doing("read the link", &file)?;
            Ok(Self::Symlink {
                target: target.as_os_str().as_encoded_bytes().escape_bytes().to_string(),
            })
        } else if metadata.is_file() {
            let content = File::open(&file).doing("read", &file)?;
            let (sha256, size) = copy_and_hash(content, io::sink()).doing("read", &file)?;
            Ok(Self::File { sha256, size, mode: platform::mode(&metadata) })
        } else {
            Ok(Self::Missing)
        }
    }

    pub(crate) fn read_all<'a>(
        root: &Utf8Path,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Files> {
        paths.into_iter().map(|path| Ok((path.clone(), Self::read(root, path)?))).collect()
    }
}

/// The files in the Git directory apart from ours, by which undo knows that it is unused.
pub(super) fn git_dir_files(repo: &Repo) -> Result<Files> {
    let (git_dir, ours) = (repo.common_dir(), repo.state_dir());
    let mut files = Files::new();
    for entry in WalkDir::new(git_dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.path() != ours)
    {
        let entry = entry.doing("list", git_dir)?;
        if let Some(path) =
            RepoPath::below(git_dir, entry.path()).filter(|_| !entry.file_type().is_dir())
        {
            let is_object = path.as_bytes().starts_with(b"objects/");
            files.insert(
                path.clone(),
                if is_object { FileState::Indexed } else { FileState::read(git_dir, &path)? },
            );
        }
        if files.len() > MOST_FILES {
            break;
        }
    }
    Ok(files)
}

/// The SHA-256 and the length of what was copied.
pub(crate) fn copy_and_hash(mut from: impl Read, to: impl Write) -> io::Result<(String, u64)> {
    let mut to = Hashing::new(to);
    io::copy(&mut from, &mut to)?;
    Ok(to.finish())
}

/// Hashes and counts what is written through it.
pub(super) struct Hashing<W> {
    digest: Sha256,
    size: u64,
    inner: W,
}

impl<W> Hashing<W> {
    pub(super) fn new(inner: W) -> Self {
        Self { digest: Sha256::new(), size: 0, inner }
    }

    pub(super) fn finish(self) -> (String, u64) {
        (hex::encode(self.digest.finalize()), self.size)
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.digest.update(&bytes[..written]);
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
