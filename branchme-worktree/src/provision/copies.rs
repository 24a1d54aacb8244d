//! Copies untracked files from the worktree that has them.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use branchme_git::{IoContext, Repo, RepoPath, Result, symlink, text};
use camino::Utf8Path;

use super::{ignored_among, make_folder_for, place};

/// Patterns as in `.gitignore`, at the root of the source.
pub(super) const INCLUDE_FILE: &str = ".worktreeinclude";

/// The files of `source` that are both ignored and named by its [`INCLUDE_FILE`].
pub(super) fn included(source: &Repo) -> Result<Vec<RepoPath>> {
    let file = source.location().join(INCLUDE_FILE);
    if !file.is_file() {
        return Ok(Vec::new());
    }
    let patterns = tempfile::NamedTempFile::new().doing("make a file in", std::env::temp_dir())?;
    let saved = text::read_at_most(&file, 1).doing("read", &file)?;
    fs::write(&patterns, text::decode(&saved).replace('\r', "\n")).doing("write", &patterns)?;
    let list = source.git(["ls-files", "-z", "--others", "--ignored", "--exclude-from"]);
    let listed = list.arg(patterns.path()).read()?;

    // Git lists a nested repository with a final slash, and those are not copied.
    let files = RepoPath::split_nul(&listed).filter(|path| !path.as_bytes().ends_with(b"/"));
    ignored_among(source, &Vec::from_iter(files))
}

/// Copies one file or link unless something is in its place, and says whether it did.
pub(super) fn copy(source: &Utf8Path, root: &Utf8Path, path: &RepoPath) -> io::Result<bool> {
    let (from, to) = (place(source, path)?, place(root, path)?);
    if to.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_symlink() {
        make_folder_for(&to)?;
        symlink(&target_of_copy(&from, path)?, &to)?;
    } else if kind.is_file() {
        make_folder_for(&to)?;
        // This clones the file where the file system can.
        fs::copy(&from, &to).inspect_err(|_| drop(fs::remove_file(&to)))?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Where a copy of the `link` at `path` must point to mean the same. A relative link that leads out
/// of its worktree would lead elsewhere from another one.
fn target_of_copy(link: &Path, path: &RepoPath) -> io::Result<PathBuf> {
    let target = link.read_link()?;
    Ok(if leaves(path, &target) { link.with_file_name(target) } else { target })
}

/// Whether a link at `path` to `target` passes above its worktree's root, wherever that is.
fn leaves(path: &RepoPath, target: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        _ => None,
    };
    target.components().try_fold(path.folders().count(), step).is_none()
}

/// Whether `source` has at `path` just what the worktree at `root` has.
pub(super) fn is_copy(source: &Utf8Path, root: &Utf8Path, path: &RepoPath) -> bool {
    let compare = || {
        let (original, copy) = (place(source, path)?, place(root, path)?);
        let [first, second] = [original.symlink_metadata()?, copy.symlink_metadata()?];
        if !(first.is_file() && second.is_file() && first.len() == second.len()) {
            return Ok(target_of_copy(&original, path)? == copy.read_link()?);
        }
        let bytes = |file| File::open(file).map(|file| BufReader::new(file).bytes());
        let mut pairs = bytes(&original)?.zip(bytes(&copy)?);
        io::Result::Ok(pairs.all(|pair| matches!(pair, (Ok(first), Ok(second)) if first == second)))
    };
    compare().unwrap_or(false)
}
