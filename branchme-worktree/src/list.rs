use branchme_git::repo::Worktree;
use branchme_git::{Query, Repo, Result};

const PAGE: usize = 100;

/// Lists worktrees, 100 to a page: the main one, then the others by path.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListWorktrees {
    /// The [`WorktreePage::next`] of the page before.
    pub after: Option<String>,
}

/// One page of worktrees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorktreePage {
    /// The worktrees.
    pub worktrees: Vec<Worktree>,
    /// How many more follow.
    pub omitted: usize,
    /// The cursor of the next page.
    pub next: Option<String>,
}

impl Query for ListWorktrees {
    const NAME: &'static str = "list_worktrees";
    type Answer = WorktreePage;

    fn read(&self, repo: &Repo) -> Result<WorktreePage> {
        let mut worktrees = repo.worktrees()?;
        if let Some(after) = &self.after {
            worktrees
                .retain(|worktree| !worktree.is_main && worktree.path.as_str() > after.as_str());
        }
        let omitted = worktrees.len().saturating_sub(PAGE);
        worktrees.truncate(PAGE);
        let next = worktrees.last().filter(|_| omitted > 0).map(|last| last.path.to_string());
        Ok(WorktreePage { worktrees, omitted, next })
    }
}
