use branchme_github::{OpenPullRequests, RepoId};

use super::hub::{Hub, github_query};
use crate::{Query, Repo, Result};

/// Lists the open pull requests, 100 to a page, most recently updated first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListPullRequests {
    /// The [`OpenPullRequests::next`] of the page before.
    pub after: Option<String>,
}

impl Query for ListPullRequests {
    github_query!("list_pull_requests");
    type Answer = (RepoId, OpenPullRequests);

    fn read(&self, repo: &Repo) -> Result<Self::Answer> {
        let hub = Hub::connect(repo)?;
        Ok((
            hub.repository().clone(),
            hub.read(hub.client.open_pull_requests(hub.repository(), self.after.as_deref()))?,
        ))
    }
}
