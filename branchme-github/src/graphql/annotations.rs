//! What checks say about lines of the code.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Connection, about, take};
use crate::client::MOST_PAGES;
use crate::{Client, RepoId, Result};

const ANNOTATIONS: &str = "query Annotations($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      commits(last: 1) { nodes { commit { statusCheckRollup {
        contexts(first: 100, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes {
            __typename
            ... on CheckRun {
              databaseId
              annotations(first: 20) { nodes { path annotationLevel message location { start { line } } } }
            }
          }
        }
      } } } }
    }
  }
}";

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

impl Client {
    /// The first 20 annotations of each check run of a pull request's head, by the run's id.
    pub async fn annotations(
        &self,
        repo: &RepoId,
        number: u64,
    ) -> Result<HashMap<u64, Vec<Annotation>>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Context {
            database_id: Option<u64>,
            annotations: Option<Connection<Annotation>>,
        }

        let (mut found, mut after) = (HashMap::new(), None);
        for _ in 0..MOST_PAGES {
            let variables = about(repo, number, after.as_deref());
            let (mut data, _) = self.query_partly(ANNOTATIONS, &variables, &["contexts"]).await?;
            let contexts =
                "/repository/pullRequest/commits/nodes/0/commit/statusCheckRollup/contexts";
            let Ok(page) = take::<Connection<Context>>(&mut data, contexts) else { break };
            after = page.next();
            let runs = page.into_items().into_iter();
            found.extend(
                runs.filter_map(|run| Some((run.database_id?, run.annotations?.into_items()))),
            );
            if after.is_none() {
                break;
            }
        }
        Ok(found)
    }
}
