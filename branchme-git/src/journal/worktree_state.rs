//! What an entry says of a worktree that it added or removed.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::snapshot::uncommitted_tracked;
use super::{FileState, Files, Uncommitted};
use crate::repo::{Head, Index, Status};
use crate::{Repo, RepoPath, Result, folders};

/// How many untracked and ignored files are read to describe a worktree, and how many bytes.
const DESCRIBED: (usize, u64) = (2000, 32 << 20);

/// A linked worktree.
///
/// One that was added is described, so that an undo can tell whether someone has worked in it
/// since. One that was removed is [kept](Self::kept). Version 1 described that too, and saved a
/// copy of each file that it names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorktreeState {
    /// What it has checked out.
    #[serde(flatten)]
    pub head: Head,
    /// What else an undo needs, if its folder was moved aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<KeptState>,
    /// Staged, edited and untracked paths.
    #[serde(rename = "dirt", skip_serializing_if = "BTreeMap::is_empty")]
    pub uncommitted: BTreeMap<RepoPath, Uncommitted>,
    /// Ignored files that are not disposable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored: Files,
    /// The files and folders that were too large to read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsaved: Vec<String>,
    /// In version 1, the unusual modes of folders that hold saved files.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub folder_modes: BTreeMap<RepoPath, u32>,
    /// In version 1, files of its own Git directory: sparse patterns, configuration, markers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: Files,
}

/// What an undo needs besides the kept folder of a removed worktree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KeptState {
    /// Its name in Git's registry, under which it is kept.
    pub name: RepoPath,
    /// Its staged entries, whose blobs `git gc` may drop meanwhile.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub staged: Index,
    /// The files that its index has and its folder lacked.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub deleted: BTreeSet<RepoPath>,
}

impl WorktreeState {
    /// A fresh checkout of `head`.
    pub fn fresh(head: Head) -> Self {
        Self { head, ..Self::default() }
    }

    /// Describes `repo`'s worktree, given its [full status](Repo::full_status).
    pub(super) fn describe(repo: &Repo, status: &Status) -> Result<Self> {
        let (root, mut state) = (repo.root()?, Self::fresh(repo.head()?));
        let mut budget = Budget { root, left: DESCRIBED };
        if status.tracked_changes().next().is_some() {
            let is_read = |path: &RepoPath| folders::size(&path.under(root)) <= DESCRIBED.1;
            let is_readable = |path: &RepoPath| {
                let cause = std::fs::File::open(path.under(root)).err().map(|it| it.kind());
                cause != Some(std::io::ErrorKind::PermissionDenied)
            };
            let (wanted, index) = (|path: &_| is_read(path) && is_readable(path), repo.index()?);
            state.uncommitted = uncommitted_tracked(repo, status, &index, wanted)?;
        }
        for entry in
            status.entries.iter().filter(|entry| !state.uncommitted.contains_key(&entry.path))
        {
            match budget.read([entry.path.clone()]).filter(|_| entry.is_untracked()) {
                Some(files) => state.ignored.extend(files),
                None => state.unsaved.push(entry.path.to_string()),
            }
        }
        let untracked = std::mem::take(&mut state.ignored).into_iter();
        state
            .uncommitted
            .extend(untracked.map(|(path, file)| (path, Uncommitted::new(Vec::new(), file))));

        let ignored = repo.sort_ignored([(repo, status)])?;
        let mut precious = Vec::from_iter(&ignored.precious);
        precious.sort_by_key(|path| path.as_bytes().ends_with(b"/"));
        for path in precious {
            match budget.read(ignored.precious_files(root, path)) {
                Some(files) => state.ignored.extend(files),
                None => state.unsaved.push(path.to_string()),
            }
        }
        state.unsaved.sort();
        Ok(state)
    }

    /// The paths that hold something which they didn't in the `earlier` state.
    pub(super) fn new_since(&self, earlier: &Self) -> Vec<String> {
        let seen = |uncommitted: &Uncommitted| {
            (uncommitted.index.clone(), uncommitted.file_for_git().clone())
        };
        let edited = self.uncommitted.iter().filter(|(path, uncommitted)| {
            earlier
                .uncommitted
                .get(path)
                .is_none_or(|known| known != *uncommitted && seen(known) != seen(uncommitted))
        });
        let written = self.ignored.iter().filter(|(at, now)| earlier.ignored.get(at) != Some(now));
        let paths = edited.map(|(path, _)| path).chain(written.map(|(path, _)| path));
        let was_unread = |path: &String| {
            let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
            let is_listed = |name| earlier.unsaved.binary_search_by(|it| (**it).cmp(name)).is_ok();
            folders.chain([path.as_str()]).any(is_listed)
        };
        let paths = paths.map(ToString::to_string).chain(self.unsaved.iter().cloned());
        paths.filter(|path| !was_unread(path)).collect()
    }

    /// The untracked, edited and ignored files that it describes.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&RepoPath, &FileState)> {
        self.uncommitted
            .iter()
            .map(|(path, uncommitted)| (path, &uncommitted.file))
            .chain(&self.ignored)
    }
}

/// How much more may be read.
struct Budget<'a> {
    root: &'a Utf8Path,
    left: (usize, u64),
}

impl Budget<'_> {
    /// Reads all of `paths` or, if they are too much or one can't be named or read, none.
    fn read(&mut self, paths: impl IntoIterator<Item = RepoPath>) -> Option<Files> {
        let (files, bytes) = self.left;
        let paths = Vec::from_iter(paths.into_iter().take(files + 1));
        let files = files.checked_sub(paths.len())?;
        paths.iter().all(|path| path.to_string().parse::<RepoPath>().is_ok()).then_some(())?;
        let size = paths.iter().map(|path| folders::size(&path.under(self.root))).sum();
        let bytes = bytes.checked_sub(size)?;
        let read = FileState::read_all(self.root, &paths).ok()?;
        self.left = (files, bytes);
        Some(read)
    }
}
