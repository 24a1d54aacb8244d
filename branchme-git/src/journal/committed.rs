//! The files of a worktree that a checkout would make again, byte for byte.
//!
//! Git's status can't tell: it is blind to what a filter strips, to line endings, and to a write
//! that comes after it. So each file is compared with what is expected of it as it is deleted.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use camino::Utf8Path;

use super::file::copy_and_hash;
use crate::repo::{Conversion, Index, IndexEntry, hash_as_it_is};
use crate::{ObjectId, Repo, RepoPath, Result, folders, parallel, platform};

/// Committed files, by their paths from the outermost worktree's root.
#[derive(Debug, Default)]
pub(crate) struct Committed(Vec<(RepoPath, u32, Expected)>);

#[derive(Debug)]
enum Expected {
    /// The id of the checked-out bytes as a blob.
    Blob(ObjectId),
    /// The SHA-256 of an object that Git LFS has on this disk.
    Lfs(String),
}

impl Committed {
    /// Adds `entries`, which are as in the commit of `checkout`: the worktree at `root` or one
    /// of its submodules.
    pub(super) fn add(&mut self, root: &Utf8Path, checkout: &Repo, entries: &Index) -> Result<()> {
        let conversions = checkout.conversions(entries.keys())?;
        let usual = checkout.writes_crlf().then_some(Conversion::BuiltIn);
        let conversion = |path: &RepoPath| conversions.get(path).copied().or(usual);
        let converted = entries.keys().filter(|it| conversion(it) == Some(Conversion::BuiltIn));
        let rehearsal = rehearse(checkout, RepoPath::join_nul(converted))?;

        for (path, entries) in entries {
            let IndexEntry { id, mode, .. } = entries[0];
            let expected = match conversion(path) {
                None => Some(Expected::Blob(id)),
                Some(Conversion::BuiltIn) => (rehearsal.as_ref())
                    .map(|folder| folder.path().join(platform::path_from_bytes(path.as_bytes())))
                    .and_then(|file| hash_as_it_is(id, &file))
                    .map(Expected::Blob),
                Some(Conversion::Lfs) => checkout
                    .lfs_object(id)
                    .filter(|it| it.file.is_file())
                    .map(|it| Expected::Lfs(it.sha256)),
                // Its program may need a key, or be gone, by the time of an undo.
                Some(Conversion::Filter) => None,
            };
            let path = RepoPath::below(root, &path.under(checkout.root()?));
            self.0.extend(path.zip(expected).map(|(path, expected)| (path, mode, expected)));
        }
        Ok(())
    }

    /// Deletes those below `root` that are as expected, and the folders that this empties.
    pub(crate) fn delete_from(&self, root: &Utf8Path) {
        let folders = BTreeSet::from_iter(self.0.iter().flat_map(|(path, ..)| path.folders()));
        let links = Vec::from_iter(folders.iter().filter(|it| it.under(root).is_symlink()));
        let is_behind_a_link = |path: &RepoPath| links.iter().any(|link| path.is_within(link));

        let threads = self.0.len() / parallel::FILES_PER_THREAD;
        parallel::map(&self.0, threads, |(path, mode, expected)| {
            let file = path.under(root);
            if !is_behind_a_link(path) && has_mode(&file, *mode) && expected.is_met_by(&file) {
                let _ = fs::remove_file(file);
            }
        });
        for folder in folders.iter().rev().filter(|folder| !is_behind_a_link(folder)) {
            let folder = folder.under(root);
            if folder.metadata().is_ok_and(|found| is_usual(platform::mode(&found))) {
                let _ = fs::remove_dir(folder);
            }
        }
    }
}

impl Expected {
    fn is_met_by(&self, file: &Path) -> bool {
        match self {
            Self::Blob(id) => hash_as_it_is(*id, file) == Some(*id),
            Self::Lfs(sha256) => File::open(file)
                .and_then(|file| copy_and_hash(file, io::sink()))
                .is_ok_and(|(found, _)| found == *sha256),
        }
    }
}

/// Checks the NUL-separated `paths` out into a scratch folder. Those that fail are just not there.
fn rehearse(checkout: &Repo, paths: Vec<u8>) -> Result<Option<tempfile::TempDir>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let scratch = folders::scratch()?;
    let git = checkout.git(["checkout-index", "-z", "--stdin", "--prefix"]);
    git.arg(scratch.path().join("")).input(paths).output()?;
    Ok(Some(scratch))
}

/// Whether the file has the type and permissions that a checkout gives Git's `mode`.
fn has_mode(file: &Path, mode: u32) -> bool {
    file.symlink_metadata().is_ok_and(|found| {
        let bits = platform::mode(&found);
        let is_as_executable = !platform::IS_POSIX || (bits ^ mode) & 0o100 == 0;
        match mode & 0o170_000 {
            0o120_000 => found.is_symlink(),
            _ => found.is_file() && is_usual(bits) && is_as_executable,
        }
    })
}

fn is_usual(mode: u32) -> bool {
    matches!(mode, 0o644 | 0o664 | 0o755 | 0o775)
}
