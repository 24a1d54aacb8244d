use std::fmt;
use std::str::FromStr;

use super::serde_as_text;
use crate::{Error, Result, text};

const LONGEST: usize = 128;

/// The name of a remote. One that was parsed can't act as an option, a URL or a path to another
/// repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RemoteName(String);

impl RemoteName {
    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A URL that stands where a remote's name would, as `gh pr checkout` leaves one for a fork.
    pub(crate) fn of_url(url: &str) -> Option<Self> {
        let url = if url.starts_with('/') { format!("file://{url}") } else { url.to_owned() };
        let is_url = url.contains(':')
            && !url.starts_with('-')
            && !url.contains(|c: char| c.is_whitespace() || c == '=');
        is_url.then_some(Self(url))
    }

    /// Whether it is a URL, for which Git itself keeps no tracking refs.
    pub fn is_url(&self) -> bool {
        self.0.contains(':')
    }

    /// What its tracking refs are filed under: its name, or for a URL `owner@repository`.
    pub(crate) fn label(&self) -> String {
        if !self.is_url() {
            return self.0.clone();
        }
        let mut parts =
            self.0.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':', '@']);
        let mut next =
            || parts.next().unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let (repository, owner) = (next(), next());
        format!("{}@{repository}", owner.trim_start_matches('-'))
    }

    /// The folder of its tracking refs, with the final slash.
    pub(crate) fn tracking_folder(&self) -> String {
        format!("refs/remotes/{}/", self.label())
    }

    /// Whether one name is the other or a folder of it, ignoring case, so that they would share refs.
    pub fn overlaps(&self, other: &str) -> bool {
        let [a, b] = [self.as_str(), other].map(|name| format!("{}/", name.to_lowercase()));
        a.starts_with(&b) || b.starts_with(&a)
    }
}

impl FromStr for RemoteName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_valid = text::is_exact(name, LONGEST)
            && !name.starts_with('-')
            && !name.contains(|c: char| c.is_whitespace() || matches!(c, '@' | '='))
            && gix::validate::reference::name(format!("refs/remotes/{name}/x").as_str().into())
                .is_ok();
        if !is_valid {
            return Err(Error::invalid(format_args!(
                "{} is not the name of a remote",
                text::quoted_within(name, 80)
            )));
        }
        Ok(Self(name.to_owned()))
    }
}

impl fmt::Display for RemoteName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(RemoteName);
