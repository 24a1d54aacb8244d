use crate::repo::Worktree;
use crate::{BranchName, Code, Error, Query, Repo, Result};

/// Finds the worktree that has a branch, for a caller who wants to go there.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FindWorktree {
    /// The branch; `None` for the default branch, or else the main worktree.
    pub branch: Option<BranchName>,
}

impl FindWorktree {
    /// Finds the worktree that has `branch`.
    pub fn new(branch: impl Into<Option<BranchName>>) -> Self {
        Self { branch: branch.into() }
    }
}

impl Query for FindWorktree {
    const NAME: &'static str = "list_worktrees";
    type Answer = Worktree;

    fn read(&self, repo: &Repo) -> Result<Worktree> {
        let wanted =
            self.branch.clone().map_or_else(|| repo.default_branch(), |it| Ok(Some(it)))?;
        let found = wanted.map(|branch| repo.worktree_with(&branch)).transpose()?.flatten();
        match (found, &self.branch) {
            (Some(found), _) if found.is_missing => repo.open_worktree(&found.path).map(|_| found),
            (Some(found), _) => Ok(found),
            (None, None) => Ok(repo.main_worktree()),
            (None, Some(branch)) => {
                let message = format_args!("no worktree has branch {branch}");
                Err(Error::new(Code::WorktreeNotFound, message).with_fact("branch", branch))
            }
        }
    }
}
