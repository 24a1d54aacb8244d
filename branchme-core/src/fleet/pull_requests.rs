//! The overview's column of pull requests.

use std::collections::BTreeMap;

use crate::{BranchName, Repo, Result};

/// A branch's open pull request, or else its latest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BranchPullRequest {
    /// Its number.
    pub number: u64,
    /// The URL of its web page.
    pub url: String,
    /// `open`, `draft`, `merged` or `closed`.
    pub state: &'static str,
    /// `passed`, `failed`, `pending` or `no-checks`, by GitHub's own summary.
    pub checks: &'static str,
}

pub(super) type Found = BTreeMap<BranchName, BranchPullRequest>;

/// Starts the lookup on a thread of its own, and returns a function that waits for it.
#[cfg(feature = "github")]
pub(super) fn ask(
    repo: &Repo,
    branches: Vec<BranchName>,
) -> Result<impl FnOnce() -> Result<Found>> {
    use crate::github::{Site, background};

    let site = Site::of(repo)?;
    let access = site.access(repo)?;
    let heads = Vec::from_iter(branches.iter().map(|branch| {
        let (owner, name) = site.head_of(repo, branch);
        (owner, name.to_string())
    }));
    background::start(repo, site, access, move |hub| {
        let found = hub.read_briefly(hub.client.latest_pull_requests(hub.repository(), &heads))?;
        let describe =
            |(branch, pull): (_, Option<_>)| Some((branch, BranchPullRequest::of(pull?)));
        Ok(branches.into_iter().zip(found).filter_map(describe).collect())
    })
}

#[cfg(not(feature = "github"))]
pub(super) fn ask(_: &Repo, _: Vec<BranchName>) -> Result<fn() -> Result<Found>> {
    Err(crate::Error::new(crate::Code::NotOnGithub, "this build has no GitHub support"))
}

#[cfg(feature = "github")]
impl BranchPullRequest {
    fn of(pull: branchme_github::LatestPullRequest) -> Self {
        let state = match pull.state.as_str() {
            "OPEN" if pull.is_draft => "draft",
            "OPEN" => "open",
            "MERGED" => "merged",
            _ => "closed",
        };
        let checks = match pull.rollup() {
            None => "no-checks",
            Some("SUCCESS") => "passed",
            Some("FAILURE" | "ERROR") => "failed",
            Some(_) => "pending",
        };
        Self { number: pull.number, url: pull.url, state, checks }
    }
}
