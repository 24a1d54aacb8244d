use branchme_git::journal::{Ending, Entry, Journal, OperationId};

use super::inverse::Inverse;
use crate::{AbsolutePath, BranchName, Code, Error, Query, Repo, Result};

/// Lists the journal, newest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListOperations {
    /// Only operations that were called from, or touched, this worktree. It may be gone by now.
    pub worktree: Option<AbsolutePath>,
    /// Only operations that moved, checked out or left this branch.
    pub branch: Option<BranchName>,
    /// The length of a page: 20 unless set.
    pub limit: usize,
    /// The [`OperationPage::next`] of the page before.
    pub after: Option<OperationId>,
}

/// One page of the journal.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OperationPage {
    /// The operations.
    pub operations: Vec<LoggedOperation>,
    /// Why some entries could not be read.
    pub skipped: Vec<String>,
    /// The cursor of the next page.
    pub next: Option<OperationId>,
}

/// An operation, and whether it can be undone now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoggedOperation {
    /// Its record.
    pub entry: Entry,
    /// Whether it is still at work.
    pub is_running: bool,
    /// The refusal that its undo would get.
    pub obstacle: Option<Error>,
}

impl ListOperations {
    /// The largest [`Self::limit`].
    pub const LONGEST_PAGE: usize = 100;
}

impl Default for ListOperations {
    fn default() -> Self {
        Self { worktree: None, branch: None, limit: 20, after: None }
    }
}

impl LoggedOperation {
    /// `running`, `interrupted`, `done`, `failed`, `recovered`, `overtaken` or `rolled-back`.
    pub fn status(&self) -> &'static str {
        match self.entry.ending {
            None if self.is_running => "running",
            None => "interrupted",
            Some(Ending::Failed) => "failed",
            Some(Ending::Recovered) => "recovered",
            Some(Ending::Overtaken) => "overtaken",
            Some(Ending::RolledBack) => "rolled-back",
            Some(_) => "done",
        }
    }
}

impl Query for ListOperations {
    const NAME: &'static str = "list_operations";
    type Answer = OperationPage;

    fn read(&self, repo: &Repo) -> Result<OperationPage> {
        if !(1..=Self::LONGEST_PAGE).contains(&self.limit) {
            return Err(Error::invalid(format_args!(
                "limit must be from 1 to {}",
                Self::LONGEST_PAGE
            )));
        }
        let journal = Journal::of(repo);
        let worktree = self.worktree.as_ref().map(AbsolutePath::resolved).transpose()?;
        let is_wanted = |entry: &Entry| {
            worktree.as_ref().is_none_or(|root| entry.concerns_worktree(root))
                && self.branch.as_ref().is_none_or(|branch| entry.concerns_branch(branch))
        };
        let mut page = OperationPage::default();
        for id in
            journal.ids().iter().filter(|id| self.after.as_ref().is_none_or(|after| *id < after))
        {
            match journal.entry(id) {
                Ok(entry) if !is_wanted(&entry) => {}
                Ok(_) if page.operations.len() == self.limit => {
                    page.next = page.operations.last().map(|last| last.entry.id.clone());
                    break;
                }
                Ok(entry) => page.operations.push(judge(repo, &journal, entry)),
                Err(error) if page.skipped.len() < self.limit => {
                    page.skipped.push(error.to_string());
                }
                Err(_) => {}
            }
        }
        Ok(page)
    }
}

fn judge(repo: &Repo, journal: &Journal, entry: Entry) -> LoggedOperation {
    let is_running = entry.ending.is_none() && journal.is_running(&entry.id);
    let obstacle = match entry.ending {
        None if is_running => Some(Error::new(Code::Busy, "it is still running")),
        // What it left can only be judged under its locks.
        None => None,
        Some(_) => Inverse::of(repo, &entry).err(),
    };
    LoggedOperation { entry, is_running, obstacle }
}
