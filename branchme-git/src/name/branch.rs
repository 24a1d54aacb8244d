use std::fmt;
use std::str::FromStr;

use super::serde_as_text;
use crate::text::{self, VALUE_LIMIT};
use crate::{Code, Error, Result};

/// The short name of a branch, such as `fix/login`.
///
/// It can't act as an option, a refspec or a revision expression.
///
/// ```
/// use branchme_git::BranchName;
///
/// assert!("fix/login".parse::<BranchName>().is_ok());
/// for name in ["--force", "a..b", "@{-1}", "a:b", "HEAD", "refs/heads/main"] {
///     assert!(name.parse::<BranchName>().is_err());
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BranchName(String);

impl BranchName {
    /// The branch that a full ref from Git names, whether or not we would accept it as input.
    pub fn from_ref(full_name: &str) -> Option<Self> {
        full_name.strip_prefix("refs/heads/").map(|name| Self(name.to_owned()))
    }

    /// The name by which a remote-tracking ref is known, such as `origin/main`.
    pub fn of_tracking_ref(full_name: &str) -> Self {
        Self(full_name.strip_prefix("refs/remotes/").unwrap_or(full_name).to_owned())
    }

    /// The short name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `refs/heads/…`, which is how a branch goes to Git.
    pub fn full_ref(&self) -> String {
        format!("refs/heads/{}", self.0)
    }

    /// Refuses a name found in the repository that we could not act on and report exactly.
    pub fn require_exact(&self) -> Result<()> {
        match flaw(&self.0) {
            None => Ok(()),
            Some(flaw) => Err(Error::new(
                Code::InexactIdentity,
                format_args!("can't work on branch {}: {flaw}", text::quoted(self)),
            )),
        }
    }
}

fn flaw(name: &str) -> Option<&'static str> {
    Some(if name.is_empty() {
        "it is empty"
    } else if name.chars().nth(VALUE_LIMIT).is_some() {
        "it is longer than 512 characters"
    } else if name.starts_with('-') {
        "it starts with a dash"
    } else if name.starts_with("refs/") {
        "it is a full ref; give the short name"
    } else if matches!(name, "HEAD" | "@") {
        "Git reserves it"
    } else if name.contains(|c: char| c.is_whitespace() || text::is_invisible(c)) {
        "it holds whitespace or a control character"
    } else if gix::validate::reference::name(format!("refs/heads/{name}").as_str().into()).is_err()
    {
        "Git allows none of ~ ^ : ? * [ \\ .. @{ //, no part that starts with a dot or ends in .lock, and no final dot or slash"
    } else if !text::is_exact(name, VALUE_LIMIT) {
        "it looks like a secret or is not UTF-8"
    } else {
        return None;
    })
}

impl FromStr for BranchName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match flaw(name) {
            None => Ok(Self(name.to_owned())),
            Some(flaw) => Err(Error::invalid(format_args!(
                "{} is not a branch name: {flaw}",
                text::quoted_within(name, 80)
            ))),
        }
    }
}

impl fmt::Display for BranchName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(BranchName);
