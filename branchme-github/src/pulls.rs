use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::issues::Label;
use crate::transport::{Request, header};
use crate::{Client, Error, RepoId, Result};

/// A pull request.
#[derive(Clone, Debug, Deserialize)]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct PullRequest {
    pub number: u64,
    pub node_id: String,
    pub html_url: String,
    pub title: String,
    pub body: Option<String>,
    /// `open` or `closed`; a merged one is closed.
    pub state: String,
    #[serde(default)]
    pub draft: bool,
    pub merged_at: Option<String>,
    pub head: Side,
    pub base: Side,
    /// Absent from an item of a list.
    pub changed_files: Option<u64>,
    #[serde(default)]
    merged: bool,
    merge_commit_sha: Option<String>,
    #[serde(default)]
    labels: Vec<Label>,
}

/// The head or the base of a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Side {
    /// The branch.
    #[serde(rename = "ref")]
    pub branch: String,
    /// The commit. For a head, it can be out of date just after a push.
    pub sha: String,
    label: Option<String>,
    repo: Option<Named>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct Named {
    full_name: RepoId,
}

impl Side {
    /// Its repository; `None` for a deleted fork.
    pub fn repo(&self) -> Option<&RepoId> {
        self.repo.as_ref().map(|repo| &repo.full_name)
    }

    fn owner(&self) -> Option<&str> {
        self.repo().map(RepoId::owner).or_else(|| Some(self.label.as_deref()?.split_once(':')?.0))
    }
}

impl PullRequest {
    /// Whether it is open.
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    /// Whether it was merged.
    pub fn is_merged(&self) -> bool {
        self.merged || self.merged_at.is_some()
    }

    /// The commit that merged it into the base. It is `None` before the merge, when GitHub's field
    /// holds only a test merge.
    pub fn merge_commit(&self) -> Option<&str> {
        self.merge_commit_sha.as_deref().filter(|_| self.is_merged())
    }

    /// The names of its labels.
    pub fn labels(&self) -> Vec<String> {
        self.labels.iter().map(|label| label.name.clone()).collect()
    }

    /// Whether it comes from `branch` of `head`, where its own repository is known as `base`.
    pub fn comes_from(&self, base: &RepoId, head: &RepoId, branch: &str) -> bool {
        let is_from_a_fork = self.head.repo() != self.base.repo();
        // A fork is matched by its owner, who has at most one fork and may have renamed it.
        let is_from_head = if head == base {
            !is_from_a_fork
        } else {
            is_from_a_fork
                && self.head.owner().is_none_or(|owner| owner.eq_ignore_ascii_case(head.owner()))
        };
        self.head.branch == branch && is_from_head
    }
}

/// The pull requests of one branch: the open ones first, and then the most recently updated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// `None` if the `etag` that was given still holds.
    pub pull_requests: Option<Vec<PullRequest>>,
    /// The ETag to send with the next request, so that an unchanged answer costs no quota.
    pub etag: Option<String>,
}

/// A pull request to open.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are GitHub's")]
pub struct NewPullRequest {
    pub head_repo: RepoId,
    pub head: String,
    pub base: String,
    pub title: String,
    pub body: String,
    pub draft: bool,
}

/// How a pull request's commits reach its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MergeMethod {
    /// Under a merge commit.
    Merge,
    /// As one new commit.
    Squash,
    /// Each as a new commit.
    Rebase,
}

/// A file that a pull request changes.
#[derive(Clone, Debug, Deserialize)]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
    /// `added`, `removed`, `modified`, `renamed`, `copied`, `changed` or `unchanged`.
    pub status: String,
    pub additions: u64,
    pub deletions: u64,
}

impl Client {
    /// Reads a pull request.
    pub async fn pull_request(&self, repo: &RepoId, number: u64) -> Result<PullRequest> {
        let found: PullRequest = self.get(&repo.path(&["pulls", &number.to_string()])).await?;
        if found.number != number {
            return Err(Error::bad_reply(format_args!(
                "is about #{}, not #{number}",
                found.number
            )));
        }
        Ok(found)
    }

    /// The pull requests into `base` from `branch` of `head`: the open ones, or all.
    pub async fn find_pull_requests(
        &self,
        base: &RepoId,
        head: &RepoId,
        branch: &str,
        only_open: bool,
        etag: Option<&str>,
    ) -> Result<Found> {
        let (found, has_base_moved) =
            self.find_by_name(base, head, branch, only_open, etag).await?;
        let has_found_some = found.pull_requests.as_ref().is_some_and(|all| !all.is_empty());
        if has_found_some || (head == base && !has_base_moved) {
            return Ok(found);
        }
        // After a transfer, the old owner's name in the filter matches nothing.
        let present_head = self.present_name(head).await?;
        if present_head == *head && !has_base_moved {
            return Ok(found);
        }
        let present_base =
            if head == base { present_head.clone() } else { self.present_name(base).await? };
        Ok(self.find_by_name(&present_base, &present_head, branch, only_open, etag).await?.0)
    }

