use serde::Deserialize;
use serde_json::{Value, json};

use super::{Connection, about, take};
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

const READINESS: &str = "query Readiness($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      headRefOid baseRefOid mergeable mergeStateStatus reviewDecision
      commits(last: 1) { nodes { commit { oid statusCheckRollup { state } } } }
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

/// GitHub's own judgement of whether a pull request can be merged, in its upper-case words.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct Readiness {
    pub head_ref_oid: String,
    pub base_ref_oid: String,
    /// `UNKNOWN` while GitHub is still working it out.
    pub mergeable: String,
    pub merge_state_status: String,
    pub review_decision: Option<String>,
    /// The state of all checks together; `None` if there are none.
    #[serde(skip)]
    pub rollup: Option<String>,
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

    /// Reads whether a pull request can be merged.
    pub async fn readiness(&self, repo: &RepoId, number: u64) -> Result<Readiness> {
        let mut data = self.query(READINESS, about(repo, number, None)).await?;
        let rollup =
            data.pointer("/repository/pullRequest/commits/nodes/0/commit/statusCheckRollup/state");
        let rollup = rollup.and_then(Value::as_str).map(str::to_owned);
        Ok(Readiness { rollup, ..take(&mut data, "/repository/pullRequest")? })
    }

    /// Makes the pull request with this `node_id` a draft, or ready for review.
    pub async fn set_draft(&self, node_id: &str, is_draft: bool) -> Result<()> {
        self.mutate(if is_draft { TO_DRAFT } else { TO_READY }, json!({ "id": node_id }))
            .await
            .map(drop)
    }
}
