//! Finds the repositories in a folder, in bounded time.

use std::cell::Cell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::guard::owner::{Owner, Owners, is_git_dir};
use crate::guard::paths::UNKNOWN;
use crate::repo::Status;
use crate::{Repo, RepoPath};

/// The most folder entries that one judgement reads.
const MOST_ENTRIES: usize = 50_000;
/// How many entries a search may still read after earlier ones have used those up.
const FEWEST_ENTRIES: usize = 1_000;
/// The most repositories that one search opens. Judging each of them starts Git.
const MOST_REPOSITORIES: usize = 100;

/// The worktrees and the Git directories at or below a folder.
pub(super) struct Found {
    pub repositories: Vec<Rc<Owner>>,
    /// Whether the search ended before it reached a limit.
    pub is_complete: bool,
}

/// Searches breadth first, and inside a repository last, so that a limit cuts off the least likely
/// places.
pub(super) fn repositories_in(owners: &Owners, top: &Path) -> Found {
    let mut found = Found { repositories: Vec::new(), is_complete: true };
    // The caller's worktrees are in the registry, so no limit can hide them.
    let registered = owners.of(owners.start()).and_then(|own| own.repo.worktrees().ok());
    let registered =
        registered.into_iter().flatten().filter(|it| !it.is_missing && it.path.starts_with(top));
    found.add(owners.of(top).filter(|_| is_repository(top)));
    registered.for_each(|worktree| found.add(owners.of(worktree.path.as_ref())));

    let limit = MOST_ENTRIES.max(owners.entries_read.get() + FEWEST_ENTRIES);
    let mut pending = VecDeque::from([top.to_owned()]);
    while let Some(start) = pending.pop_front() {
        let around = owners.of(&start);
        let around = around.as_ref().map(|owner| &owner.repo);
        let mut level = vec![start];
        while !level.is_empty() {
            around.inspect(|repo| drop_disposable(repo, &mut level));
            let below = subfolders(&level, &owners.entries_read, limit);
            let (mut repositories, plain): (Vec<_>, _) =
                below.into_iter().partition(|folder| is_repository(folder));
            level = plain;
            around.inspect(|repo| drop_disposable(repo, &mut repositories));
            for folder in repositories {
                if found.repositories.len() >= MOST_REPOSITORIES {
                    return Found { is_complete: false, ..found };
                }
                if !around.is_some_and(|repo| is_fixture(repo, &folder)) {
                    found.add(owners.of(&folder));
                    pending.push_back(folder);
                }
            }
            if owners.entries_read.get() >= limit {
                return Found { is_complete: false, ..found };
            }
        }
    }
    found
}

impl Found {
    fn add(&mut self, owner: Option<Rc<Owner>>) {
        let is_new = |owner: &Rc<Owner>| !self.repositories.iter().any(|it| Rc::ptr_eq(it, owner));
        self.repositories.extend(owner.filter(is_new));
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").symlink_metadata().is_ok() || is_git_dir(folder)
}

/// A bare repository that is committed is just files.
fn is_fixture(around: &Repo, folder: &Path) -> bool {
    let head = RepoPath::below(around.location(), &folder.join("HEAD"));
    is_git_dir(folder)
        && head.is_some_and(|head| around.index().is_ok_and(|it| it.contains_key(&head)))
}

/// The folders directly inside `folders`, as far as they are listed before `read` reaches `limit`.
fn subfolders(folders: &[PathBuf], read: &Cell<usize>, limit: usize) -> Vec<PathBuf> {
    // A Git directory holds no other repositories than those of its submodules.
    let list = |folder: &PathBuf| {
        if is_git_dir(folder) { folder.join("modules").read_dir() } else { folder.read_dir() }
    };
    let entries = folders.iter().flat_map(list).flatten().flatten();
    entries
        .take(limit.saturating_sub(read.get()))
        .inspect(|_| read.set(read.get() + 1))
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
        .collect()
}

/// Drops the folders that a build or an install makes again.
fn drop_disposable(repo: &Repo, folders: &mut Vec<PathBuf>) {
    let root = repo.location();
    // Asked about a file that isn't there, `sort_ignored` judges the folders above it and lists none.
    let inside = |folder: &PathBuf| RepoPath::below(root, &folder.join(UNKNOWN));
    let mut status = Status::default();
    status.ignored.extend(folders.iter().filter_map(inside));
    let disposable = repo.sort_ignored([(repo, &status)]).unwrap_or_default().disposable;
    folders.retain(|folder| !disposable.iter().any(|path| folder.starts_with(path.under(root))));
}
