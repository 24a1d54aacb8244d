//! Finds other repositories inside a worktree. They block its removal, because what a removal saves
//! expires, and their work would be lost with it.

use std::path::Path;
use std::sync::Arc;

use branchme_git::repo::{Status, git_in};
use branchme_git::{Code, Error, IoContext, Repo, RepoPath, Result};
use camino::Utf8Path;
use walkdir::WalkDir;

/// A checked-out submodule with no work of its own, and its full status.
pub(crate) type Submodule = (Repo, Arc<Status>);

/// Refuses hidden edits, nested repositories and submodules with work, at any depth. Returns the
/// other submodules.
pub(crate) fn inspect(repo: &Repo) -> Result<Vec<Submodule>> {
    let (root, index) = (repo.root()?, repo.index()?);
    repo.require_no_hidden_edits(&index)?;
    let gitlinks: Vec<_> = index
        .iter()
        .filter(|(_, entries)| entries[0].is_submodule())
        .map(|(path, _)| path)
        .collect();
    let is_tracked_folder = |folder: &RepoPath| {
        let first_inside = RepoPath::from_git([folder.as_bytes(), b"/"].concat());
        index.range(first_inside..).next().is_some_and(|(path, _)| path.is_within(folder))
    };

    let mut repositories = Vec::new();
    let mut walk = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        // A folder that can't be read is kept whole.
        let Ok(entry) = entry else { continue };
        let Some(path) = RepoPath::below(root, entry.path()).filter(|_| entry.file_type().is_dir())
        else {
            continue;
        };
        if gitlinks.contains(&&path) || entry.file_name() == ".git" {
            walk.skip_current_dir();
        // A bare repository that is committed, as a test's fixture may be, is just files.
        } else if has_git_link(entry.path())
            || (is_git_dir(entry.path()) && !is_tracked_folder(&path))
        {
            repositories.push(path);
            walk.skip_current_dir();
        }
    }
    if !repositories.is_empty() {
        return Err(Error::about_paths(
            Code::NestedRepository,
            format_args!("{root} holds other repositories"),
            repositories,
        ));
    }

    let mut submodules = Vec::new();
    for path in gitlinks {
        let folder = path.under(root);
        if folder.is_symlink() || !folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            continue;
        }
        submodules.extend(inspect_submodule(repo, &folder)?);
    }
    Ok(submodules)
}

fn inspect_submodule(outer: &Repo, folder: &Path) -> Result<Vec<Submodule>> {
    let repo = Repo::discover(folder, outer.environment())?;
    if repo.location() != folder {
        return Err(has_work(folder, "is not checked out, yet its folder holds files"));
    }
    let status = repo.full_status()?;
    if !status.entries.is_empty() {
        let message = format_args!("submodule {} has uncommitted changes", folder.display());
        return Err(Error::about_paths(
            Code::NestedRepository,
            message,
            status.entries.iter().map(|entry| &entry.path),
        ));
    }
    repo.require_idle()?;
    require_pushed(outer, repo.git_dir().as_ref())?;
    let mut submodules = inspect(&repo)?;
    submodules.push((repo, status));
    Ok(submodules)
}

/// Checks the repositories under a worktree's `modules`, which outlive `git submodule deinit`.
pub(crate) fn require_submodule_commits_pushed(repo: &Repo, modules: &Utf8Path) -> Result<()> {
    let mut walk =
        WalkDir::new(modules).into_iter().filter_entry(|entry| entry.file_type().is_dir());
    while let Some(entry) = walk.next().filter(|_| modules.exists()) {
        let folder = entry.doing("look inside", modules)?.into_path();
        if is_git_dir(&folder) {
            walk.skip_current_dir();
            require_pushed(repo, &folder)?;
            if let Some(deeper) = Utf8Path::from_path(&folder.join("modules")) {
                require_submodule_commits_pushed(repo, deeper)?;
            }
        }
    }
    Ok(())
}

fn require_pushed(outer: &Repo, git_dir: &Path) -> Result<()> {
    if git_dir.join("worktrees").read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(has_work(git_dir, "has worktrees of its own"));
    }
    let unpushed = git_in(
        git_dir,
        outer.environment(),
        ["rev-list", "--max-count=1", "--all", "--not", "--remotes", "--"],
    );
    // Its configured working tree may be gone.
    if !unpushed.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", git_dir).read()?.is_empty() {
        return Err(has_work(git_dir, "has commits that no remote branch has"));
    }
    Ok(())
}

fn has_work(submodule: &Path, what: &str) -> Error {
    Error::new(Code::NestedRepository, format_args!("submodule {} {what}", submodule.display()))
}

/// Some tools leave an empty `.git` in their caches to stop Git's search; that is no repository.
fn has_git_link(folder: &Path) -> bool {
    let link = folder.join(".git");
    match link.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            link.read_dir().map_or(true, |mut files| files.next().is_some())
        }
        Ok(found) => found.len() > 0,
        Err(_) => false,
    }
}

fn is_git_dir(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir() && folder.join("refs").is_dir()
}
