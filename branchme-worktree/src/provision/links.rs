//! Links each file of the shared env folder into a worktree, at the same relative path.

use std::cell::LazyCell;
use std::{fs, io};

use branchme_git::{Repo, RepoPath, symlink, text};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::exclude::keep_uncommitted;
use super::{files_at, inner_path, make_folder_for, place};

/// The state of the links to shared env files in one worktree.
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Links {
    /// The links that were made. If the worktree was only inspected, those that are missing.
    pub linked: Vec<RepoPath>,
    /// The links that were right already.
    pub kept: Vec<RepoPath>,
    /// The paths at which a real file is in the way, or linking failed.
    pub conflicts: Vec<RepoPath>,
    /// A warning about how the new links are kept out of commits.
    #[serde(skip)]
    exclusion: Option<String>,
}

impl Links {
    pub(crate) fn warning(&self) -> Option<String> {
        let list = text::enumerate(self.conflicts.iter().take(5), self.conflicts.len());
        let conflicts = (!self.conflicts.is_empty())
            .then(|| format!("not linked, as a file is in the way: {list}"));
        conflicts
            .into_iter()
            .chain(self.exclusion.clone())
            .reduce(|one, other| format!("{one}; {other}"))
    }
}

/// The folder of shared files. `None` if the setting leads out of the root, or to a worktree.
pub(crate) struct SharedEnv(Option<Utf8PathBuf>);

impl SharedEnv {
    pub(crate) fn within(root: &Utf8Path, name: &str) -> Self {
        let folder = inner_path(name).ok().and_then(|path| place(root, &path).ok());
        let folder = folder.filter(|folder| !folder.is_symlink() && !folder.join(".git").is_file());
        Self(folder.and_then(|folder| folder.try_into().ok()))
    }

    pub(crate) fn folder(&self) -> Option<&Utf8Path> {
        self.0.as_deref()
    }

    pub(crate) fn is_linked(&self, root: &Utf8Path, path: &RepoPath) -> bool {
        let target = path.under(root).read_link().ok();
        self.0.as_ref().is_some_and(|folder| target == Some(path.under(folder)))
    }

    /// What [`Self::link_into`] would do. It changes nothing.
    pub(crate) fn inspect(&self, there: &Repo) -> Links {
        let (root, mut links) = (there.location(), Links::default());
        let Some(folder) = self.0.as_deref().filter(|folder| folder.is_dir()) else { return links };
        let index = LazyCell::new(|| there.index().ok());
        let is_untracked = |path| index.as_ref().is_some_and(|index| !index.contains_key(path));
        let files: Vec<_> = files_at(folder, &RepoPath::from_git("")).collect();
        for path in &files {
            let list = match place(root, path).and_then(|file| file.symlink_metadata()) {
                Ok(_) if self.is_linked(root, path) => &mut links.kept,
                Ok(found) if found.is_symlink() && is_untracked(path) => &mut links.linked,
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => &mut links.linked,
                _ => &mut links.conflicts,
            };
            list.push(path.clone());
        }
        links
    }

    /// Makes the missing links. An untracked link to elsewhere is replaced, and a file never.
    pub(crate) fn link_into(&self, there: &Repo) -> Links {
        let mut links = self.inspect(there);
        let Some(folder) = &self.0 else { return links };
        let link = |path: &RepoPath| {
            let file = place(there.location(), path)?;
            if file.is_symlink() {
                fs::remove_file(&file)?;
            }
            make_folder_for(&file)?;
            symlink(&path.under(folder), &file)
        };
        links.conflicts.extend(links.linked.extract_if(.., |path| link(path).is_err()));
        links.exclusion = keep_uncommitted(there, &links.linked, |_| Ok(Vec::new()));
        links
    }
}
