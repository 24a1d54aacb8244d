use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::NamedTempFile;

use super::file::copy_and_hash;
use super::{Change, Dirt, FileState, Files};
use crate::repo::IndexEntry;
use crate::{Code, Error, IoContext, ObjectId, Repo, RepoPath, Result, platform};

/// The private copies of what one operation destroyed.
///
/// They are plain files that only their owner can read, and never Git objects, since they may
/// be secrets. A file is named by its SHA-256, and staged content by `blob-<id>`.
#[derive(Debug)]
pub struct Vault {
    pub(super) folder: Utf8PathBuf,
}

/// The files and staged blobs that a state refers to.
#[derive(Default)]
struct Manifest<'a> {
    files: Vec<(&'a RepoPath, &'a FileState)>,
    blobs: Vec<&'a IndexEntry>,
    settings: Option<&'a Files>,
}

impl<'a> Manifest<'a> {
    fn before(change: &'a Change) -> Self {
        let mut manifest = Self::default();
        let mut add_dirt = |dirt: &'a std::collections::BTreeMap<RepoPath, Dirt>| {
            manifest.files.extend(dirt.iter().map(|(path, dirt)| (path, &dirt.file)));
            manifest.blobs.extend(dirt.values().flat_map(|dirt| &dirt.index));
        };
        match change {
            Change::Checkout { span, .. } => add_dirt(&span.before.dirt),
            Change::Index { span, .. } => manifest.blobs.extend(span.before.values().flatten()),
            Change::Files { span, .. } => manifest.files.extend(&span.before),
            Change::Worktree { span, .. } => {
                if let Some(state) = &span.before {
                    add_dirt(&state.dirt);
                    manifest.files.extend(&state.ignored);
                    manifest.settings = Some(&state.settings);
                }
            }
            _ => {}
        }
        manifest.blobs.retain(|entry| !entry.is_submodule());
        manifest
    }
}

impl Vault {
    /// Where the copies are.
    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Saves all that `change` needs in order to be taken back, and returns its size.
    pub(crate) fn save(&self, repo: &Repo, change: &Change) -> Result<u64> {
        let (manifest, Some(root)) = (Manifest::before(change), change.worktree()) else {
            return Ok(0);
        };
        let mut bytes = 0;
        for (path, state) in manifest.files {
            bytes += self.save_file(&path.under(root), state)?;
        }
        if let Some(settings) = manifest.settings.filter(|settings| !settings.is_empty()) {
            let git_dir = repo.worktree_at(root)?.git_dir;
            for (path, state) in settings {
                bytes += self.save_file(&path.under(&git_dir), state)?;
            }
        }
        if !manifest.blobs.is_empty() {
            // What is committed needs no copy.
            let committed = repo.tree(repo.worktree_at(root)?.head.commit)?;
            let committed: std::collections::HashSet<_> =
                committed.values().flatten().map(|entry| entry.id).collect();
            for entry in manifest.blobs.iter().filter(|entry| !committed.contains(&entry.id)) {
                bytes += self.save_blob(repo, entry.id)?;
            }
        }
        Ok(bytes)
    }

    fn save_file(&self, file: &Path, state: &FileState) -> Result<u64> {
        let FileState::File { sha256, size, .. } = state else { return Ok(0) };
        self.save_as(sha256, |copy| {
            let (copied, _) =
                File::open(file).and_then(|file| copy_and_hash(file, copy)).doing("save", file)?;
            if copied != *sha256 {
                let message = format_args!("{} changed while it was being saved", file.display());
                return Err(Error::new(Code::ConcurrentChange, message));
            }
            Ok(*size)
        })
    }

    fn save_blob(&self, repo: &Repo, blob: ObjectId) -> Result<u64> {
        self.save_as(&format!("blob-{blob}"), |copy| {
            let mut size = 0;
            repo.read_blob(blob, |piece| {
                size += piece.len() as u64;
                copy.write_all(piece).doing("write to", &self.folder)
            })?;
            Ok(size)
        })
    }

    fn save_as(
        &self,
        name: &str,
        fill: impl FnOnce(&mut NamedTempFile) -> Result<u64>,
    ) -> Result<u64> {
        let path = self.folder.join(name);
        if path.exists() {
            return Ok(0);
        }
        platform::create_private_folder(self.folder.as_ref()).doing("make", &self.folder)?;
        let mut copy = NamedTempFile::new_in(&self.folder).doing("write to", &self.folder)?;
        let size = fill(&mut copy)?;
        copy.persist(&path).doing("write", &path)?;
        Ok(size)
    }

    /// Refuses unless every copy that taking `change` back needs is here and whole.
    pub fn require_copies_for(&self, change: &Change) -> Result<()> {
        let manifest = Manifest::before(change);
        let is_damaged = |(_, state): &(&RepoPath, &FileState)| match state {
            FileState::File { sha256, .. } => {
                let copy = File::open(self.folder.join(sha256))
                    .and_then(|copy| copy_and_hash(copy, io::sink()));
                !copy.is_ok_and(|(found, _)| found == *sha256)
            }
            _ => false,
        };
        let files = manifest.files.into_iter().chain(manifest.settings.into_iter().flatten());
        let damaged: Vec<_> = files.filter(is_damaged).map(|(path, _)| path).collect();
        if damaged.is_empty() {
            return Ok(());
        }
        Err(Error::about_paths(Code::NotUndoable, "saved copies are missing or damaged", damaged)
            .with_hint(format_args!(
                "The other copies are in {}, named as in the journal entry.",
                self.folder
            )))
    }

    /// The saved copy of a staged blob, if it needed one.
    pub(super) fn blob(&self, blob: ObjectId) -> Option<Utf8PathBuf> {
        Some(self.folder.join(format!("blob-{blob}"))).filter(|copy| copy.exists())
    }

    /// Makes the file that `state` describes, where there is none now.
    pub(super) fn write(&self, root: &Utf8Path, path: &RepoPath, state: &FileState) -> Result<()> {
        let file = path.under(root);
        let make_folder = || {
            if path.folders().any(|folder| folder.under(root).is_symlink()) {
                return Err(io::Error::other("a folder above it is a symbolic link"));
            }
            // An empty folder may be left where the file belongs.
            let _ = fs::remove_dir(&file);
            file.parent().map_or(Ok(()), fs::create_dir_all)
        };
        match state {
            FileState::File { sha256, mode, .. } => make_folder().and_then(|()| {
                let mut restored = NamedTempFile::new_in(file.parent().unwrap_or(root.as_ref()))?;
                io::copy(&mut File::open(self.folder.join(sha256))?, &mut restored)?;
                platform::set_mode(restored.path(), *mode)?;
                restored.persist_noclobber(&file).map(drop).map_err(Into::into)
            }),
            FileState::Symlink { target } => {
                let target = <Vec<u8> as bstr::ByteVec>::unescape_bytes(target);
                make_folder()
                    .and_then(|()| platform::symlink(&platform::path_from_bytes(&target), &file))
            }
            FileState::Indexed | FileState::Missing => Ok(()),
        }
        .doing("restore", &file)
    }
}
