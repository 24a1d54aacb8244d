use std::fmt;
use std::str::FromStr;

use super::serde_as_text;
use crate::text::{self, VALUE_LIMIT};
use crate::{BranchName, Code, Error, ObjectId, Repo, Result};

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

    /// The commit that it stands for in `repo`. Nothing is fetched.
    ///
    /// It means what it means to Git, except that a branch wins over a tag of its name. A name
    /// that only one remote has stands for that remote's branch, as in `git switch`.
    pub fn resolve(&self, repo: &Repo) -> Result<ObjectId> {
        if self.0 == "HEAD" {
            return repo.head()?.commit.ok_or_else(|| self.not_found());
        }
        if let Ok(id) = self.0.parse()
            && repo.has_commit(id)?
        {
            return Ok(id);
        }
        let branch = self.0.parse::<BranchName>().ok();
        if let Some(branch) = &branch
            && let Some(found) = repo.find_local_or_tracking(branch)?
        {
            return Ok(found.target);
        }
        if let Some(commit) = self.ask_git(repo)? {
            return Ok(commit);
        }
        let namesake = branch.map(|branch| repo.remote_namesake(&branch)).transpose()?.flatten();
        namesake.map(|(_, commit)| commit).ok_or_else(|| self.not_found())
    }

    /// [`Self::resolve`] for a commit that the caller has seen and expects: an id, which may be
    /// short, or a tag. A branch is refused, since it would match whatever it has moved to.
    pub fn resolve_seen(&self, repo: &Repo) -> Result<ObjectId> {
        if let Ok(id) = self.0.parse() {
            return Ok(id);
        }
        let is_id = self.0.len() >= 4 && self.0.bytes().all(|byte| byte.is_ascii_hexdigit());
        let tag = Self(format!("refs/tags/{}", self.0.trim_start_matches("refs/tags/")));
        match tag.ask_git(repo)? {
            Some(commit) => Ok(commit),
            None if is_id && repo.find_branch(&self.0.parse()?)?.is_none() => {
                self.ask_git(repo)?.ok_or_else(|| self.not_found())
            }
            None => Err(Error::invalid(format_args!(
                "{} is no commit id or tag, and so can't say which commit you have seen",
                text::quoted_within(self, 80)
            ))),
        }
    }

    fn ask_git(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        // Git dies, rather than saying no, at such as `@{upstream}` where there is none.
        let parse = repo.git(["rev-parse", "--quiet", "--verify", "--end-of-options"]);
        let found = parse.arg(format!("{self}^{{commit}}")).output()?;
        Ok(ObjectId::from_git(&found.stdout).ok().filter(|_| found.is_success()))
    }

    fn not_found(&self) -> Error {
        Error::new(Code::RevisionNotFound, format_args!("{self} names no commit here"))
            .with_fact("revision", self)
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

/// Where new work starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Base {
    /// The checkout's current commit.
    Head,
    /// A commit, by its full id.
    Commit(ObjectId),
    /// A local branch, or else a remote-tracking one such as `origin/main`, a tag or a short id.
    Branch(BranchName),
    /// Any other expression, such as `HEAD~2`.
    Revision(Revision),
}

impl Base {
    /// The same, as an expression.
    pub fn to_revision(&self) -> Revision {
        Revision(self.to_string())
    }
}

impl From<Revision> for Base {
    fn from(revision: Revision) -> Self {
        let text = revision.as_str();
        match (text.parse(), text.parse()) {
            _ if text == "HEAD" => Self::Head,
            (Ok(commit), _) => Self::Commit(commit),
            (_, Ok(branch)) => Self::Branch(branch),
            _ => Self::Revision(revision),
        }
    }
}

impl FromStr for Base {
    type Err = Error;

    fn from_str(base: &str) -> Result<Self> {
        base.parse::<Revision>().map(Self::from)
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Head => f.pad("HEAD"),
            Self::Commit(commit) => commit.fmt(f),
            Self::Branch(branch) => branch.fmt(f),
            Self::Revision(revision) => revision.fmt(f),
        }
    }
}

serde_as_text!(Base);
