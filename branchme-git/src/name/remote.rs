use std::fmt;
use std::str::FromStr;

use super::serde_as_text;
use crate::{Error, Result, text};

const LONGEST: usize = 128;

/// The name of a remote. It can't act as an option, a URL or a path to another repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RemoteName(String);

impl RemoteName {
    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folder of its tracking refs, with the final slash.
    pub(crate) fn tracking_folder(&self) -> String {
        format!("refs/remotes/{self}/")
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
