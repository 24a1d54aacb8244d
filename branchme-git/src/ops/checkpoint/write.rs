//! Writes a checkpoint's files, in its worktree or in another folder.

use std::collections::BTreeMap;

use camino::Utf8Path;

use crate::checkpoint::Version;
use crate::repo::git_in;
use crate::{IoContext, ObjectId, RepoPath, Result, Transaction, folders, platform};

/// Has Git write below `root` those of `files` that are as in `commit`, so that filters and line
/// endings apply. The worktree's index is not used.
pub(super) fn check_out(
    tx: &Transaction<'_>,
    root: &Utf8Path,
    commit: Option<ObjectId>,
    files: &BTreeMap<RepoPath, Version>,
) -> Result<()> {
    let committed = Vec::from_iter(files.iter().filter_map(|(path, version)| match version {
        Version::Committed(entry, bits) => Some((path, entry, *bits)),
        Version::Saved(_) => None,
    }));
    let Some(commit) = commit.filter(|_| !committed.is_empty()) else { return Ok(()) };
    let (repo, scratch) = (tx.repo(), folders::scratch()?);
    let git = |words: [&str; 2]| {
        let git = git_in(root, repo.environment(), words).env("GIT_DIR", repo.git_dir());
        let git =
            git.env("GIT_WORK_TREE", root).env("GIT_INDEX_FILE", scratch.path().join("index"));
        git.config("core.sparseCheckout=false").config("core.splitIndex=false").unhooked()
    };
    // The whole tree is read, since Git looks for the attributes there.
    tx.run(git(["read-tree", &commit.to_string()]))?;
    let paths = RepoPath::join_nul(committed.iter().map(|(path, ..)| *path));
    tx.run(git(["checkout-index", "--force"]).args(["-z", "--stdin"]).input(paths))?;
    for (path, _, bits) in committed.iter().filter(|(_, entry, _)| !entry.is_symlink()) {
        platform::set_mode(&path.under(root), *bits).doing("set the mode of", path.under(root))?;
    }
    Ok(())
}
