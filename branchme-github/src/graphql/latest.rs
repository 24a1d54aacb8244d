//! The pull requests of many branches in one request.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Connection, passes, take};
use crate::{Client, RepoId, Result};

/// This many branches keep a request well within GitHub's limit on nodes.
const BRANCHES_PER_REQUEST: usize = 200;

/// Forks may have pull requests from a branch of the same name, so there is room for a few.
const ARGUMENTS: &str = "first: 10, orderBy: {field: UPDATED_AT, direction: DESC}";
const FIELDS: &str = "fragment Brief on PullRequest {
  number url state isDraft headRefOid isCrossRepository headRepositoryOwner { login }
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
    pub head_ref_oid: String,
    is_cross_repository: bool,
    head_repository_owner: Value,
    commits: Value,
    /// Whether the token may not see its checks.
    #[serde(skip)]
    pub are_checks_hidden: bool,
}

/// Names a pull request that is looked for.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// That of this repository's branch.
    OfBranch(RepoId, String),
    /// The one with this number.
    Number(u64),
}

impl LatestPullRequest {
    /// The owner's name is of no use for `repo` itself, since it may have been transferred.
    fn comes_from(&self, repo: &RepoId, head: &RepoId) -> bool {
        let owner = self.head_repository_owner["login"].as_str();
        self.is_cross_repository == (head != repo)
            && (head == repo || owner.is_some_and(|owner| owner.eq_ignore_ascii_case(head.owner())))
    }

    /// The state of all its checks together; `None` if there are none.
    pub fn rollup(&self) -> Option<&str> {
        self.commits.pointer("/nodes/0/commit/statusCheckRollup/state")?.as_str()
    }
}

impl Client {
    /// For each branch that is `wanted`, its open pull request into `repo`, or else the one updated
    /// last. It takes one request for each 200.
    pub async fn latest_pull_requests(
        &self,
        repo: &RepoId,
        wanted: &[Wanted],
    ) -> Result<Vec<Option<LatestPullRequest>>> {
        let mut found = Vec::new();
        for wanted in wanted.chunks(BRANCHES_PER_REQUEST) {
            let mut variables = json!({ "owner": repo.owner(), "name": repo.name() });
            let (mut declared, mut asked) = (String::new(), String::new());
            let mut optional = vec!["commits".to_owned()];
            for (n, one) in wanted.iter().enumerate() {
                asked += &match one {
                    Wanted::Number(number) => {
                        optional.push(format!("h{n}"));
                        format!("h{n}: pullRequest(number: {number}) {{ ...Brief }}\n")
                    }
                    Wanted::OfBranch(_, branch) => {
                        variables[format!("h{n}")] = branch.as_str().into();
                        declared += &format!(", $h{n}: String!");
                        format!(
                            "h{n}: pullRequests(headRefName: $h{n}, {ARGUMENTS}) {{ nodes {{ ...Brief }} }}\n"
                        )
                    }
                };
            }
            let query = format!(
                "query LatestPullRequests($owner: String!, $name: String!{declared}) {{
                   repository(owner: $owner, name: $name) {{ {asked} }}
                 }}
                 {FIELDS}"
            );
            let optional = Vec::from_iter(optional.iter().map(String::as_str));
            let (mut data, hidden) = self.query_partly(&query, &variables, &optional).await?;
            for (n, one) in wanted.iter().enumerate() {
                let pointer = format!("/repository/h{n}");
                let pull = match one {
                    Wanted::Number(_) => take(&mut data, &pointer).ok(),
                    Wanted::OfBranch(head, _) => {
                        let page: Connection<LatestPullRequest> = take(&mut data, &pointer)?;
                        let own = page
                            .into_items()
                            .into_iter()
                            .filter(|pull| pull.comes_from(repo, head));
                        own.min_by_key(|pull| pull.state != "OPEN")
                    }
                };
                let are_checks_hidden = hidden.iter().any(|path| passes(path, &format!("h{n}")));
                found.push(pull.map(|pull| LatestPullRequest { are_checks_hidden, ..pull }));
            }
        }
        Ok(found)
    }
}
