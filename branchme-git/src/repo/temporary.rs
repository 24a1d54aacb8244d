//! Temporary places for what a read must write. They hold users' files, so they are private.

use std::ffi::OsString;

use tempfile::TempDir;

use super::Repo;
use crate::process::Command;
use crate::{IoContext, Result, platform};

/// A temporary folder that only its owner can enter. `tempfile` leaves that to the umask.
pub(crate) fn private_folder() -> Result<TempDir> {
    let folder = tempfile::tempdir().doing("make a folder in", std::env::temp_dir())?;
    platform::set_mode(folder.path(), 0o700).doing("restrict", folder.path())?;
    Ok(folder)
}

/// Takes the place of `.git/lfs` in a read. Git LFS stores every file that Git has it clean, even
/// if Git only wants to compare it.
#[derive(Debug)]
pub(crate) struct LfsStore(Option<TempDir>);

impl LfsStore {
    /// Makes one if `repo` has the LFS filter. It is deleted when dropped.
    pub(crate) fn new(repo: &Repo) -> Result<Self> {
        let has_lfs = repo.config().entries().any(|(key, _)| key.starts_with("filter.lfs."));
        has_lfs.then(private_folder).transpose().map(Self)
    }

    pub(crate) fn apply(&self, git: Command) -> Command {
        let Some(folder) = &self.0 else { return git };
        let mut assignment = OsString::from("lfs.storage=");
        assignment.push(folder.path());
        git.config(assignment)
    }
}
