//! Staging, restoring, reverting and committing.

mod commit;
mod restore;
mod revert;
mod selection;
mod snapshot;
mod stage;
mod unstage;

pub use commit::*;
pub use restore::{PreviewRestore, Restoration, RestorePaths, RestoredFile};
pub use revert::{RevertChanges, Reverted};
pub use selection::Selection;
pub use snapshot::IndexSnapshot;
pub use stage::StageChanges;
pub(crate) use stage::stage;
pub use unstage::UnstageChanges;

use std::ffi::OsString;

use crate::{Code, Error, RepoPath, Result, platform};

/// The argument that names `path` and is no pattern.
fn pathspec(path: &RepoPath) -> OsString {
    let mut pathspec = OsString::from(":(top,literal)");
    pathspec.push(platform::path_from_bytes(path.as_bytes()));
    pathspec
}

/// Refuses, unless there are no `paths`.
fn refuse_any<'a>(
    code: Code,
    why: &str,
    paths: impl IntoIterator<Item = &'a RepoPath>,
) -> Result<()> {
    let mut paths = paths.into_iter().peekable();
    match paths.peek() {
        None => Ok(()),
        Some(_) => Err(Error::about_paths(code, why, paths)),
    }
}
