use crate::ops::{RemoveWorktree, RemoveWorktreeAndBranch, Removed, RetireBranch, Retired};
use crate::repo::Worktree;
use crate::{AbsolutePath, BranchName, Code, Error, Receipt, Repo, Request, Result, Session, text};

/// Removes a worktree, and its branch if that is merged. One undo takes both back.
///
/// Given a branch that has no worktree, it deletes only the branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FinishWork {
    /// The worktree's branch. If both this and [`Self::path`] name something, the branch wins.
    pub branch: Option<BranchName>,
    /// The worktree's root.
    pub path: Option<AbsolutePath>,
    /// When the branch goes too.
    pub deletion: BranchDeletion,
    /// The branch that must have its work; `None` for its base, or one below that.
    pub into: Option<BranchName>,
    /// Whether ignored files that are not disposable may go. They are kept for undo.
    pub delete_ignored: bool,
    /// Whether uncommitted changes may go. They are kept for undo.
    pub discard_changes: bool,
}

/// When a removed worktree's branch is deleted. A protected or default branch never is, and
/// another long-lived one only if it is to go [always](Self::Always).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BranchDeletion {
    /// It stays.
    Never,
    /// If it is merged.
    #[default]
    IfMerged,
    /// Even if it is not merged.
    Always,
}

/// Work that is put away.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// The worktree; `None` if the branch had none.
    pub removed: Option<Removed>,
    /// The branch; `None` if there was none, or it was to stay.
    pub branch: Option<BranchName>,
    /// Its deletion, or why it is still there. [`RetireBranch::is_kept`] tells a good reason from
    /// a failure.
    pub retired: Option<Result<Retired>>,
    pub(crate) request: RemoveWorktreeAndBranch,
}

impl FinishWork {
    /// Finishes the work on `branch`.
    pub fn of_branch(branch: BranchName) -> Self {
        Self::of(Some(branch), None)
    }

    /// Finishes the work in the worktree at `path`.
    pub fn at(path: AbsolutePath) -> Self {
        Self::of(None, Some(path))
    }

    fn of(branch: Option<BranchName>, path: Option<AbsolutePath>) -> Self {
        Self {
            branch,
            path,
            deletion: BranchDeletion::default(),
            into: None,
            delete_ignored: false,
            discard_changes: false,
        }
    }

    fn find_worktree(&self, repo: &Repo) -> Result<Option<Worktree>> {
        let by_branch = self.branch.as_ref().map(|branch| repo.worktree_with(branch));
        match (by_branch.transpose()?.flatten(), &self.path) {
            (None, Some(path)) => repo.find_worktree(&path.resolved()?),
            (found, _) => Ok(found),
        }
    }

    fn retirement(&self, repo: &Repo, branch: &BranchName) -> Result<RetireBranch> {
        let force = self.deletion == BranchDeletion::Always;
        let Some(target) = self.into.clone() else { return RetireBranch::of(repo, branch, force) };
        if *branch == target {
            let message = format_args!("{branch} is the branch that work is merged into");
            return Err(Error::new(Code::DefaultBranch, message));
        }
        Ok(RetireBranch::new(branch.clone(), repo.require_branch(branch)?, target).force(force))
    }

    fn remove(&self, session: &Session, repo: &Repo, found: Worktree) -> Result<Receipt<Finished>> {
        let branch = found
            .head
            .branch
            .filter(|_| found.head.commit.is_some() && self.deletion != BranchDeletion::Never);
        let retirement = branch.as_ref().map(|branch| self.retirement(repo, branch));
        let removal = RemoveWorktree::new(AbsolutePath::new(found.path)?)
            .delete_ignored(self.delete_ignored)
            .discard_changes(self.discard_changes);
        let request =
            RemoveWorktreeAndBranch::new(removal, retirement.clone().and_then(Result::ok));
        Ok(session.run(&request)?.map(|gone| Finished {
            removed: gone.worktree,
            retired: gone.branch.or(retirement.and_then(Result::err).map(Err)),
            branch,
            request,
        }))
    }
}

impl Request for FinishWork {
    type Outcome = Finished;

    fn run_in(&self, session: &Session) -> Result<Receipt<Finished>> {
        let repo = session.repo()?;
        self.into.as_ref().map(|into| repo.lineage()?.require(into)).transpose()?;
        match (self.find_worktree(&repo)?, &self.branch) {
            (Some(worktree), _) => self.remove(session, &repo, worktree),
            (None, Some(branch))
                if self.deletion != BranchDeletion::Never
                    && repo.find_branch(branch)?.is_some() =>
            {
                let retirement = self.retirement(&repo, branch)?;
                Ok(session.run(&retirement)?.map(|retired| Finished {
                    removed: None,
                    branch: Some(branch.clone()),
                    retired: Some(Ok(retired)),
                    request: RemoveWorktreeAndBranch::new(None, retirement),
                }))
            }
            (None, branch) => {
                let name = branch.as_ref().map(ToString::to_string);
                let name = name.or(self.path.as_ref().map(ToString::to_string)).unwrap_or_default();
                let message =
                    format_args!("no worktree has the branch or path {}", text::quoted(name));
                Err(Error::new(Code::WorktreeNotFound, message))
            }
        }
    }
}
