//! Deletes old entries, and the content that only they needed.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::entries::{file_of, ids_in};
use super::kept::KeptWorktree;
use super::{Journal, OperationId};
use crate::{Settings, checkpoint, folders, text};

/// How often an ordinary change looks at every entry, and how long half-written files are left alone.
const INTERVAL: Duration = Duration::from_secs(60 * 60);
/// The size limit expires no entry that is younger, so an id that was just printed works.
const GRACE: Duration = Duration::from_secs(24 * 60 * 60);

/// How much the journal holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Holdings {
    /// Finished entries.
    pub operations: usize,
    /// Their size, with saved files, those of checkpoints, and what is kept of removed worktrees.
    pub bytes: u64,
}

impl std::fmt::Display for Holdings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", text::count(self.operations, "operation"), super::size(self.bytes))
    }
}

/// A running total, so that each change need not measure the journal. It is updated without
/// a lock: a lost update only leaves the work to the next sweep.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    swept_at: SystemTime,
    bytes: u64,
}

/// What a sweep removed.
pub(crate) struct Swept {
    /// How many entries went.
    pub removed: usize,
    /// No entry needs a commit that was pinned before this time.
    pub oldest_needed: SystemTime,
}

impl Journal {
    /// Adds `added` bytes to the running total, unless a sweep is due: then it returns `false`.
    pub(crate) fn try_count(&self, added: u64, settings: &Settings, now: SystemTime) -> bool {
        let Settings { journal_age, journal_size, .. } = *settings;
        let can_wait = |usage: &Usage| {
            let age = now.duration_since(usage.swept_at);
            // A journal that the last sweep left over the limit has only young entries.
            let passes_limit =
                usage.bytes <= journal_size && usage.bytes.saturating_add(added) > journal_size;
            age.is_ok_and(|age| age < INTERVAL.min(journal_age)) && !passes_limit
        };
        let Some(usage) = self.usage().filter(can_wait) else { return false };
        self.note(&Usage { bytes: usage.bytes + added, ..usage });
        true
    }

    /// Expires the entries that are older than `age`, and the oldest others while the journal
    /// holds more than `limit` bytes. The `current` operation's entry always stays.
    pub(crate) fn sweep(
        &self,
        age: Duration,
        limit: u64,
        now: SystemTime,
        current: &OperationId,
    ) -> Swept {
        let is_older =
            |id: &OperationId, age| now.duration_since(id.time()).is_ok_and(|since| since >= age);

        let entries = self.sizes();
        // Going a little below the limit spares the next calls a sweep each.
        let is_full = entries.iter().map(|(_, size)| size).sum::<u64>() > limit;
        let room = if is_full { limit / 10 * 9 } else { u64::MAX };

        let (mut removed, mut bytes, mut oldest_kept) = (0, 0, now);
        for (id, size) in &entries {
            // A removed worktree was on the disk already, so it takes no room that wasn't taken.
            let is_spared = !is_older(id, GRACE) || self.kept().join(id.as_str()).exists();
            let fits = removed == 0 && bytes + size <= room;
            if id == current || !is_older(id, age) && (is_spared || fits) {
                (bytes, oldest_kept) = (bytes + size, id.time());
            } else if fs::remove_file(file_of(&self.finished(), id)).is_ok() {
                removed += 1;
                self.delete_files_of(id);
            }
        }
        self.remove_leftovers(|id| is_older(id, INTERVAL.min(age)), |id| is_older(id, age));
        self.sweep_store();
        self.note(&Usage { swept_at: now, bytes });

        let open = ids_in(&self.unfinished(), ".live");
        let oldest_needed = open.iter().map(OperationId::time).fold(oldest_kept, SystemTime::min);
        Swept { removed, oldest_needed }
    }

    /// The folders of removed worktrees that are left although their entry is gone.
    pub(crate) fn orphaned_folders(&self) -> Vec<Utf8PathBuf> {
        let orphans = ids_in(&self.kept(), "").into_iter().filter(|id| self.is_orphan(id));
        orphans.map(|id| self.kept().join(id.as_str())).collect()
    }

    /// Measures all that is held for undo.
    pub fn holdings(&self) -> Holdings {
        let kept = ids_in(&self.kept(), "").into_iter().flat_map(|id| self.worktrees_kept_by(&id));
        let copies = [self.finished(), self.store().folder, self.version_1_copies()];
        let copies = copies.iter().map(|folder| folders::size(folder.as_ref()));
        Holdings {
            operations: ids_in(&self.finished(), ".json").len(),
            bytes: kept.map(|kept| kept.size()).chain(copies).sum(),
        }
    }

