//! Deletes old checkpoints, and thins the others while they take too much room.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::log::History;
use super::{CheckpointId, Limits, Timeline, Timelines};
use crate::journal::FileState;
use crate::note::Note;
use crate::{Result, folders};

/// How often checkpoints expire while they are within the size limit.
const INTERVAL: Duration = Duration::from_secs(60 * 60);
/// How long expiry waits for a lock. What it can't get is left for the next time.
const WAIT: Duration = Duration::from_secs(1);
/// The newest few of each worktree have what the last commands destroyed, and so outlast landmarks.
const RECENT: usize = 2;

/// A running total that is never too low, so that each checkpoint need not measure all the others.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    swept_at: Option<SystemTime>,
    bytes: u64,
}

/// Checkpoints go in this order, and within each rank the oldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Expired,
    Ordinary,
    Landmark,
    Recent,
    /// It was taken by the caller just now, and never goes.
    Current,
}

/// One worktree's checkpoints, as expiry sees them.
struct Measured {
    timeline: Timeline,
    history: History,
    /// When the worktree was last seen to be as in the newest one.
    seen_at: Option<SystemTime>,
    log_size: u64,
    /// Each piece of content, and the positions of the records that need it.
    needs: Vec<(String, Range<usize>)>,
}

impl Timelines {
    /// Adds `bytes` to the running total, and says whether expiry is due.
    pub(super) fn count(&self, bytes: u64, limits: &Limits, now: SystemTime) -> bool {
        self.update_usage(|usage| {
            usage.bytes = usage.bytes.saturating_add(bytes);
            let since = usage.swept_at.and_then(|then| now.duration_since(then).ok());
            usage.bytes > limits.total_size || since.is_none_or(|since| since >= INTERVAL)
        })
        .unwrap_or(true)
    }

    fn update_usage<T>(&self, update: impl FnOnce(&mut Usage) -> T) -> Option<T> {
        let mut note = Note::lock(&self.folder.join("usage.json"), WAIT).ok()?;
        let mut usage = note.read();
        let result = update(&mut usage);
        note.write(&usage).ok().map(|()| result)
    }

    /// Deletes the checkpoints that are past `limits`.
    pub(crate) fn expire(&self, limits: &Limits, now: SystemTime) {
        if self.folder.exists() {
            self.expire_sparing(None, limits, now);
        }
    }

    /// [`Self::expire`], where the newest checkpoint of `current` stays whatever the limits are.
    pub(super) fn expire_sparing(
        &self,
        current: Option<&Timeline>,
        limits: &Limits,
        now: SystemTime,
    ) {
        let Ok(_alone) = Note::lock(&self.folder.join("expiry.lock"), Duration::ZERO) else {
            return;
        };
        let counted = self.update_usage(|usage| usage.bytes).unwrap_or_default();
        let all = Vec::from_iter(self.all().into_iter().flat_map(Measured::read));
        let sizes: HashMap<String, u64> = (self.journal.store().files().into_iter())
            .filter_map(|(file, size)| Some((file.file_stem()?.to_str()?.to_owned(), size)))
            .collect();

        let mut order = Vec::from_iter(all.iter().flat_map(|it| it.ranked(current, limits, now)));
        order.retain(|(rank, _)| *rank != Rank::Current);
        order.sort();
        let first = |count: usize| HashSet::from_iter(order[..count].iter().map(|(_, id)| id));
        let size_without = |count| size_without(&all, &first(count), &sizes);
        let mut count = order.partition_point(|(rank, _)| *rank == Rank::Expired);
        if size_without(count) > limits.total_size {
            let counts = Vec::from_iter(count..order.len());
            count +=
                counts.partition_point(|count| size_without(*count) > limits.size_after_expiry());
        }

        let (going, left) = (first(count), size_without(count));
        let failures = all.into_iter().filter_map(|it| it.remove(&going, limits, now).err());
        let failures = failures.inspect(|error| tracing::warn!("expiry failed: {error}")).count();
        if self.journal.sweep_store().is_some() && failures == 0 {
            self.update_usage(|usage| {
                // What others have counted meanwhile may not have been measured.
                usage.bytes = left + usage.bytes.saturating_sub(counted);
                usage.swept_at = Some(now);
            });
        }
    }
}

