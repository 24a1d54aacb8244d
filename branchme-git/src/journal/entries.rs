//! The entries on disk.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::entry::VERSION;
use super::kept::KeptWorktree;
use super::store::Store;
use super::{Change, Ending, Entry, OperationId, SavedFiles};
use crate::lock::Held;
use crate::sharing::Sharing;
use crate::{Code, Error, IoContext, Repo, RepoPath, Result, platform};

/// A repository's journal. Reading it takes no lock.
///
/// Unfinished entries have a folder of their own, so that a call never lists the finished ones.
#[derive(Clone, Debug)]
pub struct Journal {
    pub(super) folder: Utf8PathBuf,
    pub(super) sharing: Sharing,
    common_dir: Utf8PathBuf,
}

/// An unfinished entry, and the file lock that shows that its operation is still running.
///
/// Each changing child holds that lock too, so it outlasts a killed caller until its Git is done.
#[derive(Debug)]
pub(crate) struct OpenEntry {
    pub entry: Entry,
    pub running_lock: Held,
    /// Whether the entry must survive a power cut, since it holds the way back to something.
    pub is_durable: bool,
    journal: Journal,
}

impl Journal {
    /// The journal of `repo`.
    pub fn of(repo: &Repo) -> Self {
        Self {
            folder: repo.state_dir(),
            sharing: Sharing::of(repo.config()),
            common_dir: repo.common_dir().to_owned(),
        }
    }

    pub(super) fn finished(&self) -> Utf8PathBuf {
        self.folder.join("journal")
    }

    pub(super) fn unfinished(&self) -> Utf8PathBuf {
        self.folder.join("open")
    }

    pub(super) fn kept(&self) -> Utf8PathBuf {
        self.folder.join("kept")
    }

    pub(super) fn version_1_copies(&self) -> Utf8PathBuf {
        self.folder.join("saved")
    }

    pub(crate) fn store(&self) -> Store {
        Store { folder: self.folder.join("store"), sharing: self.sharing }
    }

    fn running_lock_path(&self, id: &OperationId) -> Utf8PathBuf {
        self.unfinished().join(format!("{id}.live"))
    }

    /// The files that operation `id` saved.
    pub fn saved_files(&self, id: &OperationId) -> SavedFiles {
        let empty = |_| self.saved_files_with(id, Default::default());
        self.entry(id).map_or_else(empty, |entry| self.saved_files_of(&entry))
    }

    /// The files that `entry` saved.
    pub fn saved_files_of(&self, entry: &Entry) -> SavedFiles {
        let mut saved = self.saved_files_with(&entry.id, entry.blobs.clone());
        let has_kept = entry.changes.iter().any(|change| change.kept_worktree().is_some());
        // An undo took the worktree, and the undo of that has moved it aside again.
        if has_kept && !saved.kept.exists() {
            let mut keepers = ids_in(&self.kept(), "").into_iter();
            if let Some(keeper) = keepers.find(|keeper| self.redoes(keeper, &entry.id)) {
                saved.kept = self.kept().join(keeper.as_str());
            }
        }
        saved
    }

    /// Whether a chain of undos leads from `later` back to `earlier`.
    fn redoes(&self, later: &OperationId, earlier: &OperationId) -> bool {
        let undone = |id: &OperationId| self.entry(id).ok()?.undoes.filter(|undone| undone < id);
        std::iter::successors(undone(later), undone).any(|id| id == *earlier)
    }

    pub(crate) fn saved_files_with(
        &self,
        id: &OperationId,
        blobs: super::saved_files::Blobs,
    ) -> SavedFiles {
        let mut folders = self.store().folders();
        folders.push(self.version_1_copies().join(id.as_str()));
        SavedFiles { folders, blobs, kept: self.kept().join(id.as_str()) }
    }

    /// The place in which operation `id` is to keep the worktree called `name`.
    pub(crate) fn make_room_for(&self, id: &OperationId, name: &RepoPath) -> Result<KeptWorktree> {
        let made = self.sharing.create_folder(self.kept().as_ref()).doing("make", self.kept());
        made.map_err(super::unavailable)?;
        Ok(self.saved_files_with(id, Default::default()).worktree(name))
    }

    /// The ids of all entries, newest first.
    pub fn ids(&self) -> Vec<OperationId> {
        let mut ids =
            [self.unfinished(), self.finished()].map(|folder| ids_in(&folder, ".json")).concat();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids.dedup();
        ids
    }

