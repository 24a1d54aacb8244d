use serde::Deserialize;
use serde_json::json;

use super::{Connection, take};
use crate::issues::Label;
use crate::{Client, RepoId, Result};

const OPEN: &str = "query OpenPullRequests($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(first: 100, after: $after, states: [OPEN], orderBy: {field: UPDATED_AT, direction: DESC}) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { number title headRefName baseRefName isDraft labels(first: 100) { nodes { name } } }
    }
  }
}";

const TO_DRAFT: &str = "mutation ToDraft($id: ID!) {
  convertPullRequestToDraft(input: {pullRequestId: $id}) { pullRequest { isDraft } }
}";

const TO_READY: &str = "mutation ToReady($id: ID!) {
  markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } }
}";

/// An open pull request, in brief.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct OpenPullRequest {
    pub number: u64,
    pub title: String,
    pub head_ref_name: String,
    pub base_ref_name: String,
    pub is_draft: bool,
    labels: Option<Connection<Label>>,
}

impl OpenPullRequest {
    /// The names of its labels.
    pub fn labels(&self) -> Vec<String> {
        self.labels
            .iter()
            .flat_map(|labels| labels.nodes.iter().flatten())
            .map(|label| label.name.clone())
            .collect()
    }
}

/// A page of open pull requests, most recently updated first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenPullRequests {
    /// At most 100.
    pub pull_requests: Vec<OpenPullRequest>,
    /// How many are open in all.
    pub total: usize,
    /// The cursor of the next page.
    pub next: Option<String>,
}

impl Client {
    /// The open pull requests from the cursor `after` on.
    pub async fn open_pull_requests(
        &self,
        repo: &RepoId,
        after: Option<&str>,
    ) -> Result<OpenPullRequests> {
        let mut data = self
            .query(OPEN, json!({ "owner": repo.owner(), "name": repo.name(), "after": after }))
            .await?;
        let page: Connection<OpenPullRequest> = take(&mut data, "/repository/pullRequests")?;
        Ok(OpenPullRequests {
            total: page.total_count,
            next: page.next(),
            pull_requests: page.into_items(),
        })
    }

    /// Makes the pull request with this `node_id` a draft, or ready for review.
    pub async fn set_draft(&self, node_id: &str, is_draft: bool) -> Result<()> {
        self.mutate(if is_draft { TO_DRAFT } else { TO_READY }, json!({ "id": node_id }))
            .await
            .map(drop)
    }
}