/// How much room `all` take once those that are `going` are gone.
fn size_without(
    all: &[Measured],
    going: &HashSet<&CheckpointId>,
    sizes: &HashMap<String, u64>,
) -> u64 {
    let (mut needed, mut logs) = (HashSet::new(), 0);
    for Measured { history, needs, log_size, .. } in all {
        let positions = history.records.iter().enumerate();
        let staying =
            Vec::from_iter(positions.filter(|(_, it)| !going.contains(&it.id)).map(|it| it.0));
        let has_one_in = |range: &Range<usize>| {
            staying
                .get(staying.partition_point(|it| *it < range.start))
                .is_some_and(|it| *it < range.end)
        };
        needed
            .extend(needs.iter().filter(|(_, range)| has_one_in(range)).map(|(sha256, _)| sha256));
        logs += (log_size * staying.len() as u64)
            .checked_div(history.records.len() as u64)
            .unwrap_or(0);
    }
    logs + needed.into_iter().filter_map(|sha256| sizes.get(sha256)).sum::<u64>()
}

impl Measured {
    fn read(timeline: Timeline) -> Result<Self> {
        let seen_at = timeline.last_event().map(|(_, time)| time);
        let history = timeline.history()?;
        let (mut needs, mut open) = (Vec::<(String, Range<usize>)>::new(), HashMap::new());
        for (position, record) in history.records.iter().enumerate() {
            let files = record.delta.files.iter().map(|(path, file)| match file {
                Some(FileState::File { sha256, .. }) => (Ok(path), Some(sha256)),
                _ => (Ok(path), None),
            });
            let blobs =
                record.delta.blobs.iter().map(|(blob, sha256)| (Err(blob), sha256.as_ref()));
            for (key, sha256) in files.chain(blobs) {
                if let Some(replaced) = open.remove(&key).and_then(|it: usize| needs.get_mut(it)) {
                    replaced.1.end = position;
                }
                if let Some(sha256) = sha256 {
                    open.insert(key, needs.len());
                    needs.push((sha256.clone(), position..usize::MAX));
                }
            }
        }
        Ok(Self { timeline, seen_at, log_size: history.length, needs, history })
    }

    fn ranked(
        &self,
        current: Option<&Timeline>,
        limits: &Limits,
        now: SystemTime,
    ) -> Vec<(Rank, CheckpointId)> {
        let records = &self.history.records;
        let rank = |(position, record): (usize, &super::Record)| {
            let (next, newer) = (records.get(position + 1), records.len() - 1 - position);
            // A checkpoint ages only once it has stopped being the worktree's state.
            let held_until = next.map(|next| next.id.time()).or(self.seen_at);
            let rank = match held_until.unwrap_or(record.id.time()) {
                _ if newer == 0 && current.is_some_and(|it| it.is(&self.timeline)) => Rank::Current,
                time if is_past(time, limits, now) => Rank::Expired,
                _ if newer < RECENT => Rank::Recent,
                _ if record.is_landmark => Rank::Landmark,
                _ => Rank::Ordinary,
            };
            (rank, record.id.clone())
        };
        records.iter().enumerate().map(rank).collect()
    }

    /// Takes the checkpoints that are `going` out of the log, and the lines that can't be read.
    fn remove(
        self,
        going: &HashSet<&CheckpointId>,
        limits: &Limits,
        now: SystemTime,
    ) -> Result<()> {
        let Self { timeline, history, seen_at, .. } = self;
        // A folder without an event may have been made just now, for its first one.
        let made_at = || timeline.folder.metadata().and_then(|folder| folder.modified()).ok();
        let is_idle = seen_at.or_else(made_at).is_none_or(|time| is_past(time, limits, now));
        let has_some_going = history.records.iter().any(|record| going.contains(&record.id));
        if !has_some_going && history.lost == 0 && !(history.records.is_empty() && is_idle) {
            return Ok(());
        }
        let mut lock = Note::lock(&timeline.activity_file(), WAIT)?;
        let history = timeline.history()?;
        // An event since may have found nothing changed, and so relies on the newest one.
        let is_in_use = lock.read::<Activity>().last.map(|(_, time)| time) != seen_at;
        let spared = history.records.last().filter(|_| is_in_use).map(|record| record.id.clone());
        let is_kept = |id: &CheckpointId| !going.contains(id) || spared.as_ref() == Some(id);
        if is_idle && !is_in_use && !history.records.iter().any(|record| is_kept(&record.id)) {
            folders::delete(timeline.folder.as_ref());
            return Ok(());
        }
        for draft in timeline.folder.read_dir_utf8().into_iter().flatten().flatten() {
            if draft.file_name().starts_with(".tmp") {
                let _ = fs::remove_file(draft.path());
            }
        }
        history.rewrite(&timeline.log_file(), |record| is_kept(&record.id))
    }
}

fn is_past(time: SystemTime, limits: &Limits, now: SystemTime) -> bool {
    limits.age.is_zero() || now.duration_since(time).is_ok_and(|since| since >= limits.age)
}