    /// Reads an entry, finished or not.
    pub fn entry(&self, id: &OperationId) -> Result<Entry> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(Code::OperationNotFound, format_args!("operation {id} {why}"))
                .with_fact("operationId", id)
        };
        let read = |folder: Utf8PathBuf| fs::read(file_of(&folder, id));
        let json = match read(self.unfinished()).or_else(|_| read(self.finished())) {
            Ok(json) => json,
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                return Err(refuse(&"is not in the journal; it may have expired"));
            }
            Err(cause) => return Err(refuse(&format_args!("can't be read: {cause}"))),
        };
        let damaged = |cause| refuse(&format_args!("has a damaged journal entry: {cause}"));
        match serde_json::from_slice(&json).map_err(damaged)? {
            // Version 2 only added to version 1.
            Versioned { version: 1..=VERSION } => {
                let mut entry = serde_json::from_slice::<Entry>(&json).map_err(damaged)?;
                if entry.id != *id {
                    return Err(refuse(&"has the journal entry of another"));
                }
                entry.version = VERSION;
                entry.relocate(&self.common_dir);
                Ok(entry)
            }
            Versioned { version } => {
                Err(refuse(&format_args!("was recorded in format {version}, by a newer BranchMe"))
                    .with_hint("Upgrade BranchMe to read or undo it."))
            }
        }
    }

    /// The unfinished entries that can be read, oldest first. Their callers may still be at work.
    pub fn open_entries(&self) -> impl Iterator<Item = Entry> + '_ {
        let mut ids = ids_in(&self.unfinished(), ".json");
        ids.sort_unstable();
        ids.into_iter()
            .filter_map(|id| self.entry(&id).ok())
            .filter(|entry| self.is_open(&entry.id))
    }

    fn is_open(&self, id: &OperationId) -> bool {
        file_of(&self.unfinished(), id).exists()
    }

    /// Whether the caller of operation `id`, or a Git that it started, is still at work.
    pub fn is_running(&self, id: &OperationId) -> bool {
        File::open(self.running_lock_path(id)).is_ok_and(|running_lock| {
            match running_lock.try_lock_shared() {
                Ok(()) => {
                    drop(Held(running_lock));
                    false
                }
                Err(_) => true,
            }
        })
    }

    /// The entries whose caller died, oldest first.
    pub fn abandoned(&self) -> Vec<Entry> {
        self.open_entries()
            .filter(|entry| !self.is_running(&entry.id) && self.is_open(&entry.id))
            .collect()
    }

    /// Takes the entry's lock, or returns `None` while another has it. Nothing is recorded yet.
    pub(crate) fn claim(&self, entry: &Entry) -> Result<Option<OpenEntry>> {
        let path = self.running_lock_path(&entry.id);
        let running_lock = self.sharing.open(path.as_ref()).doing("write", &path)?;
        match running_lock.try_lock() {
            Ok(()) => Ok(Some(OpenEntry {
                entry: entry.clone(),
                running_lock: Held(running_lock),
                is_durable: self.is_open(&entry.id),
                journal: self.clone(),
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).doing("lock", &path),
        }
    }
}

impl OpenEntry {
    /// Whether the entry is on disk and unfinished.
    pub(crate) fn is_open(&self) -> bool {
        self.journal.is_open(&self.entry.id)
    }

    /// Replaces the file in one step, and returns its size.
    pub(crate) fn write(&self) -> Result<u64> {
        let folder = self.journal.unfinished();
        let json = serde_json::to_vec(&self.entry).doing("encode an entry for", &folder)?;
        let mut draft = NamedTempFile::with_prefix_in(format!("{}.", self.entry.id), &folder)
            .doing("write to", &folder)?;
        draft.write_all(&json).doing("write to", &folder)?;
        self.journal.sharing.share(draft.path());
        if self.is_durable {
            draft.as_file().sync_data().doing("write to", &folder)?;
        }
        draft.persist(file_of(&folder, &self.entry.id)).doing("write to", &folder)?;
        Ok(json.len() as u64)
    }

    /// Writes the entry before its operation goes on to destroy something.
    pub(crate) fn announce(&self) -> Result<()> {
        let folder = self.journal.unfinished();
        self.write()?;
        if self.is_durable {
            platform::flush_folder(folder.as_ref()).doing("flush", &folder)?;
        }
        Ok(())
    }

    /// Files the entry among the finished ones, and returns its size.
    pub(crate) fn close(&mut self, ending: Ending) -> Result<u64> {
        self.entry.ending = Some(ending);
        self.entry.changes.retain(Change::is_worth_keeping);
        self.entry.changes.iter_mut().for_each(Change::compact);
        let size = self.write()?;
        self.file_away()?;
        Ok(size)
    }

    pub(crate) fn file_away(&self) -> Result<()> {
        let (id, finished) = (&self.entry.id, self.journal.finished());
        (self.journal.sharing.create_folder(finished.as_ref()))
            .and_then(|()| {
                fs::rename(file_of(&self.journal.unfinished(), id), file_of(&finished, id))
            })
            .doing("write to", &finished)
    }

    /// Forgets an operation that changed nothing.
    pub(crate) fn discard(&self) {
        let _ = fs::remove_file(file_of(&self.journal.unfinished(), &self.entry.id));
        self.journal.worktrees_kept_by(&self.entry.id).for_each(|kept| kept.delete_if_vacated());
    }
}

impl Drop for OpenEntry {
    fn drop(&mut self) {
        if !self.is_open() {
            let _ = fs::remove_file(self.journal.running_lock_path(&self.entry.id));
        }
    }
}

pub(super) fn file_of(folder: &Utf8Path, id: &OperationId) -> Utf8PathBuf {
    folder.join(format!("{id}.json"))
}

pub(super) fn ids_in(folder: &Utf8Path, suffix: &str) -> Vec<OperationId> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| file.file_name().to_str()?.strip_suffix(suffix)?.parse().ok()).collect()
}
