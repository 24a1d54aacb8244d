//! What the index lacks, against the ignore rules.

use std::fs::{self, FileType};

use bstr::ByteSlice;
use gix::index::State;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use crate::RepoPath;
use crate::repo::status::survey::Strangers;
use crate::repo::{InProcess, Repo};

/// Sorts `strangers` and what is below them. Ignored folders and repositories are not entered.
pub(super) fn sort(
    repo: &Repo,
    gix: &gix::Repository,
    index: &State,
    mut strangers: Vec<(RepoPath, FileType)>,
) -> InProcess<Strangers> {
    let mut sorted = Strangers::default();
    if strangers.is_empty() {
        return Ok(sorted);
    }
    let mut rules = gix.excludes(index, None, Source::WorktreeThenIdMappingIfNotSkipped)?;
    while let Some((path, kind)) = strangers.pop() {
        let mode = if kind.is_dir() { Mode::DIR } else { Mode::FILE };
        if rules.at_entry(path.as_bytes().as_bstr(), Some(mode))?.is_excluded() {
            sorted.ignored.push(path);
        } else if kind.is_dir() {
            match children(repo, &path)? {
                Some(children) => strangers.extend(children),
                None => sorted.repositories.push(path),
            }
        } else if kind.is_file() || kind.is_symlink() {
            sorted.untracked.push(path);
        }
    }
    Ok(sorted)
}

/// `None` if the folder may be a repository.
fn children(repo: &Repo, folder: &RepoPath) -> InProcess<Option<Vec<(RepoPath, FileType)>>> {
    let mut children = Vec::new();
    for item in fs::read_dir(folder.under(repo.root()?))? {
        let item = item?;
        let name = item.file_name();
        if name.eq_ignore_ascii_case(".git") {
            return Ok(None);
        }
        if !name.is_ascii() && repo.config.is_true("core.precomposeUnicode") {
            return Err("a name may need composing".into());
        }
        children.push((folder.join(name.as_encoded_bytes()), item.file_type()?));
    }
    Ok(Some(children))
}
