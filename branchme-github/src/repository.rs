use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use crate::{Client, Error, ErrorKind, MergeMethod, Result};

/// `owner/name`. As on GitHub, case doesn't matter.
#[derive(Clone, Debug)]
pub struct RepoId {
    owner: String,
    name: String,
}

impl RepoId {
    /// The user or organisation.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// The repository's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path segments of this repository's `rest`.
    pub(crate) fn path<'a>(&'a self, rest: &[&'a str]) -> Vec<&'a str> {
        [&["repos", &self.owner, &self.name], rest].concat()
    }
}

impl PartialEq for RepoId {
    fn eq(&self, other: &Self) -> bool {
        self.owner.eq_ignore_ascii_case(&other.owner) && self.name.eq_ignore_ascii_case(&other.name)
    }
}

impl Eq for RepoId {}

impl FromStr for RepoId {
    type Err = Error;

    fn from_str(full_name: &str) -> Result<Self> {
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..")
                && name.len() <= 100
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        match full_name.split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => {
                Ok(Self { owner: owner.to_owned(), name: name.to_owned() })
            }
            _ => Err(Error::new(ErrorKind::Invalid, "a repository is named as owner/repo")),
        }
    }
}

impl fmt::Display for RepoId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

impl<'de> Deserialize<'de> for RepoId {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
}

/// What a Git remote's URL points to, if that has the shape of a GitHub repository.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RemoteLocation {
    /// The host in lower case, without a port: an SSH port is not the API's.
    pub host: String,
    /// Whether it is reached over SSH, where the host may be an alias.
    pub is_ssh: bool,
    /// The repository.
    pub repo: RepoId,
}

impl RemoteLocation {
    /// Reads `[user@]host:owner/repo`, or an `ssh`, `https`, `http` or `git` URL.
    pub fn parse(remote: &str) -> Option<Self> {
        let (host, path, is_ssh) = if remote.contains("://") {
            let url = url::Url::parse(remote).ok()?;
            let is_ssh = matches!(url.scheme(), "ssh" | "git+ssh" | "ssh+git");
            (is_ssh || matches!(url.scheme(), "https" | "http" | "git")).then_some(())?;
            (url.host_str()?.to_owned(), url.path().to_owned(), is_ssh)
        } else {
            let (authority, path) =
                remote.split_once(':').filter(|(authority, _)| !authority.contains('/'))?;
            (authority.rsplit('@').next()?.to_owned(), path.to_owned(), true)
        };
        let path = path.trim_matches('/');
        let repo = path.strip_suffix(".git").unwrap_or(path).parse().ok()?;
        // An alias keeps its case, in which `ssh` looks it up.
        let host = if is_ssh && !host.contains('.') { host } else { host.to_ascii_lowercase() };
        (!host.is_empty() && !host.starts_with('-')).then_some(Self { host, is_ssh, repo })
    }
}

/// A repository's present name and settings.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Repository {
    /// Its name, which differs from the one asked for after a rename or transfer.
    pub full_name: RepoId,
    /// The branch that pull requests go to unless they name another.
    pub default_branch: Option<String>,
    allow_merge_commit: Option<bool>,
    allow_squash_merge: Option<bool>,
    allow_rebase_merge: Option<bool>,
}

impl Repository {
    /// Whether `method` is enabled. It is true if the token may not see the setting.
    pub fn allows(&self, method: MergeMethod) -> bool {
        match method {
            MergeMethod::Merge => self.allow_merge_commit,
            MergeMethod::Squash => self.allow_squash_merge,
            MergeMethod::Rebase => self.allow_rebase_merge,
        }
        .unwrap_or(true)
    }
}

impl Client {
    /// Reads a repository.
    pub async fn repository(&self, repo: &RepoId) -> Result<Repository> {
        self.get(&repo.path(&[])).await
    }

    /// What `repo` is called now. One that is deleted, or hidden from the token, keeps its name.
    pub async fn present_name(&self, repo: &RepoId) -> Result<RepoId> {
        match self.repository(repo).await {
            Err(error) if error.kind == ErrorKind::NotFound => Ok(repo.clone()),
            found => Ok(found?.full_name),
        }
    }

    /// The commit of `branch`. A missing one is [`ErrorKind::NotFound`], as is a repository that
    /// the token can't see.
    pub async fn branch_tip(&self, repo: &RepoId, branch: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Ref {
            object: Object,
        }
        #[derive(Deserialize)]
        struct Object {
            sha: String,
        }

        // The plural `git/refs` would also match branches whose names only start with this one.
        let path: Vec<_> = ["git", "ref", "heads"].into_iter().chain(branch.split('/')).collect();
        Ok(self.get::<Ref>(&repo.path(&path)).await?.object.sha)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_remote_is_read() {
        for (remote, host) in [
            ("git@github.com:o/r.git", "github.com"),
            ("org-1@GitHub.com:/O/R", "github.com"),
            ("Work:o/r", "Work"),
            ("ssh://git@ssh.github.com:443/o/r.git/", "ssh.github.com"),
            ("https://me:secret@git.example:8443/o/r/", "git.example"),
        ] {
            let found = RemoteLocation::parse(remote).unwrap();
            assert_eq!((found.host.as_str(), found.repo), (host, "o/r".parse().unwrap()));
        }
        for remote in [
            "/srv/o/r",
            "./a:o/r",
            "file:///o/r",
            "https://host/group/sub/r",
            "git@-oX=y:o/r",
            "host:o/..",
        ] {
            assert_eq!(RemoteLocation::parse(remote), None, "{remote}");
        }
    }
}
