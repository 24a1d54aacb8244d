//! Where a worktree may go.

use branchme_git::repo::Worktree;
use branchme_git::{AbsolutePath, BranchName, Code, Error, Repo, RepoPath, Result};
use camino::Utf8Path;

use crate::layout;
use crate::provision::ignored_among;

/// A place for `branch` that is outside every checkout: `<project>.worktrees/<branch>` beside
/// the main worktree, or `<branch>` beside a hidden bare repository such as `.bare`.
pub fn default_path(repo: &Repo, branch: &BranchName) -> Result<AbsolutePath> {
    AbsolutePath::new(repo.worktrees_folder().join(branch.as_str()))
}

/// The innermost worktree with files that `path` lies in.
pub(crate) fn enclosing(repo: &Repo, path: &Utf8Path) -> Result<Option<Worktree>> {
    let around = repo.worktrees_where(|root| path.starts_with(root))?;
    let around = around.into_iter().filter(|worktree| !worktree.is_bare);
    Ok(around.max_by_key(|worktree| worktree.path.as_str().len()))
}

/// Refuses unless a worktree can be made at the resolved `path`: nothing is there, and it is
/// outside the repository or in one of its ignored folders.
pub fn require_free(repo: &Repo, path: &Utf8Path) -> Result<()> {
    require_nothing_at(path).and_then(|()| require_allowed(repo, path))
}

/// Like [`require_free`], but allows an empty folder at `path`.
pub fn require_vacant(repo: &Repo, path: &Utf8Path) -> Result<()> {
    let is_empty = path.read_dir().is_ok_and(|mut files| files.next().is_none());
    if is_empty { require_allowed(repo, path) } else { require_free(repo, path) }
}

fn refusal(path: &Utf8Path, code: Code, why: &dyn std::fmt::Display) -> Error {
    Error::new(code, format_args!("{path} {why}")).with_fact("worktreePath", path)
}

pub(crate) fn require_nothing_at(path: &Utf8Path) -> Result<()> {
    match path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()) {
        Some(existing) if existing == path => {
            Err(refusal(path, Code::DestinationExists, &"exists already"))
        }
        Some(existing) if !existing.is_dir() => Err(refusal(
            path,
            Code::InvalidDestination,
            &format_args!("is below {existing}, which is no folder"),
        )),
        _ => Ok(()),
    }
}

fn require_allowed(repo: &Repo, path: &Utf8Path) -> Result<()> {
    let refuse = |code, why: &dyn std::fmt::Display| refusal(path, code, why);
    if path.starts_with(repo.common_dir()) || path.iter().any(|part| part == ".git") {
        return Err(refuse(Code::InvalidDestination, &"is inside a Git directory"));
    }
    if layout::shared_env(repo).folder().is_some_and(|shared| path.starts_with(shared)) {
        return Err(refuse(Code::InvalidDestination, &"is in the shared env folder"));
    }
    match enclosing(repo, path)? {
        Some(around) if around.path == path => {
            Err(refuse(Code::WorktreeMissing, &"is still registered, though its folder is gone"))
        }
        Some(around)
            if around.is_missing
                || !repo.within(&around.path, |there| is_ignored(there, path))? =>
        {
            Err(refuse(
                Code::InvalidDestination,
                &format_args!("is inside worktree {}, and not ignored there", around.path),
            ))
        }
        _ => Ok(()),
    }
}

fn is_ignored(repo: &Repo, folder: &Utf8Path) -> Result<bool> {
    let Some(relative) = RepoPath::below(repo.root()?, folder.as_ref()) else { return Ok(false) };
    // The final slash tells Git that the path is a folder, though it doesn't exist yet.
    let folder = RepoPath::from_git([relative.as_bytes(), b"/"].concat());
    Ok(!ignored_among(repo, &[folder])?.is_empty())
}
