//! The record of the files that a worktree was given, which are never committed.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};

use camino::Utf8PathBuf;

use super::check::is_allowed;
use crate::{Code, Error, IoContext, Repo, RepoPath, Result};

/// The copies and links that provisioning has put in one worktree.
#[derive(Debug, Default)]
pub struct ProvisionedFiles(BTreeSet<RepoPath>);

/// It is in the worktree's own Git directory, so it moves and goes with the worktree.
fn record_file(repo: &Repo) -> Utf8PathBuf {
    repo.git_dir().join("branchme-provisioned")
}

impl ProvisionedFiles {
    /// Those of the worktree `repo`, except what `branchme.allowSecret` names.
    pub fn of(repo: &Repo) -> Result<Self> {
        let file = record_file(repo);
        let record = match fs::read(&file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.doing("read", &file)?,
        };
        Ok(Self(RepoPath::split_nul(&record).filter(|path| !is_allowed(repo, path)).collect()))
    }

    /// Adds `paths` to the record of the worktree `repo`.
    pub fn record(repo: &Repo, paths: &[RepoPath]) -> Result<()> {
        let file = record_file(repo);
        let opened = OpenOptions::new().create(true).append(true).open(&file);
        opened.and_then(|mut it| it.write_all(&RepoPath::join_nul(paths))).doing("write", &file)
    }

    /// Each of them.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.iter()
    }

    /// Whether `path` is one of them.
    pub fn contains(&self, path: &RepoPath) -> bool {
        self.0.contains(path)
    }

    /// Refuses if any of `new`, which are about to be staged or committed, is one of them.
    pub(crate) fn refuse<'a>(&self, new: impl IntoIterator<Item = &'a RepoPath>) -> Result<()> {
        let given = Vec::from_iter(new.into_iter().filter(|path| self.contains(path)));
        if given.is_empty() {
            return Ok(());
        }
        let why = "these were copied or linked into the worktree, and are never committed";
        Err(Error::about_paths(Code::UnsafeFiles, why, given).with_hint(
            "Leave them out; git rm --cached unstages one. If one belongs in the repository, ask the user to name it in branchme.allowSecret.",
        ))
    }
}
