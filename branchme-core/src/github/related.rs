//! The open pull request of a branch, for the context.

use std::fs;
use std::time::Duration;

use branchme_git::credentials::Token;
use branchme_github::{Endpoints, RepoId};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{Hub, Site};
use crate::ops::{PullRequestSummary, RelatedPullRequest};
use crate::{BranchName, Environment, Fingerprint, Repo, Result, text};

/// How long a lookup that nobody asked for by name may take.
pub(crate) const DEADLINE: Duration = Duration::from_secs(4);

/// All that the lookup needs of the repository, so that it can run on a thread of its own.
pub(crate) struct Lookup {
    site: Site,
    access: (Endpoints, Token),
    head: (RepoId, BranchName),
    environment: Environment,
    memo: Utf8PathBuf,
}

/// The last answer. It is used only when GitHub says that it still holds.
#[derive(Serialize, Deserialize)]
struct Memo {
    etag: String,
    found: Option<PullRequestSummary>,
}

impl Lookup {
    /// Sends nothing. Without a token it fails here.
    pub(crate) fn prepare(repo: &Repo, site: Site, branch: &BranchName) -> Result<Self> {
        let (access, head) = (site.access(repo)?, site.head_of(repo, branch));
        let question =
            format!("{} {} {} {}", access.0.rest_url(), site.repository(), head.0, head.1);
        // Branches share 256 files, so they don't pile up.
        let memo =
            repo.state_dir().join(format!("pull-requests/{:.2}.json", Fingerprint::of([question])));
        Ok(Self { site, access, head, environment: repo.environment().clone(), memo })
    }

    pub(crate) fn run(self) -> Result<RelatedPullRequest> {
        let Self { site, access, head: (head, branch), environment, memo: file } = self;
        let token = access.1.clone();
        let hub = Hub::new(site, access, &environment, DEADLINE)?;
        let question = format!("{} {head} {branch}", hub.repository());
        let memo = fs::read(&file)
            .ok()
            .and_then(|json| serde_json::from_slice::<(String, Memo)>(&json).ok());
        let memo = memo.filter(|(asked, _)| *asked == question).map(|(_, memo)| memo);

        let request = hub.client.find_pull_requests(
            hub.repository(),
            &head,
            branch.as_str(),
            true,
            memo.as_ref().map(|memo| memo.etag.as_str()),
        );
        let answer = hub.read_briefly(request)?;
        let found = match answer.pull_requests {
            None => memo.and_then(|memo| memo.found),
            Some(open) => {
                let found = open.into_iter().next().map(|pull| PullRequestSummary {
                    repository: pull.base.repo().unwrap_or(hub.repository()).to_string(),
                    number: pull.number,
                    url: pull.html_url,
                    title: text::line(&token.hide_in(&pull.title), text::VALUE_LIMIT),
                    is_draft: pull.draft,
                    head: pull.head.branch,
                    base: pull.base.branch,
                });
                if let (Some(etag), Some(folder)) = (answer.etag, file.parent()) {
                    // A torn or missing memo only costs one full request.
                    let json = serde_json::to_vec(&(question, Memo { etag, found: found.clone() }))
                        .unwrap_or_default();
                    let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&file, json));
                }
                found
            }
        };
        Ok(found.map_or(RelatedPullRequest::None, RelatedPullRequest::Found))
    }
}
