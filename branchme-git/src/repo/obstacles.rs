//! What a checkout would overwrite.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;
use camino::Utf8Path;

use super::{Index, Repo, TreeChange};
use crate::{Code, Error, IoContext, RepoPath, Result};

impl Repo {
    /// Refuses `changes` that would overwrite what Git doesn't track or doesn't look at.
    ///
    /// Git itself overwrites ignored files in a true merge and in a rebase, whatever it is told.
    pub fn require_clear_way(&self, changes: &[TreeChange]) -> Result<()> {
        self.require_clear_way_but(changes, |_| false)
    }

    /// [`Self::require_clear_way`], where the files that `is_saved` accepts may go.
    pub(crate) fn require_clear_way_but(
        &self,
        changes: &[TreeChange],
        is_saved: impl Fn(&RepoPath) -> bool,
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let (root, index) = (self.root()?, self.index()?);
        let mut obstacles = obstacles(root, &index, changes)?;
        obstacles.retain(|path| !is_saved(path));
        if !obstacles.is_empty() && self.config.is_true("core.ignoreCase") {
            let tracked: HashSet<_> =
                index.keys().map(|path| path.as_bytes().to_lowercase()).collect();
            obstacles.retain(|path| !tracked.contains(&path.as_bytes().to_lowercase()));
        }
        if !obstacles.is_empty() {
            let message = format_args!("untracked or ignored files in {root} would be overwritten");
            return Err(Error::about_paths(Code::FileCollision, message, obstacles)
                .with_fact("worktreePath", root));
        }
        let unsaved = changes.iter().filter(|change| !is_saved(&change.path));
        self.require_no_hidden_edits(unsaved.filter_map(|change| index.get_key_value(&change.path)))
    }
}

/// The untracked files that stand where a change needs a file or a folder.
fn obstacles(root: &Utf8Path, index: &Index, changes: &[TreeChange]) -> Result<BTreeSet<RepoPath>> {
    let mut obstacles = BTreeSet::new();
    for change in changes {
        let (path, Some(incoming)) = (&change.path, change.incoming) else { continue };
        let is_no_folder = |path: &RepoPath| {
            path.under(root).symlink_metadata().is_ok_and(|found| !found.is_dir())
        };
        if let Some(file) = path.folders().chain([path.clone()]).find(is_no_folder) {
            obstacles.extend((!index.contains_key(&file)).then_some(file));
        } else if !incoming.is_submodule() && path.under(root).is_dir() {
            for entry in walkdir::WalkDir::new(path.under(root)) {
                let entry = entry.doing("list", path.under(root))?;
                let file =
                    RepoPath::below(root, entry.path()).filter(|_| !entry.file_type().is_dir());
                obstacles.extend(file.filter(|file| !index.contains_key(file)));
            }
        }
    }
    Ok(obstacles)
}
