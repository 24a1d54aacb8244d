//! Tells which of the uncommitted files that were saved before a hook ran have been erased since.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::{Change, FileState, Files, Span};
use crate::{Code, Repo, RepoPath, Result};

impl Change {
    /// [`Self::reread`], except that a [`Self::Edits`] keeps only its erased files in its span.
    pub fn reread_erased(&self, repo: &Repo) -> Result<Self> {
        let Self::Edits { worktree, span, ignored, .. } = self else { return self.reread(repo) };
        let mut after = present(worktree, &span.before);
        let sorted = repo.within(worktree, |there| sort_differences(there, &span.before, &after));
        let (before, rewritten) = match sorted {
            Err(error) if error.code() == Code::WorktreeMissing => (Files::new(), Files::new()),
            sorted => sorted?,
        };
        after.retain(|path, _| before.contains_key(path));
        Ok(Self::Edits {
            worktree: worktree.clone(),
            span: Span { before, after },
            rewritten,
            ignored: *ignored,
        })
    }

    /// Whether it declares that the file at `path` in the worktree at `root` may be written.
    pub(crate) fn may_write(&self, root: &Utf8Path, path: &RepoPath) -> bool {
        self.worktree() == Some(root)
            && match self {
                Self::Checkout { scope, .. } => scope.contains(path),
                Self::Files { span, .. } => span.before.contains_key(path),
                _ => false,
            }
    }
}

/// How the `saved` files are now. One that can't be read is taken to be as it was.
pub(crate) fn present(root: &Utf8Path, saved: &Files) -> Files {
    let read = |path, was: &FileState| FileState::read(root, path).unwrap_or_else(|_| was.clone());
    saved.iter().map(|(path, was)| (path.clone(), read(path, was))).collect()
}

/// The `saved` files that differ `now`: first the erased ones, then those with new content.
pub(crate) fn sort_differences(there: &Repo, saved: &Files, now: &Files) -> Result<(Files, Files)> {
    let mut differing = saved.clone();
    differing.retain(|path, was| now.get(path) != Some(was));
    if differing.is_empty() {
        return Ok(Default::default());
    }
    let (status, index) = (there.exact_status()?, there.index()?);
    let edited = status.entries.iter().filter(|entry| entry.is_unstaged());
    let edited = BTreeSet::from_iter(edited.map(|entry| &entry.path));
    Ok(differing.into_iter().partition(|(path, _)| {
        let is_indexed = index.get(path).is_some_and(|entries| !entries[0].hides_edits());
        now[path] == FileState::Missing || is_indexed && !edited.contains(path)
    }))
}
