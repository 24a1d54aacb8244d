//! What stands between a file on disk and its blob.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;
use camino::Utf8PathBuf;

use super::Repo;
use crate::{Error, ObjectId, RepoPath, Result};

/// How a checkout makes a file from its blob, where it is no plain copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conversion {
    /// Git converts line endings or the encoding, or fills in `$Id$`.
    BuiltIn,
    /// Git LFS fetches the content that the blob points to.
    Lfs,
    /// Another program does. It may keep content out of Git, as one that strips a notebook's
    /// output does.
    Filter,
}

/// A pointer of Git LFS is shorter than this.
const LONGEST_POINTER: u64 = 1024;

/// The content that a pointer of Git LFS stands for.
pub(crate) struct LfsObject {
    pub sha256: String,
    /// Where Git LFS keeps it, if it has it.
    pub file: Utf8PathBuf,
}

impl Repo {
    /// Fails if gix would not find the user's own ignore rules and attributes.
    pub(super) fn require_findable_rules(&self) -> super::InProcess<()> {
        let files = ["core.excludesFile", "core.attributesFile"].map(|key| self.config.get(key));
        if files
            .iter()
            .flatten()
            .any(|file| Path::new(file).is_relative() && !file.starts_with('~'))
        {
            return Err("gix looks for a relative path in the process's directory".into());
        }
        Ok(())
    }

    /// What `blob` points to, if it is a pointer of Git LFS.
    pub(crate) fn lfs_object(&self, blob: ObjectId) -> Option<LfsObject> {
        let mut text = Vec::new();
        let read = self.read_blob(blob, |piece| {
            text.extend_from_slice(piece);
            let is_short = (text.len() as u64) < LONGEST_POINTER;
            is_short.then_some(()).ok_or_else(|| Error::invalid("the blob is no pointer"))
        });
        let oid = read.ok().and(text.lines().find_map(|line| line.strip_prefix(b"oid sha256:")))?;
        let oid = oid.to_str().ok().filter(|oid| oid.len() == 64 && hex::decode(oid).is_ok())?;
        let file = self.common_dir.join(format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]));
        Some(LfsObject { sha256: oid.to_owned(), file })
    }

    /// Those of `paths` whose attributes ask for a conversion.
    pub(crate) fn conversions<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<BTreeMap<RepoPath, Conversion>> {
        let (paths, mut found) = (RepoPath::join_nul(paths), BTreeMap::new());
        if paths.is_empty() {
            return Ok(found);
        }
        let output = self.git(["check-attr", "--all", "-z", "--stdin"]).input(paths).read()?;
        for [path, name, value] in Vec::from_iter(output.split_str("\0")).as_chunks().0 {
            let conversion = match (*name, *value) {
                (b"filter", b"lfs") => Conversion::Lfs,
                (b"filter", driver) if self.filters().any(|it| it.as_bytes() == driver) => {
                    Conversion::Filter
                }
                (b"eol", b"crlf") | (b"ident", b"set") | (b"working-tree-encoding", _) => {
                    Conversion::BuiltIn
                }
                _ => continue,
            };
            let known = found.entry(RepoPath::from_git(*path)).or_insert(conversion);
            *known = conversion.max(*known);
        }
        Ok(found)
    }

    /// Those of `paths` that have a [filter](Conversion::Filter). Few repositories configure one,
    /// and the others are spared a process.
    pub(crate) fn filtered<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        if !self.has_filters() {
            return Ok(Vec::new());
        }
        let mut converted = self.conversions(paths)?;
        converted.retain(|_, conversion| *conversion == Conversion::Filter);
        Ok(converted.into_keys().collect())
    }

    /// Whether a checkout may give any text file CRLF line endings.
    pub(crate) fn writes_crlf(&self) -> bool {
        let eol = self.config.get("core.eol").unwrap_or("native");
        self.config.is_true("core.autocrlf") || eol == "crlf" || cfg!(windows) && eol == "native"
    }

    /// Whether any [filter](Conversion::Filter) is configured.
    pub(super) fn has_filters(&self) -> bool {
        self.filters().any(|driver| driver != "lfs")
    }

    fn filters(&self) -> impl Iterator<Item = &str> {
        self.config.keys_under("filter.").filter_map(|key| Some(key.rsplit_once('.')?.0))
    }

    /// The id that the file or link at `path` would have as a blob, with no conversion.
    pub(crate) fn hash_as_it_is(&self, path: &Path) -> Option<ObjectId> {
        hash_as_it_is(self.null_id(), path)
    }

    /// Whether the repository has `blob`.
    pub(crate) fn has_blob(&self, blob: ObjectId) -> Result<bool> {
        let found = self.in_process(|gix| Ok(gix.try_find_header(blob.0)?.is_some()));
        found.map_or_else(|| Ok(self.ask_git_for(&format!("{blob}^{{blob}}"))?.is_some()), Ok)
    }
}

/// [`Repo::hash_as_it_is`], with the hash function that made `like`. `None` if it can't be read.
pub(crate) fn hash_as_it_is(like: ObjectId, path: &Path) -> Option<ObjectId> {
    let found = path.symlink_metadata().ok()?;
    if found.is_symlink() {
        let target = fs::read_link(path).ok()?;
        let target = target.as_os_str().as_encoded_bytes();
        return hash_blob(like, &mut &*target, target.len() as u64);
    }
    hash_blob(like, &mut File::open(found.is_file().then_some(path)?).ok()?, found.len())
}

/// The id of the blob that has the `size` bytes of `content`.
pub(crate) fn hash_blob(like: ObjectId, content: &mut dyn Read, size: u64) -> Option<ObjectId> {
    let (kind, blob) = (like.0.kind(), gix::objs::Kind::Blob);
    let (progress, never) = (&mut gix::progress::Discard, &Default::default());
    gix::objs::compute_stream_hash(kind, blob, content, size, progress, never).ok().map(ObjectId)
}
