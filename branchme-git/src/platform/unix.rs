//! Linux, macOS and the other Unixes.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix::index::entry::{Stat, stat::Time};

/// Whether a child that is handed a locked file holds the lock too.
pub(crate) const CHILDREN_SHARE_LOCKS: bool = true;
/// Whether there is Bash, a folder's mode means something, and no name is a device's.
pub const IS_POSIX: bool = true;
pub(crate) const VARIABLES_IGNORE_CASE: bool = false;
pub(crate) const NULL_DEVICE: &str = "/dev/null";

pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && mode(&file) & 0o111 != 0)
}

pub(crate) fn mode(file: &Metadata) -> u32 {
    file.permissions().mode() & 0o777
}

/// What an index entry keeps of a file: the low 32 bits of each number.
pub(crate) fn index_stat(file: &Metadata) -> Stat {
    Stat {
        mtime: Time { secs: file.mtime() as u32, nsecs: file.mtime_nsec() as u32 },
        ctime: Time { secs: file.ctime() as u32, nsecs: file.ctime_nsec() as u32 },
        dev: file.dev() as u32,
        ino: file.ino() as u32,
        uid: file.uid(),
        gid: file.gid(),
        size: file.len() as u32,
    }
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o777))
}

/// Makes a symbolic link.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// A folder whose files are looked at by name, which spares the kernel the way to it.
pub(crate) struct OpenFolder(fs::File);

impl OpenFolder {
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let mut options = fs::File::options();
        options.read(true).custom_flags(libc::O_DIRECTORY).open(path).map(Self)
    }

    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        self.0.metadata()
    }

    #[allow(clippy::unnecessary_cast, reason = "the widths differ between systems")]
    pub(crate) fn look_at(&self, name: &[u8]) -> io::Result<super::FileInfo> {
        let file = rustix::fs::statat(&self.0, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW)?;
        let kind = rustix::fs::FileType::from_raw_mode(file.st_mode);
        let stat = Stat {
            mtime: Time { secs: file.st_mtime as u32, nsecs: file.st_mtime_nsec as u32 },
            ctime: Time { secs: file.st_ctime as u32, nsecs: file.st_ctime_nsec as u32 },
            dev: file.st_dev as u32,
            ino: file.st_ino as u32,
            uid: file.st_uid,
            gid: file.st_gid,
            size: file.st_size as u32,
        };
        let mode = file.st_mode as u32 & 0o777;
        Ok(super::FileInfo { stat, mode, is_file: kind.is_file(), is_symlink: kind.is_symlink() })
    }
}

/// Connects to a daemon's socket. Each read and write gives up after `patience`.
pub(crate) fn connect(socket: &Path, patience: Duration) -> io::Result<Connection> {
    let stream = Connection::connect(socket)?;
    stream.set_read_timeout(Some(patience))?;
    stream.set_write_timeout(Some(patience))?;
    Ok(stream)
}

pub(crate) type Connection = std::os::unix::net::UnixStream;
