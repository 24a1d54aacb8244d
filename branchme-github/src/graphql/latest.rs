//! The pull requests of many branches in one request.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Connection, take};
use crate::{Client, RepoId, Result};

/// This many branches keep a request well within GitHub's limit on nodes.
const BRANCHES_PER_REQUEST: usize = 200;

/// Forks may have pull requests from a branch of the same name, so there is room for a few.
const ARGUMENTS: &str = "first: 10, orderBy: {field: UPDATED_AT, direction: DESC}";
const FIELDS: &str = "fragment Brief on PullRequest {
  number url state isDraft headRepositoryOwner { login }
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
}";

/// A branch's pull request. Its states are GraphQL's upper-case names.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct LatestPullRequest {
    pub number: u64,
    pub url: String,
    pub state: String,
    pub is_draft: bool,
    head_repository_owner: Value,
    commits: Value,
}

impl LatestPullRequest {
    /// The state of all its checks together; `None` if there are none.
    pub fn rollup(&self) -> Option<&str> {
        self.commits.pointer("/nodes/0/commit/statusCheckRollup/state")?.as_str()
    }
}

impl Client {
    /// For each of `heads`, a repository and a branch, its open pull request into `repo`, or else
    /// the one updated last. It takes one request for each 200.
    pub async fn latest_pull_requests(
        &self,
        repo: &RepoId,
        heads: &[(RepoId, String)],
    ) -> Result<Vec<Option<LatestPullRequest>>> {
        let mut found = Vec::new();
        for heads in heads.chunks(BRANCHES_PER_REQUEST) {
            let mut variables = json!({ "owner": repo.owner(), "name": repo.name() });
            let (mut declared, mut asked) = (String::new(), String::new());
            for (n, (_, branch)) in heads.iter().enumerate() {
                variables[format!("h{n}")] = branch.as_str().into();
                declared += &format!(", $h{n}: String!");
                asked += &format!(
                    "h{n}: pullRequests(headRefName: $h{n}, {ARGUMENTS}) {{ nodes {{ ...Brief }} }}\n"
                );
            }
            let query = format!(
                "query LatestPullRequests($owner: String!, $name: String!{declared}) {{
                   repository(owner: $owner, name: $name) {{ {asked} }}
                 }}
                 {FIELDS}"
            );
            let mut data = self.query(&query, variables).await?;
            for (n, (head, _)) in heads.iter().enumerate() {
                let page: Connection<LatestPullRequest> =
                    take(&mut data, &format!("/repository/h{n}"))?;
                let own = page.into_items().into_iter().filter(|pull| {
                    let owner = pull.head_repository_owner["login"].as_str();
                    owner.is_some_and(|owner| owner.eq_ignore_ascii_case(head.owner()))
                });
                found.push(own.min_by_key(|pull| pull.state != "OPEN"));
            }
        }
        Ok(found)
    }
}
