//! Git commands whose output the user's configuration can't change.

use crate::process::Command;
use crate::{LiteralPath, Repo};

/// A read. A partial clone fetches what it lacks only if the policy allows that unasked.
pub(super) fn git<'a>(repo: &Repo, words: impl IntoIterator<Item = &'a str>) -> Command {
    repo.reading_only(repo.git(words)).cancel(repo.environment().cancel())
}

/// Ends `command` with the paths that it is limited to.
pub(super) fn limited_to(command: Command, paths: &[LiteralPath]) -> Command {
    let is_everything = paths.iter().any(|path| path.to_repo_path().is_none());
    command.arg("--").args(paths.iter().filter(|_| !is_everything).map(LiteralPath::pathspec))
}
