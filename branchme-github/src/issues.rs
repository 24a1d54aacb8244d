//! Labels and comments.

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use crate::{Client, Error, ErrorKind, RepoId, Result};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Label {
    pub name: String,
}

#[derive(Deserialize)]
struct Posted {
    html_url: String,
}

impl Client {
    /// The name of an existing label, as the repository spells it.
    pub async fn label(&self, repo: &RepoId, name: &str) -> Result<String> {
        // A URL can't have these as a segment.
        if matches!(name, "" | "." | "..") {
            return Err(Error::new(ErrorKind::NotFound, "there is no such label"));
        }
        Ok(self.get::<Label>(&repo.path(&["labels", name])).await?.name)
    }

    /// Adds labels to a pull request. GitHub creates any that it doesn't know.
    pub async fn add_labels(&self, repo: &RepoId, number: u64, labels: &[String]) -> Result<()> {
        let body = json!({ "labels": labels });
        self.send::<Vec<Label>>(
            Method::POST,
            &repo.path(&["issues", &number.to_string(), "labels"]),
            body,
        )
        .await
        .map(drop)
    }

    /// Adds to a pull request's conversation, and returns the comment's URL.
    pub async fn comment(&self, repo: &RepoId, number: u64, body: &str) -> Result<String> {
        self.post_comment(&repo.path(&["issues", &number.to_string(), "comments"]), body).await
    }

    /// Replies to the review thread that starts with `first_comment`, and returns the reply's URL.
    ///
    /// GraphQL's mutation is not used: it hides the reply in the user's pending review, if any.
    pub async fn reply(
        &self,
        repo: &RepoId,
        number: u64,
        first_comment: &str,
        body: &str,
    ) -> Result<String> {
        self.post_comment(
            &repo.path(&["pulls", &number.to_string(), "comments", first_comment, "replies"]),
            body,
        )
        .await
    }

    async fn post_comment(&self, path: &[&str], body: &str) -> Result<String> {
        Ok(self.send::<Posted>(Method::POST, path, json!({ "body": body })).await?.html_url)
    }
}
