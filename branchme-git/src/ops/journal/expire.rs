use std::time::Duration;

use serde::Serialize;

use crate::checkpoint::Timelines;
use crate::journal::{Holdings, Journal};
use crate::{Code, Effect, Error, Lock, Operation, Plan, Repo, Result, Transaction};

/// Expires old journal entries and checkpoints now. Every change does that when it is due, so this is seldom needed.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Expire {
    /// Whether every finished entry and checkpoint goes, whatever its age. Nothing can be undone afterwards, so
    /// the [`Host`](crate::Host) must say yes.
    pub all: bool,
    /// Whether the user has agreed to that already.
    pub is_confirmed: bool,
}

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

impl Expire {
    /// Expires every finished entry.
    pub fn all(is_confirmed: bool) -> Self {
        Self { all: true, is_confirmed }
    }
}

impl Operation for Expire {
    const NAME: &'static str = "gc";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Expired;
    type Outcome = Expired;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(Vec::new())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Expired>> {
        if !self.all {
            return Ok(Plan::new("expire old journal entries", Expired::default()));
        }
        let held = Journal::of(repo).holdings();
        let summary = format!("delete all that is held for undo, for good: {held}");
        let refusal = (!self.is_confirmed && held.bytes > 0).then(|| {
            Error::new(Code::NotConfirmed, format_args!("nobody could be asked to {summary}"))
        });
        Ok(Plan::new(summary, Expired::default()).unless_confirmed(refusal))
    }

    fn apply(&self, tx: &mut Transaction<'_>, expired: &mut Expired) -> Result<()> {
        let journal = Journal::of(tx.repo());
        let before = journal.holdings();
        let mut limits = tx.settings().checkpoints;
        if self.all {
            limits.age = Duration::ZERO;
        }
        Timelines::of(tx.repo()).expire(&limits, tx.repo().environment().now());
        let removed =
            tx.sweep(if self.all { Duration::ZERO } else { tx.settings().journal_age })?;
        let Holdings { operations: kept, bytes: kept_bytes } = journal.holdings();
        let removed_bytes = before.bytes.saturating_sub(kept_bytes);
        *expired = Expired { removed, removed_bytes, kept, kept_bytes };
        for folder in journal.orphaned_folders().into_iter().filter(|_| self.all) {
            tx.warn(format_args!("{folder} holds files that only their owner can delete"));
        }
        Ok(())
    }

    fn verify(&self, _: &Repo, expired: &Expired) -> Result<Expired> {
        Ok(*expired)
    }
}
