//! Keeps a read from storing files in Git LFS.

use std::ffi::OsString;

use tempfile::TempDir;

use super::Repo;
use crate::process::Command;
use crate::{Result, folders};

/// Takes the place of `.git/lfs` in a read. Git LFS stores every file that Git has it clean, even
/// if Git only wants to compare it.
#[derive(Debug)]
pub(crate) struct LfsStore(Option<TempDir>);

impl LfsStore {
    /// Makes one if `repo` has the LFS filter. It is deleted when dropped.
    pub(crate) fn new(repo: &Repo) -> Result<Self> {
        let has_lfs = repo.config().has_key_under("filter.lfs.");
        has_lfs.then(folders::scratch).transpose().map(Self)
    }

    pub(crate) fn apply(&self, git: Command) -> Command {
        let Some(folder) = &self.0 else { return git };
        let mut assignment = OsString::from("lfs.storage=");
        assignment.push(folder.path());
        git.config(assignment)
    }
}
