use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Change;
use super::saved_files::Blobs;
use crate::name::serde_as_text;
use crate::{BranchName, Code, Error, Lock, NextStep, Repo, Result, text};

/// The format that this release writes. It reads every earlier one.
pub(super) const VERSION: u32 = 2;

/// Names a journal entry. Ids sort by time: 11 base-32 digits of microseconds, then 3 random ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OperationId(String);

const TIME_DIGITS: usize = 11;
const DIGITS: usize = TIME_DIGITS + 3;

impl OperationId {
    pub(crate) fn at(time: SystemTime) -> Self {
        let micros = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros();
        let number = micros << 15 | fastrand::u128(..1 << 15);
        let digit = |place: usize| char::from_digit((number >> (5 * place)) as u32 & 31, 32);
        Self((0..DIGITS).rev().filter_map(digit).collect())
    }

    /// When the operation began.
    pub fn time(&self) -> SystemTime {
        let micros = u64::from_str_radix(&self.0[..TIME_DIGITS], 32).unwrap_or_default();
        SystemTime::UNIX_EPOCH + Duration::from_micros(micros)
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for OperationId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        if id.len() == DIGITS && id.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'v'))
        {
            return Ok(Self(id.to_owned()));
        }
        Err(Error::invalid(format_args!("{} is not an operation id", text::quoted_within(id, 80)))
            .with_next_step(NextStep::Usual(Code::OperationNotFound)))
    }
}

impl fmt::Display for OperationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(OperationId);

/// Who made a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Actor {
    /// `BRANCHME_ACTOR`, or else the user's login name.
    pub name: Option<String>,
    /// The caller's process id.
    pub pid: u32,
}

/// How an operation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// It succeeded.
    Done,
    /// It failed after changing something.
    Failed,
    /// Its caller was killed, and a later call found it complete.
    Recovered,
    /// Its caller was killed, and others have since built on what it left.
    Overtaken,
    /// It was killed half way, and an undo cleared that up.
    RolledBack,
}

/// How much of an operation an undo takes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Undoable {
    /// All of it.
    Full,
    /// Not what left this machine.
    Partial,
    /// Nothing.
    None,
}

/// One operation: who did what and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    pub(super) version: u32,
    /// Its id.
    pub id: OperationId,
    /// The tool's name.
    pub tool: String,
    /// What it set out to do.
    pub summary: String,
    /// Who called.
    pub actor: Actor,
    /// The worktree that the caller was in.
    pub origin: Utf8PathBuf,
    /// Where the common Git directory was, so that the other paths can follow it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) git_dir: Option<Utf8PathBuf>,
    /// The branch that was checked out where it ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ran_on: Option<BranchName>,
    /// When it began.
    pub started_at: Timestamp,
    /// The locks that it held.
    pub locks: Vec<Lock>,
    /// What it touched.
    #[serde(rename = "effects")]
    pub changes: Vec<Change>,
    /// The staged content that it saved.
    #[serde(default, skip_serializing_if = "Blobs::is_empty")]
    pub(super) blobs: Blobs,
    /// The objects of Git LFS that this content points to, which `git lfs prune` may drop.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) lfs_objects: BTreeSet<String>,
    /// Whether another program moved its refs and `HEAD`, without naming it in the reflog.
    #[serde(rename = "unsigned", default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lacks_reflog_action: bool,
    /// The operation that this one undid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<OperationId>,
    /// `None` while it runs, and after a crash.
    pub ending: Option<Ending>,
}

impl Entry {
    pub(crate) fn new(tool: &str, origin: &Utf8Path, locks: Vec<Lock>, repo: &Repo) -> Self {
        let environment = repo.environment();
        let now = environment.now();
        let name =
            ["BRANCHME_ACTOR", "USER", "USERNAME"].iter().find_map(|name| environment.get(name));
        Self {
            version: VERSION,
            id: OperationId::at(now),
            tool: tool.to_owned(),
            summary: String::new(),
            actor: Actor { name: name.map(|name| text::line(name, 100)), pid: std::process::id() },
            origin: origin.to_owned(),
            git_dir: Some(repo.common_dir().to_owned()),
            ran_on: repo.working_branch(),
            started_at: now.try_into().unwrap_or_default(),
            locks,
            changes: Vec::new(),
            blobs: Blobs::new(),
            lfs_objects: BTreeSet::new(),
            lacks_reflog_action: false,
            undoes: None,
            ending: None,
        }
    }

    /// How much of it an undo takes back, if nothing has moved since.
    pub fn undoable(&self) -> Undoable {
        let is_beyond_undo = |change: &Change| match change {
            Change::Edits { .. } => change.is_unchanged(),
            _ => matches!(change, Change::External { .. }),
        };
        if matches!(self.ending, Some(Ending::Overtaken | Ending::RolledBack))
            || self.changes.iter().all(is_beyond_undo)
        {
            Undoable::None
        } else if self.changes.iter().any(|change| !change.beyond_undo().is_empty()) {
            Undoable::Partial
        } else {
            Undoable::Full
        }
    }

    /// Whether it was called from, or touched, the worktree at `root`.
    pub fn concerns_worktree(&self, root: &Utf8Path) -> bool {
        self.origin == root || self.changes.iter().any(|change| change.worktree() == Some(root))
    }

    /// The branch that it is mainly about: the first that it changed, or else the one that it ran on.
    pub fn branch(&self) -> Option<BranchName> {
        let made = |it: &&Change| matches!(it, Change::Ref { span, .. } if span.after.is_some());
        let changes = self.changes.iter().filter(made).chain(&self.changes);
        changes.filter_map(|change| change.branches().pop()).next().or(self.ran_on.clone())
    }

    /// Whether it moved, checked out or left `branch`.
    pub fn concerns_branch(&self, branch: &BranchName) -> bool {
        self.branch().as_ref() == Some(branch)
            || self.changes.iter().any(|change| change.branches().contains(branch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_keep_their_time_and_order() {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        let id = OperationId::at(time);
        assert_eq!(id.as_str().parse::<OperationId>().unwrap().time(), time);
        assert!(id < OperationId::at(time + Duration::from_micros(1)));
    }
}
