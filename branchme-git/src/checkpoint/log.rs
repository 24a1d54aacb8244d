//! A worktree's checkpoints on disk: one line of JSON each, oldest first.
//!
//! A line has only what changed since the one before, so that a checkpoint costs a few hundred bytes
//! however much is uncommitted.

use std::fs::{self, File};
use std::io::{ErrorKind, Seek, SeekFrom, Write};
use std::ops::ControlFlow;

use bstr::ByteSlice;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::snapshot::{Delta, Snapshot};
use super::{CheckpointId, Event};
use crate::{Code, Error, IoContext, Result};

/// The format that this release writes.
pub(super) const VERSION: u32 = 1;

/// One checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    pub version: u32,
    pub id: CheckpointId,
    /// The checkpoint that `delta` starts from; `None` if it starts from nothing.
    pub parent: Option<CheckpointId>,
    /// Why it was taken.
    pub event: Event,
    /// The command or edit that ran since the parent, if that is known and isn't `event` itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_by: Option<Event>,
    /// Whether it stood at a prompt, or was asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_landmark: bool,
    /// Whether the parent became a landmark after it was written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub parent_is_landmark: bool,
    pub delta: Delta,
}

impl Record {
    /// The command or edit behind its changes, if that is known.
    pub(crate) fn made_by(&self) -> Option<&Event> {
        if self.event.cause.has_ended() { Some(&self.event) } else { self.changed_by.as_ref() }
    }
}

/// All that can be read of a log.
#[derive(Default)]
pub(crate) struct History {
    /// Oldest first. Each delta starts from the record before, whatever `parent` says.
    pub records: Vec<Record>,
    /// How many lines are damaged, or build on a damaged one.
    pub lost: usize,
    /// Where the last whole line ends. A kill or a full disk may have left part of another.
    pub(super) length: u64,
    /// Whether the last whole line could be read, so that another may build on it.
    pub(super) ends_well: bool,
}

impl History {
    pub(super) fn read(log: &Utf8Path) -> Result<Self> {
        let bytes = match fs::read(log) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.doing("read", log)?,
        };
        Self::of(&bytes, log)
    }

    pub(crate) fn of(bytes: &[u8], log: &Utf8Path) -> Result<Self> {
        let mut history = Self::default();
        for line in bytes.lines_with_terminator().filter(|line| line.ends_with(b"\n")) {
            history.length += line.len() as u64;
            history.ends_well = parse(line, log)?.is_some_and(|record| history.push(record));
            history.lost += usize::from(!history.ends_well);
        }
        Ok(history)
    }

    /// Adds `record`, unless it builds on one that is lost.
    fn push(&mut self, mut record: Record) -> bool {
        match (self.records.last_mut(), &record.parent) {
            (Some(last), Some(parent)) if last.id == *parent => {
                last.is_landmark |= std::mem::take(&mut record.parent_is_landmark);
            }
            (_, Some(_)) => return false,
            (None, None) => {}
            (Some(_), None) => {
                let mut whole = Snapshot::default();
                whole.apply(record.delta);
                record.delta = whole.since(&self.newest());
            }
        }
        self.records.push(record);
        true
    }

    /// What the newest checkpoint holds.
    pub(crate) fn newest(&self) -> Snapshot {
        self.snapshot(self.records.len())
    }

    /// The checkpoint `id` and what it holds, if it is here.
    pub(crate) fn find(&self, id: &CheckpointId) -> Option<Snapshot> {
        Some(self.snapshot(self.records.iter().position(|record| record.id == *id)? + 1))
    }

    /// What the first `count` records add up to.
    fn snapshot(&self, count: usize) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.records[..count].iter().for_each(|record| drop(snapshot.apply(record.delta.clone())));
        snapshot
    }

    /// Shows `visit` each checkpoint, newest first, with what it holds and the delta that leads back
    /// to the one before.
    pub(crate) fn walk_back<T>(
        &self,
        mut visit: impl FnMut(&Record, &Snapshot, &Delta) -> Result<ControlFlow<T>>,
    ) -> Result<Option<T>> {
        let mut snapshot = Snapshot::default();
        let ways_back =
            Vec::from_iter(self.records.iter().map(|it| snapshot.apply(it.delta.clone())));
        for (record, way_back) in self.records.iter().zip(ways_back).rev() {
            if let ControlFlow::Break(found) = visit(record, &snapshot, &way_back)? {
                return Ok(Some(found));
            }
            snapshot.apply(way_back);
        }
        Ok(None)
    }

    /// Replaces `log` with the records that `is_kept`. What the others changed goes to their successors.
    pub(super) fn rewrite(self, log: &Utf8Path, is_kept: impl Fn(&Record) -> bool) -> Result<()> {
        let (mut lines, mut parent, mut skipped) = (Vec::new(), None, None::<Delta>);
        for mut record in self.records {
            if let Some(mut delta) = skipped.take() {
                delta.extend(record.delta);
                (record.delta, record.changed_by) = (delta, None);
            }
            if !is_kept(&record) {
                skipped = Some(record.delta);
                continue;
            }
            record.parent = parent.replace(record.id.clone());
            lines.extend(encode(&record, log)?);
        }
        let mut draft = NamedTempFile::new_in(log.parent().unwrap_or(log)).doing("write", log)?;
        // Unlike a new checkpoint, this replaces what was on the disk.
        draft.write_all(&lines).and_then(|()| draft.as_file().sync_data()).doing("write", log)?;
        draft.persist(log).map(drop).doing("write", log)
    }
}

/// `None` if the line is damaged.
fn parse(line: &[u8], log: &Utf8Path) -> Result<Option<Record>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let record = serde_json::from_slice::<Record>(line).ok();
    let stated = || Some(serde_json::from_slice::<Versioned>(line).ok()?.version);
    match record.as_ref().map(|record| record.version).or_else(stated) {
        Some(version) if version > VERSION => {
            let message =
                format_args!("{log} was written in format {version}, by a newer BranchMe");
            Err(Error::new(Code::CheckpointNotFound, message).with_hint("Upgrade BranchMe."))
        }
        _ => Ok(record),
    }
}

fn encode(record: &Record, log: &Utf8Path) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(record).doing("encode a checkpoint for", log)?;
    line.push(b'\n');
    Ok(line)
}

/// Writes `record` after the first `length` bytes of `log`, and returns the new length.
pub(super) fn append(log: &Utf8Path, length: u64, record: &Record) -> Result<u64> {
    let line = encode(record, log)?;
    let mut file =
        File::options().create(true).truncate(false).write(true).open(log).doing("open", log)?;
    file.set_len(length)
        .and_then(|()| file.seek(SeekFrom::Start(length)))
        .and_then(|_| file.write_all(&line))
        .doing("write", log)?;
    Ok(length + line.len() as u64)
}
