//! Finds a repository's GitHub from its remotes and the process's environment.

use branchme_git::credentials::{Token, gh_host, is_loopback, secure_host};
use branchme_git::process::Command;
use branchme_git::repo::Direction;
use branchme_github::{Endpoints, RemoteLocation, RepoId};

use crate::{BranchName, Code, Environment, Error, RemoteName, Repo, Result};

const GITHUB: &str = "github.com";

/// The GitHub repository that a checkout's pull requests go to.
#[derive(Clone)]
pub struct Site {
    /// `host[:port]` of the GitHub.
    host: String,
    repository: RepoId,
    /// Git's `http.proxy`, which wins over the environment's.
    pub(super) proxy: Option<String>,
}

/// It leaves out the proxy, whose URL may hold a password.
impl std::fmt::Debug for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Site({}/{})", self.host, self.repository)
    }
}

impl Site {
    fn new(repo: &Repo, host: String, repository: RepoId) -> Self {
        let keys = [
            format!("http.https://{host}/.proxy"),
            format!("http.https://{host}.proxy"),
            "http.proxy".to_owned(),
        ];
        let proxy = keys.iter().find_map(|key| repo.config().get(key)).map(str::to_owned);
        Self { host, repository, proxy }
    }

    /// The number of the pull request that `branch` is a checkout of, unless that is of another
    /// repository, whose numbers mean nothing here.
    pub(crate) fn pull_request_of(&self, repo: &Repo, branch: &BranchName) -> Option<u64> {
        let remote = repo.config().get(&format!("branch.{branch}.remote"));
        let home = || Self::of_remote(repo, remote?, Direction::Fetch);
        repo.pull_request_of(branch)
            .filter(|_| home().is_none_or(|it| it.repository == self.repository))
    }

    /// What `gh repo set-default` has noted on `remote`: that it is the one, or else a repository
    /// that has no remote.
    fn chosen_by_gh(repo: &Repo, remote: &str) -> Option<Self> {
        let resolved = repo.config().get(&format!("remote.{remote}.gh-resolved"))?;
        let site = Self::of_remote(repo, remote, Direction::Fetch)?;
        if resolved == "base" {
            return Some(site);
        }
        // A host before the name is dropped, as `gh` drops it.
        let name = resolved.split_once('/').filter(|(_, rest)| rest.contains('/'));
        Some(Self { repository: name.map_or(resolved, |(_, name)| name).parse().ok()?, ..site })
    }

    /// Finds the GitHub repository. It takes the first of these remotes that is on a GitHub: the
    /// one that `gh repo set-default` chose, `upstream`, and the default remote. If
    /// `GITHUB_REPOSITORY` is set, it picks the remote instead. It is used as it is if no remote is
    /// on a GitHub, and is an error if it names none of those that are.
    pub fn of(repo: &Repo) -> Result<Self> {
        let environment = repo.environment();
        let named = environment
            .get("GITHUB_REPOSITORY")
            .map(|name| name.trim().parse::<RepoId>())
            .transpose();
        let named = named.map_err(|cause| {
            invalid_variable(format_args!("GITHUB_REPOSITORY is malformed: {cause}"))
        })?;

        let remotes = repo.remotes();
        let chosen = remotes.iter().filter_map(|name| Self::chosen_by_gh(repo, name));
        let usual = remotes.get("upstream").copied().into_iter().chain(repo.default_remote());
        let others = remotes.iter().copied().filter(|_| named.is_some());
        let usual =
            usual.chain(others).filter_map(|name| Self::of_remote(repo, name, Direction::Fetch));
        let mut sites = chosen.chain(usual).peekable();
        match (sites.peek().cloned(), &named) {
            (Some(first), None) => Ok(first),
            (Some(first), Some(named)) => {
                sites.find(|site| site.repository == *named).ok_or_else(|| {
                    invalid_variable(format_args!(
                        "GITHUB_REPOSITORY is {named}, but the remote is {}",
                        first.repository
                    ))
                })
            }
            (None, Some(named)) => {
                let host = named_hosts(environment).next().unwrap_or_else(|| GITHUB.to_owned());
                Ok(Self::new(repo, host, named.clone()))
            }
            (None, None) => Err(Error::new(
                Code::NotOnGithub,
                "no remote of this repository is on a known GitHub",
            )),
        }
    }

    /// The repository.
    pub fn repository(&self) -> &RepoId {
        &self.repository
    }

    /// A remote that leads to it.
    pub(crate) fn remote_in(&self, repo: &Repo) -> Option<RemoteName> {
        let leads_here = |name: &&str| {
            Self::of_remote(repo, name, Direction::Fetch)
                .is_some_and(|it| it.repository == self.repository)
        };
        repo.default_remote().into_iter().chain(repo.remotes()).find(leads_here)?.parse().ok()
    }

