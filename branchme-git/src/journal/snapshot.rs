use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::{Deserialize, Serialize};

use super::FileState;
use crate::repo::{Head, Index, IndexEntry, Status};
use crate::{ObjectId, Repo, RepoPath, Result};

/// The files in which Git keeps a paused merge. `MERGE_HEAD` is last, as it is the sign of one.
pub(super) const MERGE_FILES: [&str; 3] = ["MERGE_MSG", "MERGE_MODE", "MERGE_HEAD"];

/// Where a worktree stands: its `HEAD`, and the merge that is paused there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Position {
    /// What is checked out.
    #[serde(flatten)]
    pub head: Head,
    /// The content of `MERGE_HEAD` and its companions, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub merge: BTreeMap<String, String>,
}

impl Position {
    pub(super) fn read(repo: &Repo) -> Result<Self> {
        let read = |name: &str| {
            let content = fs::read(repo.git_dir().join(name)).ok()?;
            Some((name.to_owned(), String::from_utf8_lossy(&content).into_owned()))
        };
        let is_merging = repo.git_dir().join("MERGE_HEAD").exists();
        let merge = MERGE_FILES.into_iter().filter(|_| is_merging).filter_map(read).collect();
        Ok(Self { head: repo.head()?, merge })
    }

    /// The commits that it needs in order to be restored.
    pub fn commits(&self) -> impl Iterator<Item = ObjectId> + '_ {
        let merged = self.merge.get("MERGE_HEAD").into_iter().flat_map(|heads| heads.lines());
        self.head.commit.into_iter().chain(merged.filter_map(|id| id.parse().ok()))
    }
}

/// A path at which the index or the file is not as in the commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dirt {
    /// Its index entries: none if untracked, several in a conflict.
    pub index: Vec<IndexEntry>,
    /// Its file.
    pub file: FileState,
}

impl Dirt {
    /// The state of a path that is just as a tree's `entries` say.
    pub(super) fn clean(entries: Option<&Vec<IndexEntry>>) -> Self {
        match entries {
            Some(entries) => Self { index: entries.clone(), file: FileState::Indexed },
            None => Self { index: Vec::new(), file: FileState::Missing },
        }
    }
}

/// A checkout's index and files, as a commit and the ways in which they differ from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contents {
    /// The commit.
    pub commit: Option<ObjectId>,
    /// The exceptions.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub dirt: BTreeMap<RepoPath, Dirt>,
}

impl Contents {
    /// Reads the paths in `scope`. What happens to others is not the operation's doing.
    pub(super) fn read(repo: &Repo, scope: &BTreeSet<RepoPath>) -> Result<Self> {
        let mut dirt = BTreeMap::new();
        if !scope.is_empty() {
            let (status, index) = (repo.recent_status()?, repo.index()?);
            dirt = tracked_dirt(repo, &status, &index, |path| scope.contains(path))?;
            for path in scope.iter().filter(|path| !index.contains_key(path)) {
                let file = FileState::read(repo.root()?, path)?;
                if file != FileState::Missing {
                    dirt.insert(path.clone(), Dirt { index: Vec::new(), file });
                }
            }
        }
        Ok(Self { commit: repo.head()?.commit, dirt })
    }
}

pub(super) fn tracked_dirt(
    repo: &Repo,
    status: &Status,
    index: &Index,
    is_wanted: impl Fn(&RepoPath) -> bool,
) -> Result<BTreeMap<RepoPath, Dirt>> {
    let root = repo.root()?;
    let mut dirt = BTreeMap::new();
    for entry in status.tracked_changes() {
        for path in entry.paths().filter(|path| is_wanted(path)) {
            let index = index.get(path).cloned().unwrap_or_default();
            let is_as_staged = *path == entry.path && !entry.is_unstaged() && !index.is_empty();
            let file = if is_as_staged && path.under(root).symlink_metadata().is_ok() {
                FileState::Indexed
            } else {
                FileState::read(root, path)?
            };
            dirt.insert(path.clone(), Dirt { index, file });
        }
    }
    Ok(dirt)
}

/// The keys at which two maps differ.
pub(super) fn differing<'a, V: PartialEq>(
    a: &'a BTreeMap<RepoPath, V>,
    b: &'a BTreeMap<RepoPath, V>,
) -> BTreeSet<&'a RepoPath> {
    a.keys().chain(b.keys()).filter(|path| a.get(path) != b.get(path)).collect()
}
