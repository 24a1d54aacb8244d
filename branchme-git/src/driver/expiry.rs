//! Expires old journal entries, and unpins the commits that only they needed.

use std::time::Duration;

use crate::checkpoint::Timelines;
use crate::journal::Journal;
use crate::{Result, Transaction};

impl Transaction<'_> {
    /// Counts the bytes that this operation `added` to the journal, and sweeps if that is due.
    pub(super) fn expire_if_due(&self, added: u64) {
        let (settings, now) = (self.settings(), self.repo().environment().now());
        if Journal::of(self.repo()).try_count(added, settings, now) {
            return;
        }
        Timelines::of(self.repo()).expire(&settings.checkpoints, now);
        if let Err(error) = self.sweep(settings.journal_age) {
            tracing::warn!("expiry failed: {error}");
        }
    }

    /// Expires the entries that are older than `age`, and past the size limit the oldest others.
    /// Returns how many went.
    pub(crate) fn sweep(&self, age: Duration) -> Result<usize> {
        let (limit, now) = (self.settings().journal_size, self.repo().environment().now());
        let swept = Journal::of(self.repo()).sweep(age, limit, now, self.id());
        if swept.removed > 0 {
            self.unpin_before(swept.oldest_needed)?;
        }
        Ok(swept.removed)
    }
}