    /// Where `remote` leads, if that is a GitHub. A rewrite may lead to a mirror, so the URL as
    /// it is configured counts too.
    pub(crate) fn of_remote(repo: &Repo, remote: &str, direction: Direction) -> Option<Self> {
        let configured =
            repo.config().all(&format!("remote.{remote}.url")).next().unwrap_or(remote).to_owned();
        let mut urls = repo.remote_urls(remote, direction).into_iter().take(1).chain([configured]);
        urls.find_map(|url| {
            let location = RemoteLocation::parse(&url)?;
            let aliased = || recognise(repo.environment(), &resolve_alias(repo, &location.host)?);
            let host = recognise(repo.environment(), &location.host)
                .or_else(|| location.is_ssh.then(aliased)?)?;
            Some(Self::new(repo, host, location.repo))
        })
    }

    /// The repository, and the name in it, that the local `branch` is pushed to.
    pub(crate) fn head_of(&self, repo: &Repo, branch: &BranchName) -> (RepoId, BranchName) {
        let Ok((remote, name)) = repo.push_destination(branch) else {
            return (self.repository.clone(), branch.clone());
        };
        let pushed_to = Self::of_remote(repo, remote.as_str(), Direction::Push)
            .filter(|site| site.host == self.host);
        (pushed_to.map_or_else(|| self.repository.clone(), |site| site.repository), name)
    }

    /// The API, and the token that it may be sent.
    pub(crate) fn access(&self, repo: &Repo) -> Result<(Endpoints, Token)> {
        let environment = repo.environment();
        let malformed = |cause| {
            invalid_variable(format_args!(
                "GITHUB_API_URL, GITHUB_GRAPHQL_URL or GH_HOST is unusable: {cause}"
            ))
        };
        let graphql = environment.get("GITHUB_GRAPHQL_URL");
        let given = environment
            .get("GITHUB_API_URL")
            .map(|rest| Endpoints::new(rest, graphql))
            .transpose()
            .map_err(malformed)?;
        let given = given.and_then(|endpoints| {
            Some((site_host(&secure_host(endpoints.rest_url())?), endpoints))
        });
        let (host, endpoints) = match given {
            // An API on loopback may serve any GitHub host that the remote names.
            Some((host, endpoints)) if is_loopback(&host) || host == self.host => (host, endpoints),
            _ => (self.host.clone(), Endpoints::of_host(&self.host).map_err(malformed)?),
        };
        match repo.github_token(&host)? {
            Some(token) => Ok((endpoints, token)),
            None if host == GITHUB || is_loopback(&host) => {
                let error = Error::new(Code::NoToken, "no GitHub token is set");
                Err(match environment.token_from_gh() {
                    Some(cure) => error
                        .with_hint(format_args!("Ask the user to start this with {cure}, or to set GITHUB_TOKEN."))
                        .with_fact("cure", cure),
                    None => error,
                })
            }
            None => Err(Error::new(Code::NoToken, format_args!("no token is set for {host}"))
                .with_hint(format_args!("Ask the user to set GH_HOST={host}, with GH_ENTERPRISE_TOKEN for a server or GH_TOKEN for ghe.com."))),
        }
    }
}

fn invalid_variable(message: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidSetting, message)
        .with_hint("Ask the user to correct or unset the variable.")
}

/// The GitHub whose API is at `host`.
fn site_host(host: &str) -> String {
    host.strip_prefix("api.")
        .filter(|site| *site == GITHUB || site.ends_with(".ghe.com"))
        .unwrap_or(host)
        .to_owned()
}

/// The GitHubs that the environment names.
fn named_hosts(environment: &Environment) -> impl Iterator<Item = String> {
    let in_urls = ["GITHUB_API_URL", "GITHUB_SERVER_URL"]
        .map(|name| Some(site_host(&secure_host(environment.get(name)?)?)));
    in_urls.into_iter().chain([gh_host(environment)]).flatten()
}

/// The GitHub that a remote's host, which has no port, belongs to.
fn recognise(environment: &Environment, host: &str) -> Option<String> {
    let host = host.to_ascii_lowercase();
    if matches!(host.as_str(), GITHUB | "ssh.github.com" | "www.github.com") {
        return Some(GITHUB.to_owned());
    }
    let is_host = |named: &String| {
        named.strip_prefix(&host).is_some_and(|port| port.is_empty() || port.starts_with(':'))
    };
    named_hosts(environment).find(is_host).or_else(|| host.ends_with(".ghe.com").then_some(host))
}

/// The real name of an SSH host. `ssh -G` only reads its configuration.
fn resolve_alias(repo: &Repo, alias: &str) -> Option<String> {
    let config = repo.environment().home()?.join(".ssh/config");
    let ssh = Command::new("ssh", repo.location(), repo.environment())
        .deadline(std::time::Duration::from_secs(2));
    // Without `-F`, ssh reads the account's home directory and ignores `HOME`.
    let ssh = if config.is_file() { ssh.arg("-F").arg(config) } else { ssh };
    let printed = ssh.args(["-G", "--", alias]).read().ok()?;
    String::from_utf8_lossy(&printed)
        .lines()
        .find_map(|line| line.strip_prefix("hostname "))
        .map(str::to_owned)
}
