use branchme_github::{ChangedFile, PullRequest};

use super::hub::{Hub, github_query};
use crate::{Query, Repo, Result};

const PAGE: u64 = 100;
/// GitHub lists 3,000 files at most.
const LAST_PAGE: u64 = 30;

/// Lists the files that a pull request changes, 100 to a page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PullRequestFiles {
    /// The pull request.
    pub number: u64,
    /// The page, from 1.
    pub page: u64,
}

/// One page of changed files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilePage {
    /// The pull request.
    pub pull_request: PullRequest,
    /// The files.
    pub files: Vec<ChangedFile>,
    /// How many more it changes.
    pub omitted: u64,
    /// The next page, if GitHub has one.
    pub next: Option<u64>,
}

impl PullRequestFiles {
    /// The first page.
    pub fn new(number: u64) -> Self {
        Self { number, page: 1 }
    }
}

impl Query for PullRequestFiles {
    github_query!("pull_request_files");
    type Answer = FilePage;

    fn read(&self, repo: &Repo) -> Result<FilePage> {
        let hub = Hub::connect(repo)?;
        let pull_request = hub.pull_request(self.number)?;
        let files = hub.read(hub.client.changed_files(hub.repository(), self.number, self.page))?;
        let listed =
            self.page.saturating_sub(1).saturating_mul(PAGE).saturating_add(files.len() as u64);
        let omitted = pull_request.changed_files.unwrap_or_default().saturating_sub(listed);
        let next =
            (omitted > 0 && !files.is_empty() && self.page < LAST_PAGE).then(|| self.page + 1);
        Ok(FilePage { pull_request, files, omitted, next })
    }
}
