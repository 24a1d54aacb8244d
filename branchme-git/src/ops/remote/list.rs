use super::add::{RemoteUrl, is_plain_name};
use crate::repo::Direction;
use crate::{Fingerprint, Query, RemoteName, Repo, Result, text};

const PAGE: usize = 25;

/// Lists remotes by name, 25 to a page, without using the network.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListRemotes {
    /// The [`RemotePage::next`] of the page before.
    pub after: Option<String>,
}

/// One page of remotes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemotePage {
    /// The fingerprint that a change of the configuration expects.
    pub configuration: Fingerprint,
    /// The remotes.
    pub remotes: Vec<Remote>,
    /// How many more follow.
    pub omitted: usize,
    /// The cursor of the next page.
    pub next: Option<String>,
}

/// A remote. Credentials are redacted from its URLs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remote {
    /// Its name.
    pub name: String,
    /// Whether the name can be passed to other tools.
    pub is_reusable: bool,
    /// Whether it is one that [`AddRemote`](super::AddRemote) could have made.
    pub is_plain: bool,
    /// Its `url` values.
    pub urls: Vec<String>,
    /// Its `pushurl` values.
    pub push_urls: Vec<String>,
    /// Where a fetch goes, after rewriting.
    pub effective_fetch: Vec<String>,
    /// Where a push goes, after rewriting.
    pub effective_push: Vec<String>,
}

impl Query for ListRemotes {
    const NAME: &'static str = "list_remotes";
    type Answer = RemotePage;

    fn read(&self, repo: &Repo) -> Result<RemotePage> {
        let mut names = repo.remotes();
        names.retain(|name| self.after.as_deref().is_none_or(|after| *name > after));
        let remotes: Vec<_> = names.iter().take(PAGE).map(|name| describe(repo, name)).collect();
        let omitted = names.len() - remotes.len();
        let next = remotes.last().filter(|_| omitted > 0).map(|last| last.name.clone());
        Ok(RemotePage { configuration: repo.config_fingerprint(), remotes, omitted, next })
    }
}

fn describe(repo: &Repo, name: &str) -> Remote {
    let configured = |key: &str| {
        repo.config().all(&format!("remote.{name}.{key}")).map(str::to_owned).collect::<Vec<_>>()
    };
    let redacted =
        |urls: Vec<String>| urls.iter().map(|url| text::redact(url).into_owned()).collect();
    let (urls, push_urls) = (configured("url"), configured("pushurl"));
    let is_reusable = name.parse::<RemoteName>().is_ok();
    let has_plain_urls = urls.len() == 1
        && push_urls.len() <= 1
        && urls.iter().chain(&push_urls).all(|url| url.parse::<RemoteUrl>().is_ok());
    Remote {
        name: name.to_owned(),
        is_reusable,
        is_plain: is_reusable && is_plain_name(name) && has_plain_urls,
        urls: redacted(urls),
        push_urls: redacted(push_urls),
        effective_fetch: redacted(repo.remote_urls(name, Direction::Fetch)),
        effective_push: redacted(repo.remote_urls(name, Direction::Push)),
    }
}
