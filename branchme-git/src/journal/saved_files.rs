//! What one entry has saved, and where to find it.

use std::collections::BTreeMap;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::NamedTempFile;

use super::file::copy_and_hash;
use super::kept::KeptWorktree;
use super::saved_copy::SavedCopy;
use super::store::Writer;
use super::{Change, Entry, FileState, Files, Uncommitted};
use crate::repo::IndexEntry;
use crate::{Code, Error, IoContext, NextStep, ObjectId, Repo, RepoPath, Result, platform};

/// The SHA-256 under which each staged blob is stored.
pub(crate) type Blobs = BTreeMap<ObjectId, String>;

/// The private copies of what one operation destroyed.
#[derive(Debug)]
pub struct SavedFiles {
    /// The store's folders, and last the one in which a version 1 entry has its own copies.
    pub(super) folders: Vec<Utf8PathBuf>,
    pub(super) blobs: Blobs,
    /// Where the worktrees that it removed are kept.
    pub(super) kept: Utf8PathBuf,
}

/// The files and staged blobs that a change needs in order to be taken back.
#[derive(Default)]
pub(super) struct Manifest<'a> {
    pub files: Vec<(&'a RepoPath, &'a FileState)>,
    pub blobs: Vec<(&'a RepoPath, &'a IndexEntry)>,
    /// Files of the worktree's own Git directory.
    git_files: Option<&'a Files>,
}

impl<'a> Manifest<'a> {
    pub(super) fn of(change: &'a Change) -> Self {
        let mut manifest = Self::default();
        match change {
            Change::Head { span, .. } => {
                manifest.git_files = span.before.sequence.as_ref().map(|paused| &paused.files);
            }
            Change::Checkout { span, .. } => {
                manifest.add_uncommitted(&span.before.uncommitted);
                manifest.files.extend(&span.before.filtered);
            }
            Change::Index { span, .. } => manifest.add_index(&span.before),
            Change::Files { span, .. } => manifest.files.extend(&span.before),
            Change::Edits { span, rewritten, .. } => {
                manifest.files.extend(span.before.iter().chain(rewritten));
            }
            Change::Worktree { span, .. } if let Some(state) = &span.before => {
                manifest.add_uncommitted(&state.uncommitted);
                manifest.add_index(state.kept.iter().flat_map(|kept| &kept.staged));
                manifest.files.extend(&state.ignored);
                manifest.git_files = Some(&state.settings);
            }
            _ => {}
        }
        manifest
    }

    fn add_uncommitted(&mut self, uncommitted: &'a BTreeMap<RepoPath, Uncommitted>) {
        self.files.extend(uncommitted.iter().map(|(path, uncommitted)| (path, &uncommitted.file)));
        self.add_index(uncommitted.iter().map(|(path, uncommitted)| (path, &uncommitted.index)));
    }

    fn add_index(&mut self, index: impl IntoIterator<Item = (&'a RepoPath, &'a Vec<IndexEntry>)>) {
        for (path, entries) in index {
            self.blobs.extend(entries.iter().filter(|it| !it.is_submodule()).map(|it| (path, it)));
        }
    }
}

impl Writer {
    /// Saves all that `change` needs in order to be taken back, and notes its blobs in `record`.
    pub(crate) fn save(&mut self, repo: &Repo, change: &Change, record: &mut Entry) -> Result<()> {
        let (manifest, Some(root)) = (Manifest::of(change), change.worktree()) else {
            return Ok(());
        };
        self.save_files(root, manifest.files)?;
        if let Some(files) = manifest.git_files.filter(|files| !files.is_empty()) {
            self.save_files(&repo.worktree_at(root)?.git_dir, files)?;
        }
        if manifest.blobs.is_empty() {
            return Ok(());
        }
        let has_lfs = repo.common_dir().join("lfs").is_dir();
        // What is committed needs no copy.
        let committed = repo.tree(repo.worktree_at(root)?.head.commit)?;
        let committed: std::collections::HashSet<_> =
            committed.values().flatten().map(|entry| entry.id).collect();
        for (_, entry) in manifest.blobs.iter().filter(|(_, it)| !committed.contains(&it.id)) {
            if record.blobs.contains_key(&entry.id) {
                continue;
            }
            let (sha256, size) = self.add(|sink| repo.read_blob(entry.id, sink))?;
            record.blobs.insert(entry.id, sha256);
            let object = (has_lfs && size < 1024).then(|| repo.lfs_object(entry.id)).flatten();
            if let Some(object) = object.filter(|object| object.file.is_file()) {
                self.link(object.file.as_ref(), &object.sha256)?;
                record.lfs_objects.insert(object.sha256);
            }
        }
        Ok(())
    }

