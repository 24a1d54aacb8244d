use serde::Deserialize;
use serde_json::Value;

use super::{Connection, about, take};
use crate::client::MOST_PAGES;
use crate::{Client, Error, RepoId, Result};

const CHECKS: &str = "query Checks($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      commits(last: 1) { nodes { commit { statusCheckRollup {
        state
        contexts(first: 100, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes {
            __typename
            ... on CheckRun {
              databaseId name conclusion detailsUrl
              checkSuite { app { slug } workflowRun { workflow { name } } }
              annotations(first: 20) { nodes { path annotationLevel message location { start { line } } } }
            }
            ... on StatusContext { context state targetUrl }
          }
        }
      } } } }
    }
  }
}";

/// A check run or a commit status of a pull request's head, with what it says about the code.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RollupCheck {
    /// Its name.
    #[serde(alias = "context")]
    pub name: String,
    /// How it ended, in upper case; a run that is not over has none.
    #[serde(alias = "state")]
    pub conclusion: Option<String>,
    /// Its page.
    #[serde(rename = "detailsUrl", alias = "targetUrl")]
    pub url: Option<String>,
    database_id: Option<u64>,
    #[serde(default)]
    check_suite: Value,
    annotations: Option<Connection<Annotation>>,
}

/// A check's remark on a line.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct Annotation {
    pub path: String,
    /// `FAILURE`, `WARNING` or `NOTICE`.
    pub annotation_level: Option<String>,
    pub message: String,
    #[serde(default)]
    location: Value,
}

impl Annotation {
    /// Its first line.
    pub fn line(&self) -> Option<u64> {
        self.location["start"]["line"].as_u64()
    }
}

impl RollupCheck {
    /// Whether it ended badly.
    pub fn has_failed(&self) -> bool {
        let failures = [
            "FAILURE",
            "ERROR",
            "TIMED_OUT",
            "STARTUP_FAILURE",
            "ACTION_REQUIRED",
            "CANCELLED",
            "STALE",
        ];
        self.conclusion.as_deref().is_some_and(|conclusion| failures.contains(&conclusion))
    }

    /// The id of its job, if GitHub Actions ran it.
    pub fn job_id(&self) -> Option<u64> {
        self.database_id.filter(|_| self.check_suite["app"]["slug"] == "github-actions")
    }

    /// Its first 20 annotations.
    pub fn annotations(&self) -> impl Iterator<Item = &Annotation> {
        self.annotations.iter().flat_map(|annotations| annotations.nodes.iter().flatten())
    }

    /// Whether this is a later run of the same check. The query identifies a suite only by its app
    /// and its workflow.
    fn supersedes(&self, earlier: &Self) -> bool {
        self.database_id > earlier.database_id
            && self.name == earlier.name
            && self.check_suite == earlier.check_suite
    }
}

impl Client {
    /// The combined state of a pull request's checks, and the newest run of each.
    pub async fn rollup(
        &self,
        repo: &RepoId,
        number: u64,
    ) -> Result<(Option<String>, Vec<RollupCheck>)> {
        let (mut checks, mut after) = (Vec::<RollupCheck>::new(), None);
        for _ in 0..MOST_PAGES {
            let mut data = self.query(CHECKS, about(repo, number, after.as_deref())).await?;
            let mut commits: Value = take(&mut data, "/repository/pullRequest/commits")?;
            let Ok(mut rollup) = take::<Value>(&mut commits, "/nodes/0/commit/statusCheckRollup")
            else {
                return Ok((None, checks));
            };
            let page: Connection<RollupCheck> = take(&mut rollup, "/contexts")?;
            after = page.next();
            checks.extend(page.into_items());
            if after.is_none() {
                let newest = checks
                    .iter()
                    .filter(|check| !checks.iter().any(|later| later.supersedes(check)));
                return Ok((take(&mut rollup, "/state").ok(), newest.cloned().collect()));
            }
        }
        Err(Error::bad_reply(format_args!("runs to more than {MOST_PAGES} pages")))
    }
}