    fn usage(&self) -> Option<Usage> {
        serde_json::from_slice(&fs::read(self.folder.join("usage.json")).ok()?).ok()
    }

    fn note(&self, usage: &Usage) {
        let file = self.folder.join("usage.json");
        let _ = fs::write(&file, serde_json::to_vec(usage).unwrap_or_default());
        self.sharing.share(file.as_ref());
    }

    /// The finished entries, newest first, each with its size and that of the copies which no
    /// newer one needs.
    fn sizes(&self) -> Vec<(OperationId, u64)> {
        let files = self.store().files().into_iter();
        let mut uncounted: HashMap<_, _> = files
            .filter_map(|(file, size)| Some((file.file_stem()?.as_encoded_bytes().to_vec(), size)))
            .collect();
        let mut ids = ids_in(&self.finished(), ".json");
        ids.sort_unstable_by(|a, b| b.cmp(a));
        let sized = |id: OperationId| {
            let json = fs::read(file_of(&self.finished(), &id)).unwrap_or_default();
            let shared: u64 = digests(&json).filter_map(|name| uncounted.remove(name)).sum();
            let own = folders::size(self.version_1_copies().join(id.as_str()).as_ref());
            (id, json.len() as u64 + shared + own)
        };
        ids.into_iter().map(sized).collect()
    }

    pub(super) fn worktrees_kept_by(
        &self,
        id: &OperationId,
    ) -> impl Iterator<Item = KeptWorktree> + use<> {
        KeptWorktree::all_in(&self.kept().join(id.as_str()))
    }

    fn delete_files_of(&self, id: &OperationId) {
        self.worktrees_kept_by(id).for_each(|kept| kept.delete());
        let _ = fs::remove_dir(self.kept().join(id.as_str()));
        folders::delete(self.version_1_copies().join(id.as_str()).as_ref());
    }

    fn is_orphan(&self, id: &OperationId) -> bool {
        let is_in = |folder: &Utf8Path| file_of(folder, id).exists();
        !self.is_running(id) && !is_in(&self.unfinished()) && !is_in(&self.finished())
    }

    /// Removes what belongs to no entry. A removed worktree's files stay until they expire even then.
    fn remove_leftovers(
        &self,
        is_stale: impl Fn(&OperationId) -> bool,
        has_expired: impl Fn(&OperationId) -> bool,
    ) {
        let saved = [self.kept(), self.version_1_copies()].map(|it| ids_in(&it, "")).concat();
        for id in saved.iter().filter(|id| has_expired(id) && self.is_orphan(id)) {
            self.delete_files_of(id);
        }
        for file in self.unfinished().read_dir_utf8().into_iter().flatten().flatten() {
            let id = file.file_name().split('.').next().and_then(|id| id.parse().ok());
            if id.is_some_and(|id| is_stale(&id) && self.is_orphan(&id)) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// Deletes the content that no entry and no checkpoint names. If that can't be told, or a writer
    /// is at work, it deletes nothing and returns `None`.
    pub(crate) fn sweep_store(&self) -> Option<()> {
        let store = self.store();
        if !store.folder.exists() {
            return Some(());
        }
        let _writers_wait = store.lock_for_sweep()?;
        let mut named = HashSet::new();
        // An entry moves from the first folder to the second, so this order misses none.
        for folder in [self.unfinished(), self.finished()] {
            let files = match fs::read_dir(folder) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                files => files.ok()?,
            };
            for file in files {
                match fs::read(file.ok()?.path()) {
                    Ok(json) => named.extend(digests(&json).map(<[u8]>::to_vec)),
                    Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                    // Another user's entry names content in that user's folder.
                    Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {}
                    Err(_) => return None,
                }
            }
        }
        for log in checkpoint::logs_in(&self.folder).ok()? {
            match fs::read(log) {
                Ok(json) => named.extend(digests(&json).map(<[u8]>::to_vec)),
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(_) => return None,
            }
        }
        for (file, _) in store.files() {
            if !named.contains(file.file_stem()?.as_encoded_bytes()) {
                let _ = fs::remove_file(file);
            }
        }
        Some(())
    }
}

/// The strings in `json` that may name stored content. They are found without parsing, so that
/// a damaged entry, or one from a newer release, keeps its content too.
fn digests(json: &[u8]) -> impl Iterator<Item = &[u8]> {
    json.split(|byte| *byte == b'"').filter(|word| word.len() == 64)
}