    /// Also says whether `base` redirects.
    async fn find_by_name(
        &self,
        base: &RepoId,
        head: &RepoId,
        branch: &str,
        only_open: bool,
        etag: Option<&str>,
    ) -> Result<(Found, bool)> {
        // Without the owner, GitHub silently ignores the filter.
        let filter = format!("{}:{branch}", head.owner());
        let query = [
            ("state", if only_open { "open" } else { "all" }),
            ("head", &filter),
            ("sort", "updated"),
            ("direction", "desc"),
            ("per_page", "30"),
        ];
        let mut request = Request::page(self.endpoints.url(&base.path(&["pulls"]), &query));
        request.etag = etag.map(str::to_owned);
        let first = self.read(&request).await?;
        let has_moved = first.was_redirected;
        if first.is_unchanged && etag.is_some() {
            return Ok((Found { pull_requests: None, etag: request.etag }, has_moved));
        }
        let etag = header(&first.headers, "etag").map(str::to_owned);
        let mut found = self.read_on(first, |page: Vec<PullRequest>| page).await?;
        found.retain(|pull| pull.comes_from(base, head, branch) && (pull.is_open() || !only_open));
        found.sort_by_key(|pull| !pull.is_open());
        Ok((Found { pull_requests: Some(found), etag }, has_moved))
    }

    /// The open pull requests into `base`, a branch of `repo`.
    pub async fn pull_requests_into(&self, repo: &RepoId, base: &str) -> Result<Vec<PullRequest>> {
        let query = [("state", "open"), ("base", base), ("per_page", "100")];
        let first =
            self.read(&Request::page(self.endpoints.url(&repo.path(&["pulls"]), &query))).await?;
        let mut found = self.read_on(first, |page: Vec<PullRequest>| page).await?;
        found.retain(|pull| pull.is_open() && pull.base.branch == base);
        Ok(found)
    }

    /// Has a pull request go into `base` instead.
    pub async fn set_base(&self, repo: &RepoId, number: u64, base: &str) -> Result<PullRequest> {
        self.send(
            Method::PATCH,
            &repo.path(&["pulls", &number.to_string()]),
            json!({ "base": base }),
        )
        .await
    }

    /// Opens a pull request.
    pub async fn create_pull_request(
        &self,
        repo: &RepoId,
        new: &NewPullRequest,
    ) -> Result<PullRequest> {
        let mut body = json!({ "title": new.title, "head": new.head, "base": new.base, "body": new.body, "draft": new.draft });
        if new.head_repo != *repo {
            body["head"] = format!("{}:{}", new.head_repo.owner(), new.head).into();
            if new.head_repo.owner().eq_ignore_ascii_case(repo.owner()) {
                body["head_repo"] = new.head_repo.name().into();
            }
        }
        let path = repo.path(&["pulls"]);
        match self.send(Method::POST, &path, body.clone()).await {
            // The default lets maintainers push to the fork, which only its owner may grant.
            Err(refusal)
                if refusal.status == Some(422) && refusal.message.contains("fork_collab") =>
            {
                body["maintainer_can_modify"] = false.into();
                self.send(Method::POST, &path, body).await
            }
            created => created,
        }
    }

    /// Changes a pull request's title, its body, or both.
    pub async fn edit_pull_request(
        &self,
        repo: &RepoId,
        number: u64,
        title: Option<&str>,
        body: Option<&str>,
    ) -> Result<PullRequest> {
        let fields = [("title", title), ("body", body)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        self.send(Method::PATCH, &repo.path(&["pulls", &number.to_string()]), fields.collect())
            .await
    }

    /// Merges a pull request if its head is still `sha`.
    pub async fn merge_pull_request(
        &self,
        repo: &RepoId,
        number: u64,
        sha: &str,
        method: MergeMethod,
    ) -> Result<()> {
        let body = json!({ "sha": sha, "merge_method": method });
        self.send::<serde::de::IgnoredAny>(
            Method::PUT,
            &repo.path(&["pulls", &number.to_string(), "merge"]),
            body,
        )
        .await
        .map(drop)
    }

    /// One page of 100 of a pull request's files, counted from 1. GitHub lists 3,000 at most.
    pub async fn changed_files(
        &self,
        repo: &RepoId,
        number: u64,
        page: u64,
    ) -> Result<Vec<ChangedFile>> {
        let query = [("per_page", "100"), ("page", &page.to_string())];
        let url = self.endpoints.url(&repo.path(&["pulls", &number.to_string(), "files"]), &query);
        self.read(&Request::page(url)).await?.json()
    }
}
