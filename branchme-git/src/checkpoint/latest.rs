//! The newest checkpoint of a worktree, kept beside its log so that the next one reads neither the
//! log nor the files that haven't changed. It may be deleted at any time.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::log::History;
use super::{CheckpointId, Snapshot};
use crate::platform::Stamp;
use crate::{IoContext, ObjectId, RepoPath, Result, folders};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Latest {
    /// `None` if there is no checkpoint to build on.
    pub id: Option<CheckpointId>,
    /// The length of the log that ends with that checkpoint.
    pub log_length: u64,
    pub snapshot: Snapshot,
    pub sightings: Sightings,
    /// A time before any of the sightings was made.
    pub seen_since: Option<SystemTime>,
}

/// How each file looked when it was read.
pub(super) type Sightings = BTreeMap<RepoPath, Sighting>;

/// A file's stat data, and the blob that it was found to equal. Without one it is in the snapshot.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sighting(pub Stamp, pub Option<ObjectId>);

impl Latest {
    /// Reads `file`, and falls back on `log` where the two don't agree.
    pub(super) fn read(file: &Utf8Path, log: &Utf8Path) -> Result<Self> {
        let parse = |json: Vec<u8>| serde_json::from_slice::<Self>(&json).ok();
        let mut noted = fs::read(file).ok().and_then(parse).unwrap_or_default();
        if noted.log_length == log.metadata().map_or(0, |log| log.len()) {
            return Ok(noted);
        }
        let history = History::read(log)?;
        let mut latest = Self { log_length: history.length, ..Self::default() };
        if history.ends_well {
            latest.id = history.records.last().map(|record| record.id.clone());
            latest.snapshot = history.newest();
        }
        let is_still_held =
            |path: &RepoPath| noted.snapshot.files.get(path) == latest.snapshot.files.get(path);
        noted.sightings.retain(|path, _| is_still_held(path));
        Ok(Self { sightings: noted.sightings, seen_since: noted.seen_since, ..latest })
    }

    pub(super) fn write(&self, file: &Utf8Path) -> Result<()> {
        let json = serde_json::to_vec(self).doing("encode", file)?;
        folders::replace_cache(file.as_ref(), &json).doing("write", file)
    }
}
