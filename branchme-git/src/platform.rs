//! Everything that differs between operating systems.

use std::path::{Path, PathBuf};

pub use os::symlink;
pub(crate) use os::*;

/// A live process whose working directory is in some folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resident {
    /// Its process id.
    pub pid: u32,
    /// The name of its program.
    pub name: String,
    /// Its working directory.
    pub folder: PathBuf,
}

/// The other processes that work in `folder`. The list is empty where the system doesn't tell.
pub fn residents(folder: &Path) -> Vec<Resident> {
    let mut all = all_residents().unwrap_or_default();
    all.retain(|process| process.folder.starts_with(folder));
    all
}

/// Every other process whose working directory we may see; `None` where the system doesn't tell.
pub fn all_residents() -> Option<Vec<Resident>> {
    let resident = |process: std::fs::DirEntry| {
        let pid =
            process.file_name().to_str()?.parse().ok().filter(|pid| *pid != std::process::id())?;
        let folder = std::fs::read_link(process.path().join("cwd")).ok()?;
        let name = std::fs::read_to_string(process.path().join("comm")).ok()?;
        Some(Resident { pid, name: name.trim_end().to_owned(), folder })
    };
    Some(std::fs::read_dir("/proc").ok()?.flatten().filter_map(resident).collect())
}

#[cfg(unix)]
mod os {
    use std::ffi::OsStr;
    use std::fs::{self, Metadata};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::path::{Path, PathBuf};

    use gix::index::entry::{Stat, stat::Time};
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    /// Whether a child that is handed a locked file holds the lock too.
    pub(crate) const CHILDREN_SHARE_LOCKS: bool = true;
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

    /// Keeps a terminal's Ctrl-C from the child, and lets us signal all that it starts.
    pub(crate) fn start_own_group(command: &mut std::process::Command) {
        command.process_group(0);
    }

    fn group(leader: u32) -> Option<Pid> {
        Pid::from_raw(leader.try_into().ok()?)
    }

    pub(crate) fn stop_group(leader: u32, forcibly: bool) {
        if let Some(group) = group(leader) {
            let _ = kill_process_group(group, if forcibly { Signal::KILL } else { Signal::TERM });
            // A process that was stopped for reading the terminal must run to act on TERM.
            let _ = kill_process_group(group, Signal::CONT);
        }
    }

    pub(crate) fn group_is_alive(leader: u32) -> bool {
        group(leader).is_some_and(|group| test_kill_process_group(group).is_ok())
    }
}

#[cfg(windows)]
mod os {
    use std::fs::{self, Metadata};
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::path::{Path, PathBuf};

    use gix::index::entry::{Stat, stat::Time};

    pub(crate) const CHILDREN_SHARE_LOCKS: bool = false;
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

    pub(crate) fn start_own_group(command: &mut std::process::Command) {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    pub(crate) fn stop_group(leader: u32, forcibly: bool) {
        let mut taskkill = std::process::Command::new("taskkill");
        let _ = taskkill
            .args(["/T", "/PID", &leader.to_string()])
            .args(forcibly.then_some("/F"))
            .output();
    }

    pub(crate) fn group_is_alive(_leader: u32) -> bool {
        false
    }
}
