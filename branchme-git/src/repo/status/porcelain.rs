//! Status from `git status --porcelain=v2`.

use bstr::ByteSlice;

use super::{Status, StatusEntry};
use crate::repo::{LfsStore, Repo, records, unexpected};
use crate::{RepoPath, Result};

/// Any of `options` overrides the usual ones.
pub(super) fn read(repo: &Repo, options: &[&str]) -> Result<Status> {
    repo.root()?;
    let words =
        ["status", "--porcelain=v2", "-z", "--untracked-files=all", "--ignore-submodules=none"];
    let git = repo.git(words).arg("--find-renames=50%").args(options).config("status.renames=true");
    let lfs = LfsStore::new(repo)?;
    let git = lfs.apply(git).config("status.renameLimit=1000");
    // Submodules are asked with their own configuration, unless it is overridden here.
    parse(&git.config("status.showUntrackedFiles=all").config("core.untrackedCache=false").read()?)
}

pub(crate) fn parse(output: &[u8]) -> Result<Status> {
    let mut status = Status::default();
    let mut fields = records(output, 0);
    while let Some(record) = fields.next() {
        let (kind, rest) = record.split_once_str(" ").ok_or_else(|| unexpected(record))?;
        let columns = match kind {
            b"1" => 8,
            b"2" => 9,
            b"u" => 10,
            b"?" => {
                status.entries.push(StatusEntry::new(RepoPath::from_git(rest), '?', '?'));
                continue;
            }
            b"!" => {
                status.ignored.push(RepoPath::from_git(rest));
                continue;
            }
            _ => continue,
        };
        let [&[index, worktree], submodule, .., path] =
            rest.splitn_str(columns, " ").collect::<Vec<_>>()[..]
        else {
            return Err(unexpected(record));
        };
        status.entries.push(StatusEntry {
            original_path: if kind == b"2" { fields.next().map(RepoPath::from_git) } else { None },
            submodule: submodule.try_into().ok().filter(|_| submodule.starts_with(b"S")),
            ..StatusEntry::new(RepoPath::from_git(path), index.into(), worktree.into())
        });
    }
    Ok(status)
}
