mod in_process;
pub(super) mod porcelain;
pub(super) mod survey;

use std::sync::Arc;

use serde::Serialize;

#[cfg(fuzzing)]
pub(crate) use in_process::monitor::read_answer;

use super::Repo;
use crate::{RepoPath, Result};

/// A path that differs between `HEAD`, the index and the working tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatusEntry {
    /// The path. An untracked repository ends in `/`.
    pub path: RepoPath,
    /// Where it was renamed from.
    pub original_path: Option<RepoPath>,
    /// Git's letter for the index against `HEAD`: `.` if the same, `?` if untracked.
    pub index: char,
    /// Git's letter for the file against the index.
    pub worktree: char,
    /// For a submodule, Git's field such as `SC.U`.
    pub submodule: Option<[u8; 4]>,
}

impl StatusEntry {
    fn new(path: RepoPath, index: char, worktree: char) -> Self {
        Self { path, original_path: None, index, worktree, submodule: None }
    }

    /// Whether Git doesn't track it.
    pub fn is_untracked(&self) -> bool {
        self.index == '?'
    }

    /// Whether it is unmerged.
    pub fn is_conflict(&self) -> bool {
        matches!((self.index, self.worktree), ('U', _) | (_, 'U') | ('A', 'A') | ('D', 'D'))
    }

    /// Whether the next commit would change it.
    pub fn is_staged(&self) -> bool {
        !matches!(self.index, '.' | '?') && !self.is_conflict()
    }

    /// Whether the tracked file differs from the index, or is unmerged.
    pub fn is_unstaged(&self) -> bool {
        !matches!(self.worktree, '.' | '?')
    }

    /// The two letters of `git status --short`.
    pub fn letters(&self) -> String {
        [self.index, self.worktree]
            .iter()
            .map(|&letter| if letter == '.' { ' ' } else { letter })
            .collect()
    }

    /// The path, and for a rename the old one too.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        std::iter::once(&self.path).chain(&self.original_path)
    }
}

/// How many paths differ in each way. One path may be both staged and unstaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Changes in the index.
    pub staged: usize,
    /// Changes in tracked files, and conflicts.
    pub unstaged: usize,
    /// Untracked files, each counted.
    pub untracked: usize,
}

impl Counts {
    /// Whether nothing differs.
    pub fn is_clean(self) -> bool {
        self == Self::default()
    }
}

/// All that differs in a worktree, whatever the user's display settings hide.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Sorted by path, with every untracked file.
    pub entries: Vec<StatusEntry>,
    /// Ignored files and folders; a folder ends in `/`. Only [`Repo::full_status`] lists them.
    pub ignored: Vec<RepoPath>,
}

impl Status {
    fn sorted(mut self) -> Arc<Self> {
        self.entries.sort_by(|a, b| (&a.path, a.is_untracked()).cmp(&(&b.path, b.is_untracked())));
        Arc::new(self)
    }

    /// Counts the entries.
    pub fn counts(&self) -> Counts {
        let count =
            |is: fn(&StatusEntry) -> bool| self.entries.iter().filter(|entry| is(entry)).count();
        Counts {
            staged: count(StatusEntry::is_staged),
            unstaged: count(StatusEntry::is_unstaged),
            untracked: count(StatusEntry::is_untracked),
        }
    }

    /// The staged, unstaged and unmerged entries. What goes on inside a submodule is left out,
    /// since no checkout of ours touches it.
    pub fn tracked_changes(&self) -> impl Iterator<Item = &StatusEntry> {
        self.entries.iter().filter(|entry| match entry.submodule {
            Some(_) => entry.index != '.' || matches!(entry.worktree, 'T' | 'A'),
            None => !entry.is_untracked(),
        })
    }

    /// The unmerged paths.
    pub fn conflicts(&self) -> Vec<RepoPath> {
        self.entries
            .iter()
            .filter(|entry| entry.is_conflict())
            .map(|entry| entry.path.clone())
            .collect()
    }
}

/// How closely a worktree is looked at.
#[derive(Clone, Copy)]
pub(crate) enum Look<'a> {
    /// Every file and folder is looked at.
    Thorough,
    /// The hints that the user has turned on are believed, except at and below these paths.
    Hinted(&'a [RepoPath]),
}

impl Repo {
    /// The status, for display only. It believes Git's file system monitor, and the times of
    /// folders, where the user has Git believe them.
    pub fn quick_status(&self) -> Result<Arc<Status>> {
        self.root()?;
        match self.in_process(|gix| in_process::read(self, gix, Look::Hinted(&[]))) {
            Some((status, _)) => Ok(status.sorted()),
            None => self.exact_status(),
        }
    }

    /// The status, for checks that Git repeats before it writes.
    pub fn status(&self) -> Result<Arc<Status>> {
        self.root()?;
        match self.in_process(|gix| in_process::read(self, gix, Look::Thorough)) {
            Some((status, _)) => Ok(self.remember(status)),
            None => self.exact_status(),
        }
    }

    /// The status as the `git` program reports it, for a check before something is destroyed.
    pub fn exact_status(&self) -> Result<Arc<Status>> {
        Ok(self.remember(porcelain::read(self, &["--ignored=no"])?))
    }

    /// [`Self::exact_status`] with the ignored files.
    pub fn full_status(&self) -> Result<Arc<Status>> {
        Ok(self.remember(porcelain::read(self, &["--ignored=matching"])?))
    }

    /// [`Self::full_status`], unless the worktree plainly holds its commit's files and nothing
    /// else. Use it only where Git looks again before anything is deleted.
    pub fn full_status_unless_pristine(&self) -> Result<Arc<Status>> {
        match self.in_process(|gix| in_process::read(self, gix, Look::Thorough)) {
            Some((status, false)) if status.entries.is_empty() => Ok(self.remember(status)),
            _ => self.full_status(),
        }
    }

    /// The status read last, unless something has run since.
    pub(crate) fn recent_status(&self) -> Result<Arc<Status>> {
        let last = self.last_status.borrow().clone();
        last.map_or_else(|| self.status(), Ok)
    }

    fn remember(&self, status: Status) -> Arc<Status> {
        Arc::clone(self.last_status.borrow_mut().insert(status.sorted()))
    }
}
