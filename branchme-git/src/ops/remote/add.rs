use std::fmt;
use std::str::FromStr;

use crate::journal::Change;
use crate::name::serde_as_text;
use crate::{
    Code, Error, Fingerprint, Lock, NextStep, Operation, Plan, RemoteName, Repo, Result,
    Transaction, text, verify_that,
};

/// Adds a remote. Nothing is fetched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AddRemote {
    /// Its name.
    pub name: RemoteName,
    /// Its URL.
    pub url: RemoteUrl,
    /// The [configuration](Repo::config_fingerprint) that the caller has seen.
    pub expected_config: Fingerprint,
}

/// An `https://`, `ssh://` or `user@host:path` URL with no credential in it. It can't name a
/// local path or a helper program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteUrl(String);

impl FromStr for RemoteUrl {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self> {
        let parts = match url.split_once("://") {
            Some(("https" | "ssh", rest)) => rest.split_once('/'),
            Some(_) => None,
            None => url.split_once(':').filter(|(authority, _)| authority.contains('@')),
        };
        let is_plain = |word: &str| !word.is_empty() && !word.starts_with(['-', ':']);
        let is_valid = text::is_exact(url, 2048)
            && !url.contains(|c: char| c.is_whitespace() || matches!(c, '?' | '#' | '\\'))
            && parts.is_some_and(|(authority, path)| {
                is_plain(path)
                    && authority.split('@').all(is_plain)
                    && !authority.contains(['/', '%'])
            });
        if !is_valid {
            return Err(Error::invalid(
                "the URL must be https://host/path, ssh://host/path or user@host:path, with no password, query or fragment",
            ));
        }
        Ok(Self(url.to_owned()))
    }
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(RemoteUrl);

/// Whether `name` keeps to the characters that a new remote may have.
pub(super) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c))
}

impl AddRemote {
    /// Adds `name` at `url`, if the configuration is still `expected_config`.
    pub fn new(name: RemoteName, url: RemoteUrl, expected_config: Fingerprint) -> Self {
        Self { name, url, expected_config }
    }

    fn section(&self) -> String {
        format!("remote.{}", self.name)
    }

    fn values(&self) -> Vec<(String, String)> {
        vec![
            ("url".into(), self.url.to_string()),
            ("fetch".into(), format!("+refs/heads/*:{}*", self.name.tracking_folder())),
        ]
    }
}

impl Operation for AddRemote {
    const NAME: &'static str = "add_remote";
    type Work = ();
    /// The configuration's new fingerprint.
    type Outcome = Fingerprint;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::Repository])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<()>> {
        let Self { name, url, .. } = self;
        if !is_plain_name(name.as_str()) {
            return Err(Error::invalid(
                "a new remote's name starts with a letter or digit, and has only those and . _ / -",
            ));
        }
        repo.config_fingerprint().require(
            self.expected_config,
            "the configuration",
            NextStep::ReadRemotes,
        )?;
        let mut keys = repo.config().entries().map(|(key, _)| key);
        let mut sections =
            repo.config().keys_under("remote.").filter_map(|key| Some(key.rsplit_once('.')?.0));
        if let Some(other) = sections.find(|other| name.overlaps(other)) {
            return Err(Error::new(
                Code::RemoteExists,
                format_args!("remote {other} exists already"),
            )
            .with_fact("remote", other));
        }
        if let Some(key) = keys.find(|key| key.starts_with("url.")) {
            let message =
                format_args!("{key} rewrites URLs, so the remote might not lead where it says");
            return Err(Error::new(Code::UnsupportedConfiguration, message)
                .with_hint("Ask the user to add the remote with git remote add.")
                .with_fact("key", key));
        }
        Ok(Plan::new(format_args!("add remote {name} at {url}"), ()).touching([Change::config(
            repo,
            self.section(),
            self.values(),
        )?]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (): &mut ()) -> Result<()> {
        tx.set_config(&self.section(), &self.values())
    }

    fn verify(&self, repo: &Repo, (): &()) -> Result<Fingerprint> {
        verify_that(
            repo.config().section(&self.section()) == self.values(),
            format_args!("remote {} is configured", self.name),
        )?;
        Ok(repo.config_fingerprint())
    }
}
