//! Everything that differs between operating systems.

mod files;
#[cfg_attr(unix, path = "job/unix.rs")]
#[cfg_attr(windows, path = "job/windows.rs")]
mod job;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod processes;
mod stat;

pub(crate) use files::*;
pub use job::is_terminal_busy;
pub(crate) use job::{Job, Tether};
pub(crate) use os::*;
pub use os::{IS_POSIX, symlink};
pub use processes::{RunningProcess, all_processes, processes_in};
pub(crate) use stat::{FileInfo, Stamp};

/// The ways to end a [`Job`], from the gentlest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Interrupt,
    Terminate,
    Kill,
}

/// Whether a name that opens a file may be spelt otherwise on disk.
pub(crate) const MAY_FOLD_NAMES: bool = !cfg!(target_os = "linux");
