//! When, and by whom, a worktree was last worked in.

use branchme_git::RunningProcess;
use camino::Utf8Path;
use jiff::Timestamp;

use crate::repo::{Head, Status, Worktree};
use crate::{Repo, RepoPath, Result};

/// The most changed files whose modification times are read.
const MOST_FILES: usize = 1000;

/// The last time that `HEAD` moved here or a changed file was written. The index's time is left
/// out, since any `git status` can renew it.
pub(super) fn in_checkout(there: &Repo, status: &Status) -> Result<Option<Timestamp>> {
    let written = last_written(there.root()?, status.entries.iter().map(|entry| &entry.path));
    Ok(written.max(there.last_moved("HEAD")?))
}

pub(crate) fn last_written<'a>(
    root: &Utf8Path,
    paths: impl IntoIterator<Item = &'a RepoPath>,
) -> Option<Timestamp> {
    let time = |path: &RepoPath| path.under(root).symlink_metadata().ok()?.modified().ok();
    paths.into_iter().take(MOST_FILES).filter_map(time).max()?.try_into().ok()
}

/// The last time that the branch was committed to, or moved.
pub(crate) fn on_head(repo: &Repo, head: &Head) -> Result<Option<Timestamp>> {
    let moved = head.branch.as_ref().map(|branch| repo.last_moved(&branch.full_ref()));
    let committed = head.commit.map(|commit| repo.commit_time(commit));
    Ok(moved.transpose()?.flatten().max(committed.transpose()?))
}

/// The processes whose working directory is in each of `worktrees`, or `None` if the system can't
/// list them. A process in a nested worktree counts only for the innermost one.
pub(crate) fn processes_in(worktrees: &[Worktree]) -> Option<Vec<Vec<RunningProcess>>> {
    let mut found = vec![Vec::new(); worktrees.len()];
    for process in branchme_git::all_processes()? {
        let around = worktrees.iter().zip(&mut found);
        let around = around.filter(|(worktree, _)| process.folder.starts_with(&worktree.path));
        if let Some((_, here)) = around.max_by_key(|(worktree, _)| worktree.path.as_str().len()) {
            here.push(process);
        }
    }
    Some(found)
}
