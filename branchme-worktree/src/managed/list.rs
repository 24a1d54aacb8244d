use std::cmp::Reverse;

use branchme_git::repo::Worktree;
use branchme_git::{Query, Repo, Result, Toolset};
use camino::Utf8Path;
use jiff::Timestamp;

use super::marker::Marker;

/// Lists the repository's managed worktrees, newest first, also those whose folder is gone.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ListManaged;

/// A worktree below the managed root that has a valid marker.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Managed {
    /// The worktree, as `git worktree list` shows it.
    pub worktree: Worktree,
    /// When it was made.
    pub created_at: Timestamp,
    /// When its `HEAD` was committed.
    pub last_commit_at: Option<Timestamp>,
    pub(super) marker: Marker,
}

impl Managed {
    pub(super) fn of(repo: &Repo, root: &Utf8Path, worktree: Worktree) -> Option<Self> {
        if worktree.is_main || worktree.path == root || !worktree.path.starts_with(root) {
            return None;
        }
        let marker = Marker::read(&worktree.git_dir)?;
        let last_commit_at = worktree.head.commit.and_then(|head| repo.commit_time(head).ok());
        Some(Self { worktree, created_at: marker.created_at, last_commit_at, marker })
    }
}

impl Query for ListManaged {
    const NAME: &'static str = "worktree_list";
    const TOOLSET: Toolset = Toolset::Managed;
    type Answer = Vec<Managed>;

    fn read(&self, repo: &Repo) -> Result<Vec<Managed>> {
        super::main_worktree(repo)?;
        let (root, all) = (super::root(repo.environment())?, repo.worktrees()?);
        let mut managed: Vec<_> =
            all.into_iter().filter_map(|worktree| Managed::of(repo, &root, worktree)).collect();
        managed.sort_by_key(|managed| Reverse(managed.created_at));
        Ok(managed)
    }
}
