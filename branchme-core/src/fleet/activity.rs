//! When, and by whom, a worktree was last worked in.

use branchme_git::Resident;
use jiff::Timestamp;

use crate::repo::{Head, Status, Worktree};
use crate::{Repo, Result};

/// The changed files whose times are looked at.
const MOST_FILES: usize = 1000;

/// The last time that `HEAD` moved here or a changed file was written. The index's time is left
/// out, since any `git status` can renew it.
pub(super) fn in_checkout(there: &Repo, status: &Status) -> Result<Option<Timestamp>> {
    let root = there.root()?;
    let written = status.entries.iter().take(MOST_FILES).filter_map(|entry| {
        entry.path.under(root).symlink_metadata().ok()?.modified().ok()?.try_into().ok()
    });
    Ok(written.chain(there.last_moved("HEAD")?).max())
}

/// The last time that the branch was committed to, or moved.
pub(super) fn on_head(repo: &Repo, head: &Head) -> Result<Option<Timestamp>> {
    let moved = head.branch.as_ref().map(|branch| repo.last_moved(&branch.full_ref()));
    let committed = head.commit.map(|commit| repo.commit_time(commit));
    Ok(moved.transpose()?.flatten().max(committed.transpose()?))
}

/// The processes in each of `worktrees`; `None` where the system doesn't tell.
/// One in a nested worktree counts for that alone.
pub(super) fn residents(worktrees: &[Worktree]) -> Option<Vec<Vec<Resident>>> {
    let mut found = vec![Vec::new(); worktrees.len()];
    for process in branchme_git::all_residents()? {
        let around = worktrees.iter().zip(&mut found);
        let around = around.filter(|(worktree, _)| process.folder.starts_with(&worktree.path));
        if let Some((_, here)) = around.max_by_key(|(worktree, _)| worktree.path.as_str().len()) {
            here.push(process);
        }
    }
    Some(found)
}
