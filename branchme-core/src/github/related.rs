//! The open pull request of a branch, for the context.

use std::fs;

use branchme_git::credentials::Token;
use branchme_github::{PullRequest, RepoId};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::{Hub, Site, background};
use crate::ops::{PullRequestSummary, RelatedPullRequest};
use crate::{BranchName, Fingerprint, Repo, Result, text};

/// The cached answer. It is used only after GitHub has confirmed its ETag.
#[derive(Serialize, Deserialize)]
struct Cached {
    etag: String,
    found: Option<PullRequestSummary>,
}

/// Starts the lookup, and returns a function that waits for it. Without a token it fails at once.
pub(crate) fn start(
    repo: &Repo,
    site: Site,
    branch: &BranchName,
) -> Result<impl FnOnce() -> Result<RelatedPullRequest> + use<>> {
    let number = site.pull_request_of(repo, branch);
    let (access, (head, branch)) = (site.access(repo)?, site.head_of(repo, branch));
    let question = format!("{} {} {head} {branch}", access.0.rest_url(), site.repository());
    // All branches share 256 cache files, so that the files don't pile up.
    let file =
        repo.state_dir().join(format!("pull-requests/{:.2}.json", Fingerprint::of([question])));
    let token = access.1.clone();
    background::start(repo, site, access, move |hub| match number {
        Some(number) => {
            let pull = hub.read_briefly(hub.client.pull_request(hub.repository(), number))?;
            let open = pull.is_open().then(|| summarise(hub, &token, pull));
            Ok(open.map_or(RelatedPullRequest::None, RelatedPullRequest::Found))
        }
        None => find(hub, &token, &head, &branch, &file),
    })
}

fn summarise(hub: &Hub, token: &Token, pull: PullRequest) -> PullRequestSummary {
    PullRequestSummary {
        repository: pull.base.repo().unwrap_or(hub.repository()).to_string(),
        number: pull.number,
        url: pull.html_url,
        title: text::line(&token.hide_in(&pull.title), text::VALUE_LIMIT),
        is_draft: pull.draft,
        head: pull.head.branch,
        base: pull.base.branch,
    }
}

fn find(
    hub: &Hub,
    token: &Token,
    head: &RepoId,
    branch: &BranchName,
    file: &Utf8Path,
) -> Result<RelatedPullRequest> {
    let question = format!("{} {head} {branch}", hub.repository());
    let cached =
        fs::read(file).ok().and_then(|json| serde_json::from_slice::<(String, Cached)>(&json).ok());
    let cached = cached.filter(|(asked, _)| *asked == question).map(|(_, cached)| cached);

    let request = hub.client.find_pull_requests(
        hub.repository(),
        head,
        branch.as_str(),
        true,
        cached.as_ref().map(|cached| cached.etag.as_str()),
    );
    let answer = hub.read_briefly(request)?;
    let found = match answer.pull_requests {
        None => cached.and_then(|cached| cached.found),
        Some(open) => {
            let found = open.into_iter().next().map(|pull| summarise(hub, token, pull));
            if let (Some(etag), Some(folder)) = (answer.etag, file.parent()) {
                // A damaged or missing cache file only costs one full request.
                let json = serde_json::to_vec(&(question, Cached { etag, found: found.clone() }))
                    .unwrap_or_default();
                let _ = fs::create_dir_all(folder).and_then(|()| fs::write(file, json));
            }
            found
        }
    };
    Ok(found.map_or(RelatedPullRequest::None, RelatedPullRequest::Found))
}
