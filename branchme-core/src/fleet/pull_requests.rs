//! The overview's column of pull requests.

use std::collections::BTreeMap;

use crate::{BranchName, Code, Error, Repo, Result};

/// A branch's open pull request, or else its latest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BranchPullRequest {
    /// Its number.
    pub number: u64,
    /// Its page.
    pub url: String,
    /// `open`, `draft`, `merged` or `closed`.
    pub state: &'static str,
    /// `passed`, `failed`, `pending` or `no-checks`, by GitHub's own summary.
    pub checks: &'static str,
}

pub(super) type Found = BTreeMap<BranchName, BranchPullRequest>;

/// Starts the lookup on a thread of its own, and gives the wait for it.
#[cfg(feature = "github")]
pub(super) fn ask(
    repo: &Repo,
    branches: Vec<BranchName>,
) -> Result<impl FnOnce() -> Result<Found>> {
    use crate::github::{Hub, Site};

    let site = Site::of(repo)?;
    let (access, environment) = (site.access(repo)?, repo.environment().clone());
    let heads = Vec::from_iter(branches.iter().map(|branch| {
        let (owner, name) = site.head_of(repo, branch);
        (owner, name.to_string())
    }));
    let look_up = move || {
        let hub = Hub::new(site, access, &environment, crate::github::related::DEADLINE)?;
        let found = hub.read_briefly(hub.client.latest_pull_requests(hub.repository(), &heads))?;
        let describe =
            |(branch, pull): (_, Option<_>)| Some((branch, BranchPullRequest::of(pull?)));
        Ok(branches.into_iter().zip(found).filter_map(describe).collect())
    };
    let lookup = std::thread::Builder::new().spawn(look_up);
    let lookup = lookup.map_err(|cause| Error::new(Code::Io, cause))?;
    Ok(|| lookup.join().unwrap_or_else(|_| Err(Error::new(Code::Internal, "the lookup panicked"))))
}

#[cfg(not(feature = "github"))]
pub(super) fn ask(_: &Repo, _: Vec<BranchName>) -> Result<fn() -> Result<Found>> {
    Err(Error::new(Code::NotOnGithub, "this build has no GitHub support"))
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
