//! Where a worktree stands: its `HEAD`, and what Git has paused there.

use std::collections::BTreeMap;
use std::fs;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{FileState, Files};
use crate::repo::{Head, Paused};
use crate::{ObjectId, Repo, RepoPath, Result};

/// The files in which Git keeps a paused merge. `MERGE_HEAD` is last, as it is the sign of one.
pub(crate) const MERGE_FILES: [&str; 3] = ["MERGE_MSG", "MERGE_MODE", "MERGE_HEAD"];
/// What Git keeps of a paused rebase, cherry-pick or revert, besides its refs.
pub(crate) const SEQUENCE_FILES: [&str; 4] =
    ["rebase-merge", "rebase-apply", "sequencer", "MERGE_MSG"];
/// These are files too, unless the repository keeps its refs in a reftable.
pub(crate) const SEQUENCE_REFS: [&str; 3] = ["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];

/// A worktree's `HEAD`, and the operation that is paused there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Position {
    /// What is checked out.
    #[serde(flatten)]
    pub head: Head,
    /// The content of `MERGE_HEAD` and its companions, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub merge: BTreeMap<String, String>,
    /// The paused rebase, cherry-pick or revert. Only an operation that may pause one records it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequence: Option<Sequence>,
}

/// All that Git needs to go on with a rebase, cherry-pick or revert.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sequence {
    /// Which of them it is.
    pub kind: Paused,
    /// Its files in the worktree's Git directory.
    pub files: Files,
    /// Its refs, where those are not files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub refs: BTreeMap<String, ObjectId>,
}

impl Position {
    /// On `head`, with nothing paused.
    pub(super) fn at(head: Head) -> Self {
        Self { head, merge: BTreeMap::new(), sequence: None }
    }

    /// Reads `HEAD` and the paused merge.
    pub(super) fn read(repo: &Repo) -> Result<Self> {
        let read = |name: &str| {
            let content = fs::read(repo.git_dir().join(name)).ok()?;
            Some((name.to_owned(), String::from_utf8_lossy(&content).into_owned()))
        };
        let is_merging = repo.git_dir().join("MERGE_HEAD").exists();
        let merge = MERGE_FILES.into_iter().filter(|_| is_merging).filter_map(read).collect();
        Ok(Self { merge, ..Self::at(repo.head()?) })
    }

    /// The commits that it needs in order to be restored.
    pub fn commits(&self) -> impl Iterator<Item = ObjectId> + '_ {
        let merged = self.merge.get("MERGE_HEAD").into_iter().flat_map(|heads| heads.lines());
        self.head.commit.into_iter().chain(merged.filter_map(|id| id.parse().ok()))
    }
}

impl Sequence {
    /// Whether this and `earlier` are stops of one sequence.
    pub(super) fn began_as(&self, earlier: &Self) -> bool {
        let origins = ["rebase-merge/orig-head", "rebase-apply/orig-head", "sequencer/head"];
        let mut origins = origins.into_iter().map(RepoPath::from_git);
        origins.all(|it| self.files.get(&it) == earlier.files.get(&it))
    }

    /// `None` if nothing but a merge is paused.
    pub(super) fn read(repo: &Repo) -> Result<Option<Self>> {
        let Some(kind) = repo.paused()?.into_iter().find(|kind| *kind != Paused::Merge) else {
            return Ok(None);
        };
        let git_dir = repo.git_dir();
        let found = SEQUENCE_FILES.iter().chain(&SEQUENCE_REFS);
        let found = found.flat_map(|name| WalkDir::new(git_dir.join(name))).flatten();
        let found = found.filter(|entry| !entry.file_type().is_dir());
        let paths = Vec::from_iter(found.filter_map(|file| RepoPath::below(git_dir, file.path())));

        let mut refs = BTreeMap::new();
        for name in SEQUENCE_REFS.into_iter().filter(|_| !repo.uses_ref_files()) {
            refs.extend(repo.ask_git_for(name)?.map(|commit| (name.to_owned(), commit)));
        }
        Ok(Some(Self { kind, files: FileState::read_all(git_dir, &paths)?, refs }))
    }
}
