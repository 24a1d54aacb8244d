//! A removed worktree on disk: its folder and its Git directory, both moved aside by rename.

use std::fs;
use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};

use crate::{folders, platform};

/// Begins the name of a folder that holds a worktree on that worktree's own file system.
const ELSEWHERE_PREFIX: &str = ".branchme-kept-";

/// The place of one removed worktree, in `kept/<operation id>/<its name in Git's registry>`.
#[derive(Debug)]
pub(crate) struct KeptWorktree {
    folder: Utf8PathBuf,
}

impl KeptWorktree {
    pub(super) fn at(folder: Utf8PathBuf) -> Self {
        Self { folder }
    }

    /// All that are in the folder of one operation.
    pub(super) fn all_in(folder: &Utf8Path) -> impl Iterator<Item = Self> + use<> {
        folder.read_dir_utf8().into_iter().flatten().flatten().map(|it| Self::at(it.into_path()))
    }

    /// Its own Git directory, with its index, reflog, settings and submodules.
    pub(crate) fn git_dir(&self) -> Utf8PathBuf {
        self.folder.join("git")
    }

    /// Its files.
    pub(crate) fn files(&self) -> Utf8PathBuf {
        self.elsewhere().as_ref().unwrap_or(&self.folder).join("files")
    }

    fn pointer(&self) -> Utf8PathBuf {
        self.folder.join("elsewhere")
    }

    /// The folder that the pointer names. Expiry deletes it, so it must be named as ours are.
    fn elsewhere(&self) -> Option<Utf8PathBuf> {
        let folder = Utf8PathBuf::from(fs::read_to_string(self.pointer()).ok()?);
        folder.file_name()?.starts_with(ELSEWHERE_PREFIX).then_some(folder)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.git_dir().is_dir() && self.files().is_dir()
    }

    pub(super) fn size(&self) -> u64 {
        let elsewhere = self.elsewhere().map_or(0, |folder| folders::size(folder.as_ref()));
        folders::size(self.folder.as_ref()) + elsewhere
    }

    /// Moves the folder at `root` here in one step. For a folder that is gone it makes an empty one.
    ///
    /// No rename leaves a file system. So a worktree on another one stays there, in a hidden
    /// folder beside its old place.
    pub(crate) fn take_files(&self, root: &Utf8Path) -> io::Result<()> {
        folders::create_private(self.folder.as_ref())?;
        if root.symlink_metadata().is_err() {
            return fs::create_dir(self.files());
        }
        match fs::rename(root, self.files()) {
            Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
                let name = format!("{ELSEWHERE_PREFIX}{:016x}", fastrand::u64(..));
                self.point_to(&root.with_file_name(name))?;
                fs::rename(root, self.files())
            }
            renamed => renamed,
        }
    }

    fn point_to(&self, elsewhere: &Utf8Path) -> io::Result<()> {
        let mut pointer = fs::File::create(self.pointer())?;
        pointer.write_all(elsewhere.as_str().as_bytes())?;
        pointer.sync_data()?;
        platform::flush_folder(self.folder.as_ref())?;
        folders::create_private(elsewhere.as_ref())?;
        // It may lie in another checkout.
        fs::write(elsewhere.join(".gitignore"), "*\n")
    }

    /// Moves the files back to `root`, where nothing may be.
    pub(crate) fn return_files(&self, root: &Utf8Path) -> io::Result<()> {
        if root.symlink_metadata().is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        root.parent().map_or(Ok(()), fs::create_dir_all)?;
        folders::rename(self.files().as_ref(), root.as_ref())
    }

    /// Cuts the files off from the repository, since a shell may still be among them. Their link
    /// would otherwise lead to the next worktree that gets this name.
    pub(crate) fn disconnect(&self, notice: &str) -> io::Result<()> {
        let (files, blank) = (self.files(), self.folder.join("blank"));
        folders::delete(files.join(".git").as_ref());
        if files.read_dir()?.next().is_some() {
            return fs::write(files.join(".git"), format!("gitdir: {notice}\n"));
        }
        // With nothing to keep, the folder goes, so that a process in it can write no more.
        fs::create_dir(&blank)?;
        fs::set_permissions(&blank, files.metadata()?.permissions())?;
        fs::remove_dir(&files)?;
        fs::rename(&blank, self.folder.join("files"))?;
        match self.elsewhere() {
            Some(elsewhere) if folders::delete(elsewhere.as_ref()) => {
                fs::remove_file(self.pointer())
            }
            _ => Ok(()),
        }
    }

    /// Deletes it, unless it still has files.
    pub(crate) fn delete_if_vacated(&self) {
        if !self.files().exists() {
            self.delete();
        }
    }

    /// Deletes it for good. The pointer stays for as long as what it names does.
    pub(super) fn delete(&self) {
        if self.elsewhere().is_none_or(|folder| folders::delete(folder.as_ref())) {
            folders::delete(self.folder.as_ref());
            let _ = self.folder.parent().map(fs::remove_dir);
        }
    }
}
