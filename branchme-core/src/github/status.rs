use branchme_github::PullRequest;

use super::hub::{Hub, github_query};
use crate::{BranchName, Query, Repo, Result};

/// Names a pull request.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Which {
    /// That of the checkout's branch.
    #[default]
    Current,
    /// This branch's open pull request, or else the one updated last.
    OfBranch(BranchName),
    /// The pull request with this number.
    Number(u64),
}

impl Which {
    /// `None` only if GitHub says that the branch has none.
    pub(super) fn find(&self, repo: &Repo, hub: &Hub) -> Result<Option<PullRequest>> {
        let branch = match self {
            Self::Number(number) => return hub.pull_request(*number).map(Some),
            Self::OfBranch(branch) => branch.clone(),
            Self::Current => repo.head()?.require_branch()?.clone(),
        };
        if let Some(number) = hub.site.pull_request_of(repo, &branch) {
            return hub.pull_request(number).map(Some);
        }
        let (head, name) = hub.site.head_of(repo, &branch);
        let found = hub.read(hub.client.find_pull_requests(
            hub.repository(),
            &head,
            name.as_str(),
            false,
            None,
        ))?;
        Ok(found.pull_requests.into_iter().flatten().next())
    }
}

/// Reads a pull request, in any state.
#[derive(Clone, Debug, Default)]
pub struct PullRequestStatus(pub Which);

impl Query for PullRequestStatus {
    github_query!("pull_request_status");
    type Answer = Option<PullRequest>;

    fn read(&self, repo: &Repo) -> Result<Self::Answer> {
        self.0.find(repo, &Hub::connect(repo)?)
    }
}
