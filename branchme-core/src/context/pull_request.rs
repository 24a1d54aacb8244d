use serde::{Deserialize, Serialize};

use crate::{BranchName, Repo};

/// What is known of the branch's open pull request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RelatedPullRequest {
    /// The branch has this open pull request.
    Found(PullRequestSummary),
    /// GitHub says that there is none.
    None,
    /// It could not be looked up, for this reason.
    Unavailable(String),
}

/// An open pull request.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PullRequestSummary {
    /// Its repository, as `owner/repo`.
    pub repository: String,
    /// Its number.
    pub number: u64,
    /// The URL of its web page.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Whether it is a draft.
    pub is_draft: bool,
    /// The branch that it comes from.
    pub head: String,
    /// The branch that it goes into.
    pub base: String,
}

/// Returns the GitHub repository's name, and a function that waits for the branch's pull request.
/// The lookup starts at once, on its own thread, but only if it `is_wanted`.
#[cfg(feature = "github")]
pub(super) fn ask(
    repo: &Repo,
    branch: Option<&BranchName>,
    is_wanted: bool,
) -> (Option<String>, impl FnOnce() -> RelatedPullRequest + use<>) {
    use crate::github::{Site, related};

    let site = Site::of(repo).map_err(|error| error.to_string());
    let name = site.as_ref().ok().map(|site| site.repository().to_string());
    let lookup = site.and_then(|site| {
        let branch = branch.ok_or("HEAD is detached")?;
        is_wanted.then_some(()).ok_or("GitHub was not asked")?;
        related::start(repo, site, branch).map_err(|error| error.to_string())
    });
    let wait = || {
        let answer = lookup.and_then(|wait| wait().map_err(|error| error.to_string()));
        answer.unwrap_or_else(RelatedPullRequest::Unavailable)
    };
    (name, wait)
}

#[cfg(not(feature = "github"))]
pub(super) fn ask(
    _: &Repo,
    _: Option<&BranchName>,
    _: bool,
) -> (Option<String>, fn() -> RelatedPullRequest) {
    (None, || RelatedPullRequest::Unavailable("this build has no GitHub support".to_owned()))
}
