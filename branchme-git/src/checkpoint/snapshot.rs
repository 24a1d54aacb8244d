//! What a checkpoint holds, and how one differs from the one before.

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::journal::{Blobs, FileState, Files};
use crate::repo::{Index, IndexEntry, Modes};
use crate::{ObjectId, RepoPath, text};

/// A worktree's state, as a commit and the ways in which the index and the files differ from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    pub base: Base,
    /// The files that may differ from the commit's: staged, edited, deleted, untracked and ignored.
    pub files: Files,
    /// The permission bits of the tracked files that don't have the usual ones.
    pub modes: BTreeMap<RepoPath, u32>,
    /// The index entries that differ from the commit's. A deleted path has none.
    pub index: Index,
    pub blobs: Blobs,
    pub left_out: LeftOut,
}

/// The part of a snapshot that every record has in full.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Base {
    pub worktree: Utf8PathBuf,
    pub branch: Option<String>,
    pub commit: Option<ObjectId>,
    /// The merge, rebase or the like that was paused. Only its name is kept, for a warning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<String>,
    /// The permission bits of most tracked files.
    pub mode: u32,
    /// Whether untracked files anywhere in the worktree may have been left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_untracked: bool,
}

/// What a checkpoint doesn't hold. A folder stands for the untracked and ignored files in it that
/// the checkpoint doesn't name.
pub type LeftOut = BTreeMap<RepoPath, Omission>;

/// Why a checkpoint doesn't hold a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Omission {
    /// It is past the limit for one file.
    TooLarge,
    /// The checkpoint has reached its limit of files or bytes.
    TooMuch,
    /// It can't be read.
    Unreadable,
    /// It is a repository or a worktree of its own, with its own checkpoints.
    Repository,
}

impl Omission {
    /// What to say of the paths that a checkpoint has `left_out`, if anything. Another repository
    /// goes without saying.
    pub(crate) fn warning<'a>(
        left_out: impl Iterator<Item = (&'a RepoPath, &'a Self)>,
    ) -> Option<String> {
        let missed = left_out.filter(|(_, why)| **why != Self::Repository);
        let missed = Vec::from_iter(missed.map(|(path, why)| format!("{path} ({why})")));
        let listed = text::enumerate(missed.iter().take(10), missed.len());
        (!missed.is_empty()).then(|| format!("left out of the checkpoint: {listed}"))
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::TooLarge => "too large",
            Self::TooMuch => "too many files or bytes",
            Self::Unreadable => "unreadable",
            Self::Repository => "another repository",
        })
    }
}

/// What was at one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    /// A saved file or link, or nothing.
    Saved(FileState),
    /// The commit's file, with these permission bits.
    Committed(IndexEntry, u32),
}

impl Version {
    pub(crate) const MISSING: Self = Self::Saved(FileState::Missing);
}

impl Snapshot {
    /// What was at `path`, where the commit has the entry `committed`. `None` if that is not known.
    pub(crate) fn version(
        &self,
        path: &RepoPath,
        committed: Option<&IndexEntry>,
    ) -> Option<Version> {
        if let Some(file) = self.files.get(path) {
            return Some(Version::Saved(file.clone()));
        }
        if self.left_out.contains_key(path) {
            return None;
        }
        match committed {
            Some(entry) if entry.is_submodule() => None,
            Some(entry) => {
                let usual = Modes::expected(self.base.mode, entry.mode);
                Some(Version::Committed(*entry, self.modes.get(path).copied().unwrap_or(usual)))
            }
            None if self.base.lacks_untracked => None,
            None if path.folders().any(|folder| self.left_out.contains_key(&folder)) => None,
            None => Some(Version::MISSING),
        }
    }

    /// As much of it as says what was at `paths`.
    pub(super) fn only(&self, paths: &[&RepoPath]) -> Self {
        fn pick<V: Clone>(
            map: &BTreeMap<RepoPath, V>,
            paths: &[&RepoPath],
        ) -> BTreeMap<RepoPath, V> {
            let found = paths.iter().filter_map(|path| map.get_key_value(*path));
            found.map(|(path, value)| (path.clone(), value.clone())).collect()
        }

        Self {
            base: self.base.clone(),
            files: pick(&self.files, paths),
            modes: pick(&self.modes, paths),
            index: pick(&self.index, paths),
            blobs: Blobs::new(),
            left_out: self.left_out.clone(),
        }
    }

    /// Applies `delta`, and returns the delta that takes it back.
    pub(super) fn apply(&mut self, delta: Delta) -> Delta {
        Delta {
            base: std::mem::replace(&mut self.base, delta.base),
            files: apply(&mut self.files, delta.files),
            modes: apply(&mut self.modes, delta.modes),
            index: apply(&mut self.index, delta.index),
            blobs: apply(&mut self.blobs, delta.blobs),
            left_out: apply(&mut self.left_out, delta.left_out),
        }
    }

    /// The delta that leads from `earlier` to this one.
    pub(super) fn since(&self, earlier: &Self) -> Delta {
        Delta {
            base: self.base.clone(),
            files: patch(&earlier.files, &self.files),
            modes: patch(&earlier.modes, &self.modes),
            index: patch(&earlier.index, &self.index),
            blobs: patch(&earlier.blobs, &self.blobs),
            left_out: patch(&earlier.left_out, &self.left_out),
        }
    }
}

/// The keys of a map that change, with `None` for those that go.
type Patch<K, V> = BTreeMap<K, Option<V>>;

/// The difference between two snapshots.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Delta {
    pub base: Base,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub files: Patch<RepoPath, FileState>,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub modes: Patch<RepoPath, u32>,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub index: Patch<RepoPath, Vec<IndexEntry>>,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub blobs: Patch<ObjectId, String>,
    #[serde(default, skip_serializing_if = "Patch::is_empty")]
    pub left_out: Patch<RepoPath, Omission>,
}

impl Delta {
    /// Makes this one delta of itself and the one that comes `next`.
    pub(super) fn extend(&mut self, next: Self) {
        self.base = next.base;
        self.files.extend(next.files);
        self.modes.extend(next.modes);
        self.index.extend(next.index);
        self.blobs.extend(next.blobs);
        self.left_out.extend(next.left_out);
    }

    /// The paths that it says something about. One may come more than once.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        let paths = self.files.keys().chain(self.modes.keys());
        paths.chain(self.index.keys()).chain(self.left_out.keys())
    }
}

fn apply<K: Ord + Clone, V>(map: &mut BTreeMap<K, V>, patch: Patch<K, V>) -> Patch<K, V> {
    let replace = |(key, value): (K, Option<V>)| match value {
        Some(value) => (key.clone(), map.insert(key, value)),
        None => {
            let old = map.remove(&key);
            (key, old)
        }
    };
    patch.into_iter().map(replace).collect()
}

fn patch<K: Ord + Clone, V: PartialEq + Clone>(
    from: &BTreeMap<K, V>,
    to: &BTreeMap<K, V>,
) -> Patch<K, V> {
    let differing = from.keys().chain(to.keys()).filter(|key| from.get(key) != to.get(key));
    differing.map(|key| (key.clone(), to.get(key).cloned())).collect()
}
