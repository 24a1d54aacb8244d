//! What can be shown of a blob.

use bstr::ByteSlice;

use super::excerpt::{Excerpt, Limit};
use super::plumbing::git;
use crate::repo::unexpected;
use crate::secrets::Format;
use crate::{LiteralPath, ObjectId, Repo, Result};

const LARGEST_READ: u64 = 4 << 20;

/// A blob's size, and its start if it is text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlobPreview {
    /// Its size in bytes.
    pub size: u64,
    /// What it holds.
    pub content: BlobContent,
}

/// What a blob holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BlobContent {
    /// UTF-8 without a NUL.
    Text(Excerpt),
    /// Anything else.
    Binary,
    /// Over 4 MiB, and not read.
    TooLarge,
}

impl BlobPreview {
    pub(super) fn read(
        repo: &Repo,
        blob: ObjectId,
        path: &LiteralPath,
        limit: Limit,
    ) -> Result<Self> {
        let printed = git(repo, ["cat-file", "-s", &blob.to_string()]).read()?;
        let size = printed.trim_ascii().to_str_lossy().parse().map_err(|_| unexpected(&printed))?;
        if size > LARGEST_READ {
            return Ok(Self { size, content: BlobContent::TooLarge });
        }
        let mut bytes = Vec::new();
        repo.read_blob(blob, |piece| {
            bytes.extend_from_slice(piece);
            Ok(())
        })?;
        let content = if bytes.contains(&0) || !bytes.is_utf8() {
            BlobContent::Binary
        } else {
            let format = Format::of(path.to_string().as_bytes());
            BlobContent::Text(Excerpt::of(&bytes, format, limit, repo.environment()))
        };
        Ok(Self { size, content })
    }
}
