//! What the index lacks, against the ignore rules.

use std::fs::{self, FileType};

use bstr::ByteSlice;
use gix::index::State;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use crate::RepoPath;
use crate::repo::{InProcess, Repo};

/// The files among and below `strangers` that are not ignored. An ignored folder is not entered.
pub(super) fn files(
    repo: &Repo,
    gix: &gix::Repository,
    index: &State,
    mut strangers: Vec<(RepoPath, FileType)>,
) -> InProcess<Vec<RepoPath>> {
    let mut files = Vec::new();
    if strangers.is_empty() {
        return Ok(files);
    }
    let mut rules = gix.excludes(index, None, Source::WorktreeThenIdMappingIfNotSkipped)?;
    while let Some((path, kind)) = strangers.pop() {
        let mode = if kind.is_dir() { Mode::DIR } else { Mode::FILE };
        if rules.at_entry(path.as_bytes().as_bstr(), Some(mode))?.is_excluded() {
            continue;
        }
        if kind.is_dir() {
            for item in fs::read_dir(path.under(repo.root()?))? {
                let item = item?;
                let name = item.file_name();
                if name.eq_ignore_ascii_case(".git") {
                    return Err("there may be a nested repository".into());
                }
                if !name.is_ascii() && repo.config.is_true("core.precomposeUnicode") {
                    return Err("a name may need composing".into());
                }
                let inner = [path.as_bytes(), b"/", name.as_encoded_bytes()].concat();
                strangers.push((RepoPath::from_git(inner), item.file_type()?));
            }
        } else if kind.is_file() || kind.is_symlink() {
            files.push(path);
        }
    }
    Ok(files)
}
