use std::fmt;
use std::str::FromStr;

use super::serde_as_text;
use crate::text::{self, VALUE_LIMIT};
use crate::{Code, Error, ObjectId, Repo, Result};

/// An expression for one commit, such as `v1.2` or `HEAD~1`. It can't be an option, a range or a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision(String);

impl Revision {
    /// The checkout's current commit.
    pub fn head() -> Self {
        Self("HEAD".to_owned())
    }

    /// The expression.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The commit that it stands for in `repo`.
    pub fn resolve(&self, repo: &Repo) -> Result<ObjectId> {
        // Git dies, rather than saying no, at such as `@{upstream}` where there is none.
        let found = repo
            .git([
                "rev-parse",
                "--quiet",
                "--verify",
                "--end-of-options",
                &format!("{self}^{{commit}}"),
            ])
            .output()?;
        ObjectId::from_git(&found.stdout).ok().filter(|_| found.is_success()).ok_or_else(|| {
            Error::new(Code::RevisionNotFound, format_args!("{self} names no commit here"))
                .with_fact("revision", self)
        })
    }
}

impl FromStr for Revision {
    type Err = Error;

    fn from_str(revision: &str) -> Result<Self> {
        let is_valid = !revision.is_empty()
            && text::is_exact(revision, VALUE_LIMIT)
            && !revision.starts_with(['-', '^'])
            && !revision.contains("..")
            && !revision.contains(|c: char| c.is_whitespace() || c == ':');
        if !is_valid {
            return Err(Error::invalid(format_args!(
                "{} is not one revision: it may have no leading dash, whitespace, colon or \"..\"",
                text::quoted_within(revision, 80)
            )));
        }
        Ok(Self(revision.to_owned()))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

serde_as_text!(Revision);
