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
    /// `passed`, `failed`, `pending`, `no-checks` or `unknown`, as `pull_request_checks` has it.
    pub checks: &'static str,
}

pub(super) type Found = BTreeMap<BranchName, BranchPullRequest>;

/// Starts the lookup on a thread of its own, and returns a function that waits for it.
#[cfg(feature = "github")]
pub(super) fn ask(
    repo: &Repo,
    branches: Vec<BranchName>,
) -> Result<impl FnOnce() -> Result<Found>> {
    use branchme_github::Wanted;

    use crate::github::{Site, background, survey};

    let site = Site::of(repo)?;
    let access = site.access(repo)?;
    let wanted = Vec::from_iter(branches.iter().map(|branch| {
        let (owner, name) = site.head_of(repo, branch);
        site.pull_request_of(repo, branch)
            .map_or_else(|| Wanted::OfBranch(owner, name.to_string()), Wanted::Number)
    }));
    background::start(repo, site, access, move |hub| {
        let found = survey::pull_requests(hub, &wanted)?;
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
    fn of(
        (pull, checks): (branchme_github::LatestPullRequest, crate::github::ChecksState),
    ) -> Self {
        let state = match pull.state.as_str() {
            "OPEN" if pull.is_draft => "draft",
            "OPEN" => "open",
            "MERGED" => "merged",
            _ => "closed",
        };
        Self { number: pull.number, url: pull.url, state, checks: checks.as_str() }
    }
}
