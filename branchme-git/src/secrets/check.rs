//! The check that every commit of new content goes through.

use std::cell::OnceCell;
use std::fmt;

use bstr::ByteSlice;
use gix::glob::{Pattern, pattern::Case, wildmatch::Mode};

use super::is_credential;
use super::scanner::{Content, Secrets, scan_blob};
use crate::repo::StatusEntry;
use crate::{Error, ObjectId, Repo, RepoPath, Result};

/// Clean filters that encrypt, by the start of their names: git-crypt's and transcrypt's.
const ENCRYPTING_FILTERS: [&str; 2] = ["git-crypt", "crypt"];

/// Why committing a file needs the user's consent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is new, and a credential by its kind.
    Name,
    /// It gains a secret.
    Content {
        /// The first line that has one, from 1.
        line: usize,
        /// What that is.
        kind: &'static str,
    },
    /// It could not be checked.
    Unreadable,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => f.write_str("a new file of credentials"),
            Self::Content { line, kind } => write!(f, "{kind} on line {line}"),
            Self::Unreadable => f.write_str("unreadable"),
        }
    }
}

/// Whether `branchme.allowSecret` names `path`. Its values are patterns as in `.gitignore`.
pub(super) fn is_allowed(repo: &Repo, path: &RepoPath) -> bool {
    let matches = |pattern: &Pattern, path: &RepoPath, is_folder| {
        let path = path.as_bytes().as_bstr();
        let name = path.rfind_byte(b'/').map(|slash| slash + 1);
        let mode = Mode::NO_MATCH_SLASH_LITERAL;
        pattern.matches_repo_relative_path(path, name, Some(is_folder), Case::Sensitive, mode)
    };
    let values = repo.config().all("branchme.allowSecret").rev();
    let last = values.filter_map(|value| Pattern::from_bytes(value.as_bytes())).find(|pattern| {
        matches(pattern, path, false) || path.folders().any(|it| matches(pattern, &it, true))
    });
    last.is_some_and(|pattern| !pattern.is_negative())
}

/// Tells what a commit adds from what its parents have already.
pub(crate) struct Check<'a> {
    repo: &'a Repo,
    parents: Vec<ObjectId>,
    /// The files that the commit deletes, whose content may have moved to another.
    deleted: Vec<&'a RepoPath>,
    moved: OnceCell<Result<Secrets>>,
}

impl<'a> Check<'a> {
    /// For a commit of `entries` on top of `parents`.
    pub(crate) fn new(
        repo: &'a Repo,
        parents: impl IntoIterator<Item = ObjectId>,
        entries: &[&'a StatusEntry],
    ) -> Self {
        let gone = entries.iter().filter_map(|entry| match (entry.index, entry.worktree) {
            ('D', _) | (_, 'D') => Some(&entry.path),
            _ => entry.original_path.as_ref(),
        });
        let (parents, deleted) = (parents.into_iter().collect(), gone.collect());
        Self { repo, parents, deleted, moved: OnceCell::new() }
    }

    /// Why the file of `entry` needs consent, if it is to be committed with `content`.
    pub(crate) fn judge(&self, entry: &StatusEntry, content: Content) -> Result<Option<Reason>> {
        let (path, is_staged) = (&entry.path, matches!(content, Content::Staged(_)));
        if is_allowed(self.repo, path) {
            return Ok(None);
        }
        let (Content::Staged(secrets) | Content::OnDisk(secrets)) = content else {
            return Ok(Some(Reason::Unreadable));
        };
        if let Some(added) = self.first_added(path, secrets)? {
            // What is staged has been through the filter already.
            return Ok((is_staged || !self.is_encrypted(path)?).then_some(added));
        }
        let is_named = |path: &RepoPath| is_credential(path.as_bytes());
        let is_new_credential = is_named(path)
            && !entry.original_path.as_ref().is_some_and(is_named)
            && self.is_new(path)?;
        Ok((is_new_credential && !self.is_encrypted(path)?).then_some(Reason::Name))
    }

    fn first_added(&self, path: &RepoPath, mut secrets: Secrets) -> Result<Option<Reason>> {
        if !secrets.is_empty() {
            let own = self.committed([path])?;
            secrets.retain(|digest, _| !own.contains_key(digest));
        }
        if !secrets.is_empty() {
            let moved = self.moved.get_or_init(|| self.committed(self.deleted.iter().copied()));
            let moved = moved.as_ref().map_err(Error::clone)?;
            secrets.retain(|digest, _| !moved.contains_key(digest));
        }
        Ok(secrets.into_values().min().map(|(line, kind)| Reason::Content { line, kind }))
    }

    /// The blobs that the parents have at `path`.
    pub(super) fn versions(&self, path: &RepoPath) -> Result<Vec<ObjectId>> {
        let mut blobs = Vec::new();
        for parent in &self.parents {
            let file = self.repo.file_at(*parent, path)?;
            blobs.extend(file.filter(|file| !file.is_submodule()).map(|file| file.id));
        }
        Ok(blobs)
    }

    pub(super) fn is_new(&self, path: &RepoPath) -> Result<bool> {
        Ok(self.versions(path)?.is_empty())
    }

    /// The secrets that the parents have in the files at `paths`.
    fn committed<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Result<Secrets> {
        let mut secrets = Secrets::new();
        for path in paths {
            for blob in self.versions(path)? {
                secrets.extend(scan_blob(self.repo, path, blob, |_| ())?);
            }
        }
        Ok(secrets)
    }

    /// Whether Git encrypts the file as it stages it.
    fn is_encrypted(&self, path: &RepoPath) -> Result<bool> {
        let config = self.repo.config();
        let encrypts = |filter: &str| ENCRYPTING_FILTERS.iter().any(|it| filter.starts_with(it));
        if !config.keys_under("filter.").any(encrypts) {
            return Ok(false);
        }
        let ask = self.repo.git(["check-attr", "-z", "--stdin", "filter"]);
        let answer = ask.input(RepoPath::join_nul([path])).read()?;
        let filter = answer.split_str("\0").nth(2).unwrap_or_default().to_str_lossy();
        Ok(encrypts(&filter) && config.get(&format!("filter.{filter}.clean")).is_some())
    }
}
