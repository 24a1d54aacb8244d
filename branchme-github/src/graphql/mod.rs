//! What only GraphQL offers, or offers in one request.

mod annotations;
mod feedback;
mod latest;
mod overview;
mod readiness;

use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use annotations::Annotation;
pub use feedback::{Comment, Feedback, Thread, ThreadHome};
pub use latest::{LatestPullRequest, Wanted};
pub use overview::{OpenPullRequest, OpenPullRequests};
pub use readiness::{Readiness, Reported, RequiredCheck, Rules, Suite};

use crate::transport::{Request, UNKNOWN_WAIT, rate_limit_wait};
use crate::{Client, Error, ErrorKind, RepoId, Result};

/// A page of a list. An item that the token may not see is null.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection<T> {
    #[serde(default = "Vec::new")]
    nodes: Vec<Option<T>>,
    #[serde(default)]
    total_count: usize,
    #[serde(default)]
    page_info: PageInfo,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Connection<T> {
    fn next(&self) -> Option<String> {
        self.page_info.end_cursor.clone().filter(|_| self.page_info.has_next_page)
    }

    fn into_items(self) -> Vec<T> {
        self.nodes.into_iter().flatten().collect()
    }
}

/// The variables that name a pull request, and a page's cursor.
fn about(repo: &RepoId, number: u64, after: Option<&str>) -> Value {
    let mut variables = json!({ "owner": repo.owner(), "name": repo.name(), "number": number });
    if let Some(after) = after {
        variables["after"] = after.into();
    }
    variables
}

/// The part of `data` at `pointer`. Null means that there is no such thing, for this token.
fn take<T: DeserializeOwned>(data: &mut Value, pointer: &str) -> Result<T> {
    let part = data.pointer_mut(pointer).map(Value::take).filter(|part| !part.is_null());
    let part = part.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format_args!("GitHub has nothing at {pointer}"))
    })?;
    serde_json::from_value(part)
        .map_err(|cause| Error::bad_reply(format_args!("has an unexpected shape: {cause}")))
}

/// Whether an error's `path` leads through `field`.
fn passes(path: &Value, field: &str) -> bool {
    path.as_array().is_some_and(|steps| steps.iter().any(|step| step == field))
}

/// The items of the connection at `pointer` that the token may see.
fn nodes<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    let nodes = value.pointer(pointer).and_then(|connection| connection["nodes"].as_array());
    nodes.into_iter().flatten().filter(|node| !node.is_null())
}

impl Client {
    /// Partial data counts as a failure, because a missing part would look like an empty one.
    async fn query(&self, query: &str, variables: Value) -> Result<Value> {
        self.retrying(|| self.graphql(query, &variables, |_| false)).await.map(|(data, _)| data)
    }

    /// A query whose `optional` fields the token need not be allowed to see. Those are null, and
    /// their paths come with the data.
    async fn query_partly(
        &self,
        query: &str,
        variables: &Value,
        optional: &[&str],
    ) -> Result<(Value, Vec<Value>)> {
        let is_optional = |path: &Value| optional.iter().any(|field| passes(path, field));
        self.retrying(|| self.graphql(query, variables, is_optional)).await
    }

    async fn mutate(&self, mutation: &str, variables: Value) -> Result<Value> {
        self.graphql(mutation, &variables, |_| false)
            .await
            .map(|(data, _)| data)
            .map_err(Error::of_write)
    }

    /// Sends a GraphQL document. Its errors arrive with HTTP 200.
    async fn graphql(
        &self,
        document: &str,
        variables: &Value,
        may_be_hidden: impl Fn(&Value) -> bool,
    ) -> Result<(Value, Vec<Value>)> {
        let body = json!({ "query": document, "variables": variables });
        let reply = self
            .exchange(&Request::with_body(Method::POST, self.endpoints.graphql.clone(), body))
            .await?;
        let mut answer: Value = reply.json()?;
        let errors = answer["errors"].as_array().cloned().unwrap_or_default();
        let (hidden, failures): (Vec<_>, Vec<_>) = errors.into_iter().partition(|error| {
            matches!(
                error["type"].as_str(),
                Some("FORBIDDEN" | "INSUFFICIENT_SCOPES" | "NOT_FOUND")
            ) && may_be_hidden(&error["path"])
        });
        let Some(error) = failures.first() else {
            let data = answer.get_mut("data").map(Value::take).filter(Value::is_object);
            let paths = hidden.into_iter().map(|mut error| error["path"].take()).collect();
            return Ok((data.ok_or_else(|| Error::bad_reply("has no data"))?, paths));
        };
        let kind = match error["type"].as_str() {
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => ErrorKind::Forbidden,
            Some("NOT_FOUND") => ErrorKind::NotFound,
            Some("RATE_LIMITED" | "RATE_LIMIT") => {
                ErrorKind::RateLimited(rate_limit_wait(&reply.headers).unwrap_or(UNKNOWN_WAIT))
            }
            // With no type and no place in the query, it is GitHub's own failure or timeout.
            None if error["locations"].is_null() && error["extensions"].is_null() => {
                ErrorKind::Unavailable
            }
            _ => ErrorKind::Rejected,
        };
        Err(Error::new(
            kind,
            format_args!(
                "GitHub answered: {}",
                error["message"].as_str().unwrap_or("an error with no message")
            ),
        ))
    }
}
