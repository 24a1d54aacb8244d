//! Copies an entry's saved files into a folder outside the repository.

use std::fs;
use std::path::Path;

use camino::Utf8Path;

use super::saved_files::Manifest;
use super::{Change, FileState, SavedFiles};
use crate::folders;

/// The folder among the copies that has staged content, where that differs from the file.
const STAGED: &str = ".staged";

impl SavedFiles {
    pub(crate) fn has_files_of(&self, change: &Change) -> bool {
        let manifest = Manifest::of(change);
        let is_copy = |state: &FileState| !matches!(state, FileState::Indexed | FileState::Missing);
        let kept = change.kept_worktree().map(|kept| self.worktree(&kept.name).files());
        manifest.files.iter().any(|(_, state)| is_copy(state))
            || manifest.blobs.iter().any(|(_, entry)| self.blob(entry.id).is_some())
            || kept.is_some_and(|files| kept_in(&files).next().is_some())
    }

    /// Copies all that it can, and names the rest in `missed`.
    pub(crate) fn copy_out(&self, change: &Change, folder: &Utf8Path, missed: &mut Vec<String>) {
        let mut note = |file: &Path, cause: std::io::Error| {
            missed.push(format!("{} ({cause})", file.display()));
            Ok(())
        };
        if let Some(kept) = change.kept_worktree() {
            for file in kept_in(&self.worktree(&kept.name).files()) {
                let copy = folder.as_std_path().join(file.file_name());
                let _ = folders::copy(&file.path(), &copy, &mut note);
            }
        }
        let manifest = Manifest::of(change);
        for (path, state) in manifest.files {
            let is_free = path.under(folder).symlink_metadata().is_err();
            if is_free && let Err(error) = self.write(folder, path, state) {
                let _ = note(&path.under(folder), std::io::Error::other(error));
            }
        }
        for (path, entry) in manifest.blobs {
            let Some(blob) = self.blob(entry.id) else { continue };
            let blob = self.lfs_object(&blob).unwrap_or(blob);
            let place = match path.under(folder) {
                file if file.symlink_metadata().is_err() && !path.is_behind_a_link(folder) => file,
                file if crate::repo::hash_as_it_is(entry.id, &file) == Some(entry.id) => continue,
                _ if entry.stage == 0 => path.under(&folder.join(STAGED)),
                _ => path.under(&folder.join(format!("{STAGED}-{}", entry.stage))),
            };
            let _ = blob.write_to(&place).or_else(|cause| note(&place, cause));
        }
    }
}

/// What is at the top of a kept folder, apart from its link to the repository.
fn kept_in(files: &Utf8Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(files).into_iter().flatten().flatten().filter(|file| file.file_name() != ".git")
}
