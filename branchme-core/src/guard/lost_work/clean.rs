//! Judges `git clean`.

use std::path::{Path, PathBuf};

use branchme_git::repo::{git_in, records};

use super::{listed, pathspecs, removal};
use crate::guard::denial::{Denial, Judged};
use crate::guard::git_call::GitCall;
use crate::guard::owner::{Owner, Owners};
use crate::guard::paths::resolve;
use crate::{Repo, RepoPath};

pub(super) fn judge(owners: &Owners, owner: &Owner, git: &GitCall<'_>) -> Judged {
    let repo = &owner.repo;
    let (root, deleted) = (repo.location(), dry_run(repo, git));
    if deleted.is_empty() {
        return Ok(());
    }
    let status = repo.full_status().unwrap_or_default();
    let ignored = repo.sort_ignored([(repo, &*status)]).unwrap_or_default();
    let is_disposable =
        |file: &Path| ignored.disposable.iter().any(|path| file.starts_with(path.under(root)));
    let is_stashed =
        owner.earlier.borrow().has_stashed_untracked && !git.options.has("-x -X -e --exclude");

    let mut lost = Vec::new();
    for file in deleted.iter().filter(|file| !is_disposable(file)) {
        removal::remove(owners, file)?;
        // The removal of a nested repository has just been judged whole.
        let is_repository = owners.of(file).is_some_and(|inner| inner.repo.location() == file);
        let path = RepoPath::below(root, file).filter(|_| !is_repository && !is_stashed);
        lost.extend(path.filter(|path| ignored.precious_files(root, path).next().is_some()));
    }
    if lost.is_empty() {
        return Ok(());
    }
    Err(Denial(format!(
        "This would delete {}, which Git doesn't have. Review them with git_status {{}}, and delete by name only those that you made.",
        listed(&lost)
    )))
}

/// The files and folders that the command would delete.
fn dry_run(repo: &Repo, git: &GitCall<'_>) -> Vec<PathBuf> {
    let o = &git.options;
    let flags = ["-d", "-x", "-X"].into_iter().filter(|flag| o.has(flag));
    // With `-f` given twice, `git clean` deletes nested repositories too.
    let flags = flags.chain(std::iter::repeat_n("-f", o.count("-f --force")));
    let excluded =
        o.values("-e --exclude").into_iter().map(|pattern| format!("--exclude={pattern}"));
    let dry_run = git_in(&git.folder, repo.environment(), ["clean", "--dry-run"])
        .config("core.quotePath=false")
        .args(flags)
        .args(excluded);
    let printed = dry_run.arg("--").args(pathspecs(o.after(0))).read().unwrap_or_default();
    records(&printed, b'\n')
        .filter_map(|line| line.strip_prefix(b"Would remove "))
        .map(|path| resolve(&git.folder, String::from_utf8_lossy(path).as_ref().as_ref(), false))
        .collect()
}
