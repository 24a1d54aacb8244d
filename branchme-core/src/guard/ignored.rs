//! Finds out whether Git ignores a path, so that writing to it changes no checkout.

use std::path::{Path, PathBuf};

use branchme_git::repo::records;

use super::paths::UNKNOWN;
use crate::{Repo, RepoPath};

/// The most times that one judgement asks Git about one worktree.
const MOST_QUESTIONS: usize = 300;

/// What is known so far of the ignored paths of one worktree.
#[derive(Default)]
pub(super) struct IgnoredPaths {
    known: Vec<PathBuf>,
    questions: usize,
}

impl IgnoredPaths {
    /// Whether `file` is ignored, and nothing at or below it is tracked. `may_be_folder` says how to
    /// take one that isn't there yet.
    pub(super) fn contains(&mut self, repo: &Repo, file: &Path, may_be_folder: bool) -> bool {
        let Ok(root) = repo.root() else { return false };
        // An unknown name may be any in its folder.
        let known = PathBuf::from_iter(
            file.iter().take_while(|part| !part.to_string_lossy().contains(UNKNOWN)),
        );
        let Some(path) = RepoPath::below(root, &known) else { return false };
        let is_tracked = || {
            repo.index().map_or(true, |index| index.keys().any(|tracked| tracked.is_within(&path)))
        };
        if known == root || known.starts_with(root.join(".git")) || is_tracked() {
            return false;
        }
        if !self.covers(&known) && self.questions < MOST_QUESTIONS {
            self.questions += 1;
            let is_new_folder =
                (may_be_folder || known != file) && known.symlink_metadata().is_err();
            self.ask(repo, &path, is_new_folder);
        }
        self.covers(&known)
    }

    fn covers(&self, file: &Path) -> bool {
        self.known.iter().any(|ignored| file.starts_with(ignored))
    }

    /// Asks about the folders above `path` too, since their answer holds for all that is in them.
    fn ask(&mut self, repo: &Repo, path: &RepoPath, is_new_folder: bool) {
        let last =
            RepoPath::from_git([path.as_bytes(), if is_new_folder { b"/" } else { b"" }].concat());
        // With `./` before it, no name is taken for pathspec magic.
        let input =
            path.folders().chain([last]).flat_map(|it| [b"./", it.as_bytes(), b"\0"].concat());
        let git = repo.git(["check-ignore", "--no-index", "--stdin", "-z"]);
        let printed = git.input(Vec::from_iter(input)).read().unwrap_or_default();
        let ignored = records(&printed, 0).filter_map(|path| path.strip_prefix(b"./"));
        self.known.extend(ignored.map(|path| RepoPath::from_git(path).under(repo.location())));
    }
}
