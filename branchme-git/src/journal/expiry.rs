use std::fs;
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::store::{file_of, ids_in};
use super::{Journal, OperationId};
use crate::{Effect, Lock, Operation, Plan, Repo, Result, Settings, Transaction};

/// How often a passing call looks at every entry, and how long half-written files are left alone.
const INTERVAL: Duration = Duration::from_secs(60 * 60);

/// Expires old journal entries now. Changes do it in passing, so this is seldom needed.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Expire;

/// What expiry removed and left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Expired {
    /// Entries removed.
    pub removed: usize,
    /// Their size, saved files included.
    pub removed_bytes: u64,
    /// Entries left.
    pub kept: usize,
    /// Their size, saved files included.
    pub kept_bytes: u64,
}

impl Operation for Expire {
    const NAME: &'static str = "gc";
    type Work = Expired;
    type Outcome = Expired;

    fn effects(&self) -> Vec<Effect> {
        vec![Effect::Change, Effect::Destroy]
    }

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(Vec::new())
    }

    fn plan(&self, _: &Repo) -> Result<Plan<Expired>> {
        Ok(Plan::new("expire old journal entries", Expired::default()))
    }

    fn apply(&self, tx: &mut Transaction<'_>, expired: &mut Expired) -> Result<()> {
        *expired = tx.sweep()?;
        Ok(())
    }

    fn verify(&self, _: &Repo, expired: &Expired) -> Result<Expired> {
        Ok(*expired)
    }
}

/// A running total, so that a passing call need not measure the journal. It is updated without
/// a lock: a lost update only leaves the work to the next sweep.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    swept_at: SystemTime,
    bytes: u64,
}

impl Transaction<'_> {
    /// Counts `added` bytes, and sweeps if that is due.
    pub(crate) fn expire_in_passing(&self, added: u64) {
        let journal = Journal::of(self.repo());
        let Settings { journal_age, journal_size, .. } = *self.settings();
        let is_recent = |usage: &Usage| {
            let age = self.repo().environment().now().duration_since(usage.swept_at);
            age.is_ok_and(|age| age < INTERVAL.min(journal_age))
        };
        match journal
            .usage()
            .filter(|usage| is_recent(usage) && usage.bytes.saturating_add(added) <= journal_size)
        {
            Some(usage) => journal.note(&Usage { bytes: usage.bytes + added, ..usage }),
            None => {
                drop(self.sweep().inspect_err(|error| tracing::warn!("expiry failed: {error}")));
            }
        }
    }

    fn sweep(&self) -> Result<Expired> {
        let (journal, settings) = (Journal::of(self.repo()), self.settings());
        let now = self.repo().environment().now();
        let is_older =
            |id: &OperationId, age| now.duration_since(id.time()).is_ok_and(|since| since >= age);

        let mut ids = ids_in(&journal.finished(), ".json");
        ids.sort_unstable_by(|a, b| b.cmp(a));
        let sizes: Vec<u64> = ids.iter().map(|id| journal.size_of(id)).collect();
        // Going a little below the limit spares the next calls a sweep each.
        let is_full = sizes.iter().sum::<u64>() > settings.journal_size;
        let room = if is_full { settings.journal_size / 10 * 9 } else { u64::MAX };

        let mut expired = Expired::default();
        let mut oldest_kept = now;
        for (id, size) in ids.iter().zip(sizes) {
            let fits = expired.kept == 0 || expired.kept_bytes + size <= room;
            if id == self.id()
                || (expired.removed == 0 && fits && !is_older(id, settings.journal_age))
            {
                (expired.kept, expired.kept_bytes) = (expired.kept + 1, expired.kept_bytes + size);
                oldest_kept = id.time();
            } else {
                (expired.removed, expired.removed_bytes) =
                    (expired.removed + 1, expired.removed_bytes + size);
                let _ = fs::remove_file(file_of(&journal.finished(), id));
                let _ = fs::remove_dir_all(journal.vault(id).folder);
            }
        }
        journal.remove_leftovers(|id| is_older(id, INTERVAL));
        journal.note(&Usage { swept_at: now, bytes: expired.kept_bytes });

        if expired.removed > 0 {
            let oldest_open =
                ids_in(&journal.unfinished(), ".live").iter().map(OperationId::time).min();
            self.unpin_before(oldest_open.map_or(oldest_kept, |open| open.min(oldest_kept)))?;
        }
        Ok(expired)
    }
}

impl Journal {
    fn usage(&self) -> Option<Usage> {
        serde_json::from_slice(&fs::read(self.folder.join("usage.json")).ok()?).ok()
    }

    fn note(&self, usage: &Usage) {
        let _ = fs::write(
            self.folder.join("usage.json"),
            serde_json::to_vec(usage).unwrap_or_default(),
        );
    }

    fn size_of(&self, id: &OperationId) -> u64 {
        let saved = fs::read_dir(self.vault(id).folder).into_iter().flatten().flatten();
        let files =
            saved.map(|file| file.metadata()).chain([fs::metadata(file_of(&self.finished(), id))]);
        files.flatten().map(|file| file.len()).sum()
    }

    /// Removes what calls left that were killed before their entry was written.
    fn remove_leftovers(&self, is_old: impl Fn(&OperationId) -> bool) {
        let is_orphan = |id: &OperationId| {
            let is_in = |folder: &Utf8Path| file_of(folder, id).exists();
            is_old(id)
                && !self.is_running(id)
                && !is_in(&self.unfinished())
                && !is_in(&self.finished())
        };
        for id in ids_in(&self.vaults(), "").iter().filter(|id| is_orphan(id)) {
            let _ = fs::remove_dir_all(self.vault(id).folder);
        }
        for file in self.unfinished().read_dir_utf8().into_iter().flatten().flatten() {
            if file
                .file_name()
                .split('.')
                .next()
                .and_then(|id| id.parse().ok())
                .is_some_and(|id| is_orphan(&id))
            {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}
