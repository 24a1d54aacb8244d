//! Keeps linked and copied files out of commits, even on a branch that doesn't ignore them.
//!
//! BranchMe's commits consult a record in the worktree's Git directory. Plain Git doesn't, so files
//! that are not ignored are also added to `info/exclude`. All worktrees share that file. The only
//! alternative, a `core.excludesFile` for this worktree, would turn off the user's global one.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};

use branchme_git::secrets::ProvisionedFiles;
use branchme_git::{IoContext, Repo, RepoPath, Result, text};

use super::ignored_among;

const HEADING: &[u8] = b"# BranchMe copies or links these into worktrees.\n";

/// Keeps the files `given` to the worktree `there` out of commits, and returns what the user should
/// be told. `ignored_at_source` picks, of some folders, those that may be excluded whole.
pub(super) fn keep_uncommitted(
    there: &Repo,
    given: &[RepoPath],
    ignored_at_source: impl FnOnce(&[RepoPath]) -> Result<Vec<RepoPath>>,
) -> Option<String> {
    if given.is_empty() {
        return None;
    }
    let done = ProvisionedFiles::record(there, given)
        .and_then(|()| exclude(there, given, ignored_at_source));
    done.unwrap_or_else(|error| Some(format!("provisioned files may get committed: {error}")))
}

fn exclude(
    there: &Repo,
    given: &[RepoPath],
    ignored_at_source: impl FnOnce(&[RepoPath]) -> Result<Vec<RepoPath>>,
) -> Result<Option<String>> {
    let exposed = not_ignored(there, given)?;
    if exposed.is_empty() {
        return Ok(None);
    }
    // One line excludes a whole folder, unless this branch tracks files in it.
    let tracked = BTreeSet::from_iter(there.index()?.keys().flat_map(RepoPath::folders));
    let folders = BTreeSet::from_iter(exposed.iter().flat_map(RepoPath::folders));
    let whole = BTreeSet::from_iter(ignored_at_source(&Vec::from_iter(&folders - &tracked))?);
    let outermost = |path: &RepoPath| path.folders().find(|it| whole.contains(it));
    let paths =
        BTreeSet::from_iter(exposed.iter().map(|path| outermost(path).unwrap_or(path.clone())));

    let file = there.common_dir().join("info/exclude");
    append(file.as_ref(), paths.iter().map(pattern)).doing("write", &file)?;
    let list = |paths: &[RepoPath]| text::enumerate(paths.iter().take(5), paths.len());
    Ok(Some(match &not_ignored(there, &exposed)?[..] {
        [] => format!(
            "this branch doesn't ignore these provisioned files, so {file} now keeps them out of commits: {}",
            list(&Vec::from_iter(paths))
        ),
        kept => format!(
            "a .gitignore takes these provisioned files back in; BranchMe won't commit them, but git add would: {}",
            list(kept)
        ),
    }))
}

fn not_ignored(there: &Repo, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
    let ignored = BTreeSet::from_iter(ignored_among(there, paths)?);
    Ok(paths.iter().filter(|path| !ignored.contains(path)).cloned().collect())
}

/// The line of an ignore file that matches `path` alone.
fn pattern(path: &RepoPath) -> Vec<u8> {
    let mut line = vec![b'/'];
    for &byte in path.as_bytes() {
        match byte {
            b'\\' | b'*' | b'?' | b'[' | b' ' => line.extend([b'\\', byte]),
            // A pattern can't hold a line ending.
            b'\n' | b'\r' => line.push(b'?'),
            _ => line.push(byte),
        }
    }
    line.push(b'\n');
    line
}

/// Appends the `lines` that `file` lacks. It makes one write, so that another worktree's lines
/// can't land in the middle.
fn append(file: &std::path::Path, lines: impl Iterator<Item = Vec<u8>>) -> io::Result<()> {
    super::make_folder_for(file)?;
    let mut writer = OpenOptions::new().create(true).append(true).open(file)?;
    let old = fs::read(file)?;
    let present = BTreeSet::from_iter(old.split_inclusive(|byte| *byte == b'\n'));
    let new = Vec::from_iter(lines.filter(|line| !present.contains(&line[..]))).concat();
    if new.is_empty() {
        return Ok(());
    }
    let break_line: &[u8] = if old.is_empty() || old.ends_with(b"\n") { b"" } else { b"\n" };
    writer.write_all(&[break_line, HEADING, &new].concat())
}
