//! Who owns files, and how they reach the disk.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

/// A name for this process's user that is safe in a path.
pub(crate) fn user_key() -> String {
    #[cfg(unix)]
    return rustix::process::geteuid().as_raw().to_string();
    #[cfg(not(unix))]
    return "user".to_owned();
}

/// Adds `bits` to the mode of the file or folder at `path`, unless it has them.
pub(crate) fn add_mode(path: &Path, bits: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    let before = permissions.clone();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | bits);
    }
    #[cfg(not(unix))]
    permissions.set_readonly(permissions.readonly() && bits & 0o200 == 0);
    if permissions == before { Ok(()) } else { fs::set_permissions(path, permissions) }
}

/// Opens what was seen to be a regular file. If a link or a pipe has taken its place meanwhile, this
/// neither follows the one nor waits for the other.
pub(crate) fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    let file = options.read(true).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("it is no file")) }
}

/// Fails unless this process may make files in `folder`. It writes nothing.
pub(crate) fn require_writable(folder: &Path) -> io::Result<()> {
    fs::read_dir(folder)?;
    #[cfg(unix)]
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
    Ok(())
}

/// Whether two files are on one file system. Windows is taken to have no mounts inside a folder.
pub(crate) fn share_a_device(one: &Metadata, other: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::dev(one) == std::os::unix::fs::MetadataExt::dev(other);
    #[cfg(not(unix))]
    return one.is_dir() == other.is_dir();
}

/// Has the names in `folder` survive a power cut. Some systems can't do that and don't need to.
pub(crate) fn flush_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(cause) if matches!(cause.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        flushed => flushed,
    }
}
