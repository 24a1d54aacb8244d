//! Windows, with Git for Windows.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use gix::index::entry::{Stat, stat::Time};

pub(crate) const CHILDREN_SHARE_LOCKS: bool = false;
/// Whether there is Bash, a folder's mode means something, and no name is a device's.
pub const IS_POSIX: bool = false;
pub(crate) const VARIABLES_IGNORE_CASE: bool = true;
pub(crate) const NULL_DEVICE: &str = "NUL";

/// Git for Windows prints paths in UTF-8.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub(crate) fn mode(file: &Metadata) -> u32 {
    if file.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Git for Windows keeps the time of creation for `ctime`, and no inode or owner.
pub(crate) fn index_stat(file: &Metadata) -> Stat {
    let [mtime, ctime] = [file.modified(), file.created()]
        .map(|time| time.ok().and_then(|time| Time::try_from(time).ok()).unwrap_or_default());
    Stat { mtime, ctime, size: file.len() as u32, ..Stat::default() }
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

/// Makes a symbolic link.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.parent().is_some_and(|folder| folder.join(target).is_dir()) {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// The folder inherits the repository's access list.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// A folder whose files are looked at by name.
pub(crate) struct OpenFolder(PathBuf);

impl OpenFolder {
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        self.0.metadata()
    }

    pub(crate) fn look_at(&self, name: &[u8]) -> io::Result<super::FileInfo> {
        Ok((&self.0.join(path_from_bytes(name)).symlink_metadata()?).into())
    }
}

/// Git's daemons listen on named pipes here, whose reads can't be given a deadline.
pub(crate) fn connect(_: &Path, _: std::time::Duration) -> io::Result<Connection> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) type Connection = fs::File;
