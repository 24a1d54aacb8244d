use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use crate::{BranchName, Repo};

/// What is known of the branch's open pull request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RelatedPullRequest {
    /// This is it.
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
    /// Its page.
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

/// A lookup that is under way, or why there is none.
pub(super) struct Asking(Result<JoinHandle<crate::Result<RelatedPullRequest>>, String>);

impl Asking {
    pub(super) fn wait(self) -> RelatedPullRequest {
        let answer =
            self.0.and_then(|lookup| lookup.join().map_err(|_| "the lookup panicked".to_owned()));
        answer
            .and_then(|answer| answer.map_err(|error| error.to_string()))
            .unwrap_or_else(RelatedPullRequest::Unavailable)
    }
}

/// Names the GitHub repository and, if `is_wanted`, starts the lookup on a thread of its own.
#[cfg(feature = "github")]
pub(super) fn ask(
    repo: &Repo,
    branch: Option<&BranchName>,
    is_wanted: bool,
) -> (Option<String>, Asking) {
    use crate::github::Site;
    use crate::github::related::Lookup;

    let site = Site::of(repo).map_err(|error| error.to_string());
    let name = site.as_ref().ok().map(|site| site.repository().to_string());
    let lookup = site.and_then(|site| {
        let branch = branch.ok_or("HEAD is detached")?;
        is_wanted.then_some(()).ok_or("GitHub was not asked")?;
        let lookup = Lookup::prepare(repo, site, branch).map_err(|error| error.to_string())?;
        std::thread::Builder::new().spawn(|| lookup.run()).map_err(|cause| cause.to_string())
    });
    (name, Asking(lookup))
}

#[cfg(not(feature = "github"))]
pub(super) fn ask(_: &Repo, _: Option<&BranchName>, _: bool) -> (Option<String>, Asking) {
    (None, Asking(Err("this build has no GitHub support".to_owned())))
}
