//! What a worktree holds before it is removed, and what is kept of it afterwards.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;
use walkdir::WalkDir;

use super::committed::Committed;
use super::{Change, KeptState, WorktreeState};
use crate::repo::{Ignored, Index, IndexFlag, Worktree, listed};
use crate::{Code, Error, Repo, RepoPath, Result, folders, text};

/// What a plan found in a worktree that is to be removed.
#[derive(Clone, Debug)]
pub struct Inventory {
    /// Its registration.
    pub worktree: Worktree,
    /// Its index.
    pub index: Index,
    /// The paths whose index entries are not the commit's.
    pub staged: BTreeSet<RepoPath>,
    /// Those, and every other path in its status.
    pub changed: BTreeSet<RepoPath>,
    /// Its ignored files, those of submodules too.
    pub ignored: Ignored,
    /// The roots of its checked-out submodules at any depth, none of which has changes.
    pub submodules: Vec<Utf8PathBuf>,
}

/// The files of a removed worktree that had no other copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Kept {
    /// The first of them. An ignored folder is one path, which ends in `/`.
    pub paths: Vec<RepoPath>,
    /// How many paths there are.
    pub count: usize,
    /// Their size.
    pub bytes: u64,
    /// When they expire.
    pub until: Timestamp,
}

impl Kept {
    const LISTED: usize = 100;
}

impl std::fmt::Display for Kept {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let paths = self.paths.iter().take(10).map(|path| text::quoted_within(path, 200));
        let (paths, size) = (text::enumerate(paths, self.count), super::size(self.bytes));
        write!(f, "Kept for undo until {}: {paths} ({size})", self.until.strftime("%F %R UTC"))
    }
}

impl Inventory {
    /// The removal, for a plan to declare.
    pub fn change(&self) -> Change {
        let Worktree { path: root, head, .. } = &self.worktree;
        let entries = |path: &RepoPath| self.index.get(path).cloned().unwrap_or_default();
        let is_flagged = |path: &&RepoPath| self.index[path][0].flag.is_some();
        let suspects = self.changed.iter().chain(self.index.keys().filter(is_flagged));
        let is_deleted = |path: &&RepoPath| {
            self.index.get(path).is_some_and(|it| it[0].flag != Some(IndexFlag::SkipWorktree))
                && path.under(root).symlink_metadata().is_err()
                && root.exists()
        };
        let kept = KeptState {
            name: self.name(),
            staged: self.staged.iter().map(|path| (path.clone(), entries(path))).collect(),
            deleted: suspects.filter(is_deleted).cloned().collect(),
        };
        let state = WorktreeState { kept: Some(kept), ..WorktreeState::fresh(head.clone()) };
        Change::remove_worktree(root.clone(), state)
    }

    pub(crate) fn name(&self) -> RepoPath {
        RepoPath::from_git(self.worktree.git_dir.file_name().unwrap_or_default())
    }

    pub(crate) fn committed(&self, repo: &Repo) -> Result<Committed> {
        let (root, mut committed) = (&self.worktree.path, Committed::default());
        // Then there is no telling how the undo's checkout would convert a file.
        let has_new_attributes =
            self.changed.iter().any(|path| path.as_bytes().ends_with(b".gitattributes"));
        if !root.exists() || has_new_attributes {
            return Ok(committed);
        }
        let plain = |mut index: Index| {
            index.retain(|_, it| it[0].flag.is_none() && !it[0].is_submodule());
            index
        };
        let mut unchanged = plain(self.index.clone());
        unchanged.retain(|path, _| !self.changed.contains(path));
        committed.add(root, &repo.open_worktree(root)?, &unchanged)?;
        for folder in &self.submodules {
            let submodule = Repo::discover(folder, repo.environment())?;
            committed.add(root, &submodule, &plain(submodule.index()?))?;
        }
        Ok(committed)
    }

    /// An undo checks files out from the index, so that must be the one which was planned with.
    pub(crate) fn require_current(&self, repo: &Repo) -> Result<()> {
        let root = &self.worktree.path;
        if repo.worktree_at(root)? == self.worktree
            && (!root.exists() || repo.open_worktree(root)?.index()? == self.index)
        {
            return Ok(());
        }
        let message = format_args!("Git was used in {root} while it was about to be removed");
        Err(Error::new(Code::ConcurrentChange, message))
    }

    /// What is left in `files`, apart from the links to Git directories.
    pub(crate) fn remains_in(&self, files: &Utf8Path, until: Timestamp) -> Option<Kept> {
        let (mut paths, mut bytes) = (self.staged.clone(), 0);
        let mut walk = WalkDir::new(files).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let (file, is_folder) = match &entry {
                Ok(entry) => (entry.path(), entry.file_type().is_dir()),
                Err(unread) => (unread.path().unwrap_or(files.as_ref()), true),
            };
            let Some(path) = listed(files, file, is_folder) else { continue };
            let is_whole_folder = is_folder && self.ignored.precious.contains(&path);
            if is_whole_folder && entry.is_ok() {
                walk.skip_current_dir();
            }
            if is_whole_folder || entry.is_err() || !is_folder && !file.ends_with(".git") {
                bytes += folders::size(file);
                paths.insert(path);
            }
        }
        let count = paths.len();
        let paths = paths.into_iter().take(Kept::LISTED).collect();
        (count > 0).then_some(Kept { paths, count, bytes, until })
    }
}
