//! A checkout's index and files, as far as they differ from its commit.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{FileState, Files, Span};
use crate::repo::{Index, IndexEntry, Status, TreeChange};
use crate::{ObjectId, Repo, RepoPath, Result};

/// A path at which the index or the file is not as in the commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Uncommitted {
    /// Its index entries: none if untracked, several in a conflict.
    pub index: Vec<IndexEntry>,
    /// Its file.
    pub file: FileState,
    /// Whether Git sees no edit, since a clean filter or another conversion hides the difference.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
}

impl Uncommitted {
    pub(super) fn new(index: Vec<IndexEntry>, file: FileState) -> Self {
        Self { index, file, filtered: false }
    }

    /// The state of a path that is just as a tree's `entries` say.
    pub(crate) fn clean(entries: Option<&Vec<IndexEntry>>) -> Self {
        match entries {
            Some(entries) => Self::new(entries.clone(), FileState::Indexed),
            None => Self::new(Vec::new(), FileState::Missing),
        }
    }

    /// A path whose file Git reports as equal to its index entry. Unless the bytes are the blob's own,
    /// the file itself is what counts.
    fn as_staged(repo: &Repo, path: &RepoPath, index: Vec<IndexEntry>) -> Result<Self> {
        let root = repo.root()?;
        if index[0].is_submodule() || repo.hash_as_it_is(&path.under(root)) == Some(index[0].id) {
            return Ok(Self::new(index, FileState::Indexed));
        }
        Ok(Self { index, file: FileState::read(root, path)?, filtered: true })
    }

    /// The state of the file as Git sees it.
    pub(crate) fn file_for_git(&self) -> &FileState {
        if self.filtered { &FileState::Indexed } else { &self.file }
    }
}

/// A checkout's index and files, as a commit and the ways in which they differ from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contents {
    /// The commit.
    pub commit: Option<ObjectId>,
    /// The paths that differ from the commit.
    #[serde(rename = "dirt", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub uncommitted: BTreeMap<RepoPath, Uncommitted>,
    /// The files that Git reports as unchanged, though a filter makes them differ from their blobs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub filtered: Files,
}

impl Contents {
    /// Just what `commit` has.
    pub(crate) fn of(commit: Option<ObjectId>) -> Self {
        Self { commit, uncommitted: BTreeMap::new(), filtered: BTreeMap::new() }
    }

    /// Reads the paths in `scope`. What happens to others is not the operation's doing.
    pub(super) fn read(repo: &Repo, scope: &BTreeSet<RepoPath>) -> Result<Self> {
        let mut contents = Self::of(repo.head()?.commit);
        if scope.is_empty() {
            return Ok(contents);
        }
        let (root, status, index) = (repo.root()?, repo.recent_status()?, repo.index()?);
        contents.uncommitted =
            uncommitted_tracked(repo, &status, &index, |path| scope.contains(path))?;
        for path in scope.iter().filter(|path| !index.contains_key(path)) {
            let file = FileState::read(root, path)?;
            if file != FileState::Missing {
                contents.uncommitted.insert(path.clone(), Uncommitted::new(Vec::new(), file));
            }
        }
        let clean = scope.iter().filter(|path| !contents.uncommitted.contains_key(path));
        for path in repo.filtered(clean.filter(|path| index.contains_key(path)))? {
            let Uncommitted { file, .. } =
                Uncommitted::as_staged(repo, &path, index[&path].clone())?;
            if matches!(file, FileState::File { .. }) {
                contents.filtered.insert(path, file);
            }
        }
        Ok(contents)
    }
}

pub(super) fn uncommitted_tracked(
    repo: &Repo,
    status: &Status,
    index: &Index,
    is_wanted: impl Fn(&RepoPath) -> bool,
) -> Result<BTreeMap<RepoPath, Uncommitted>> {
    let root = repo.root()?;
    let mut uncommitted = BTreeMap::new();
    for entry in status.tracked_changes() {
        for path in entry.paths().filter(|path| is_wanted(path)) {
            let index = index.get(path).cloned().unwrap_or_default();
            let is_as_staged = *path == entry.path && !entry.is_unstaged() && !index.is_empty();
            let state = if is_as_staged && path.under(root).symlink_metadata().is_ok() {
                Uncommitted::as_staged(repo, path, index)?
            } else {
                Uncommitted::new(index, FileState::read(root, path)?)
            };
            uncommitted.insert(path.clone(), state);
        }
    }
    Ok(uncommitted)
}

/// The keys at which two maps differ.
pub(crate) fn differing<'a, V: PartialEq>(
    a: &'a BTreeMap<RepoPath, V>,
    b: &'a BTreeMap<RepoPath, V>,
) -> BTreeSet<&'a RepoPath> {
    a.keys().chain(b.keys()).filter(|path| a.get(path) != b.get(path)).collect()
}

/// The paths at which Git would see two states differ.
pub(super) fn differing_for_git<'a>(
    a: &'a BTreeMap<RepoPath, Uncommitted>,
    b: &'a BTreeMap<RepoPath, Uncommitted>,
) -> BTreeSet<&'a RepoPath> {
    let seen = |uncommitted: Option<&'a Uncommitted>| {
        uncommitted.map(|uncommitted| (&uncommitted.index, uncommitted.file_for_git()))
    };
    differing(a, b).into_iter().filter(|path| seen(a.get(path)) != seen(b.get(path))).collect()
}

impl Span<Contents> {
    /// Refuses if going from `before` to `after` in `there` would overwrite what neither describes.
    pub fn require_clear_way(&self, there: &Repo) -> Result<()> {
        let mut changes = there.tree_changes(self.before.commit, self.after.commit)?;
        let dirty = self.before.uncommitted.keys().chain(self.after.uncommitted.keys());
        changes.extend(dirty.map(|path| TreeChange::write(path.clone(), there)));
        there.require_clear_way_but(&changes, |path| self.before.uncommitted.contains_key(path))
    }
}

impl Span<Files> {
    /// Refuses if writing `after` in `there` would overwrite what `before` doesn't describe.
    pub fn require_clear_way(&self, there: &Repo) -> Result<()> {
        let changes: Vec<_> =
            self.after.keys().map(|path| TreeChange::write(path.clone(), there)).collect();
        there.require_clear_way_but(&changes, |path| self.before.contains_key(path))
    }
}