    fn save_files<'a>(
        &mut self,
        root: &Utf8Path,
        files: impl IntoIterator<Item = (&'a RepoPath, &'a FileState)>,
    ) -> Result<()> {
        for (path, state) in files {
            if self.save_as_it_is(root, path, state)? != *state {
                let message = format_args!("{path} changed in {root} while it was being saved");
                return Err(Error::new(Code::ConcurrentChange, message));
            }
        }
        Ok(())
    }

    /// Saves the file that was `seen` at `path`, and returns the state that its copy has.
    pub(crate) fn save_as_it_is(
        &mut self,
        root: &Utf8Path,
        path: &RepoPath,
        seen: &FileState,
    ) -> Result<FileState> {
        match *seen {
            FileState::File { ref sha256, size, mode } if !self.has(sha256, size)? => {
                let (sha256, size) = self.add_file(&path.under(root))?;
                Ok(FileState::File { sha256, size, mode })
            }
            _ => Ok(seen.clone()),
        }
    }
}

impl SavedFiles {
    /// The copy that is stored under `name`.
    pub(crate) fn find(&self, name: &str) -> Option<SavedCopy> {
        self.folders.iter().find_map(|folder| SavedCopy::find(folder, name))
    }

    /// The removed worktree that Git's registry had under `name`.
    pub(crate) fn worktree(&self, name: &RepoPath) -> KeptWorktree {
        KeptWorktree::at(self.kept.join(name.to_string()))
    }

    /// Refuses unless every copy that taking `change` back needs is here and whole.
    pub fn require_copies_for(&self, change: &Change) -> Result<()> {
        if let Some(kept) = change.kept_worktree()
            && !self.worktree(&kept.name).is_whole()
        {
            let message = format_args!("what was kept of the worktree is gone from {}", self.kept);
            return Err(
                Error::new(Code::NotUndoable, message).with_next_step(NextStep::FindKeptWorktree)
            );
        }
        let is_damaged = |(_, state): &(&RepoPath, &FileState)| match state {
            FileState::File { sha256, .. } => {
                !self.find(sha256).is_some_and(|copy| copy.is_whole(sha256))
            }
            _ => false,
        };
        let manifest = Manifest::of(change);
        let files = manifest.files.into_iter().chain(manifest.git_files.into_iter().flatten());
        let damaged: Vec<_> = files.filter(is_damaged).map(|(path, _)| path).collect();
        if damaged.is_empty() {
            return Ok(());
        }
        Err(Error::about_paths(Code::NotUndoable, "saved copies are missing or damaged", damaged))
    }

    /// The saved copy of a staged blob, if it needed one.
    pub(crate) fn blob(&self, blob: ObjectId) -> Option<SavedCopy> {
        self.find(&self.blobs.get(&blob).cloned().unwrap_or_else(|| format!("blob-{blob}")))
    }

    /// The saved copy of what a staged pointer of Git LFS stands for.
    pub(crate) fn lfs_object(&self, pointer: &SavedCopy) -> Option<SavedCopy> {
        let text = String::from_utf8((pointer.size < 1024).then(|| pointer.read().ok())??).ok()?;
        let oid = text.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        hex::decode(oid).ok().and_then(|_| self.find(oid))
    }

    /// Makes the file that `state` describes, where there is none now.
    pub(crate) fn write(&self, root: &Utf8Path, path: &RepoPath, state: &FileState) -> Result<()> {
        let file = path.under(root);
        let make_folder = || {
            if path.is_behind_a_link(root) {
                return Err(io::Error::other("a folder above it is a symbolic link"));
            }
            // An empty folder may be left where the file belongs.
            let _ = fs::remove_dir(&file);
            file.parent().map_or(Ok(()), fs::create_dir_all)
        };
        match state {
            FileState::File { sha256, mode, .. } => make_folder().and_then(|()| {
                let mut restored = NamedTempFile::new_in(file.parent().unwrap_or(root.as_ref()))?;
                let copy = self.find(sha256).ok_or(io::ErrorKind::NotFound)?;
                if copy_and_hash(copy.open()?, &mut restored)?.0 != *sha256 {
                    return Err(io::Error::other("its copy is damaged"));
                }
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
