//! `core.sharedRepository`: our locks and journal are open to whoever Git's own files are.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::platform;
use crate::repo::Config;

const SET_GROUP_ID: u32 = 0o2000;

/// The permission bits that a file must have beyond what the umask gives.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sharing(u32);

impl Sharing {
    pub(crate) fn of(config: &Config) -> Self {
        Self(match config.get("core.sharedRepository") {
            None | Some("umask") => 0,
            Some("group" | "1") => 0o660,
            Some("all" | "world" | "everybody" | "2") => 0o664,
            Some(value) if Config::parse_bool(value) == Some(true) && !value.starts_with('0') => {
                0o660
            }
            Some(value) => u32::from_str_radix(value, 8).map_or(0, |mode| mode & 0o666),
        })
    }

    /// Makes the folder at `path`, and its missing parents.
    pub(crate) fn create_folder(self, path: &Path) -> io::Result<()> {
        let mut made = fs::create_dir(path);
        if let (Err(ErrorKind::NotFound), Some(parent)) =
            (made.as_ref().map_err(io::Error::kind), path.parent())
        {
            self.create_folder(parent)?;
            made = fs::create_dir(path);
        }
        match made {
            Ok(()) => path.parent().map_or(Ok(()), platform::flush_folder)?,
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(cause),
        }
        self.share_folder(path);
        Ok(())
    }

    /// Opens a file that is there to be locked, and creates it and its folders if they are missing.
    pub(crate) fn open(self, path: &Path) -> io::Result<File> {
        let open =
            || File::options().create(true).truncate(false).read(true).write(true).open(path);
        let file = open().or_else(|_| {
            path.parent().map_or(Ok(()), |folder| self.create_folder(folder)).and_then(|()| open())
        })?;
        // They may date from before the repository was shared.
        for folder in path.ancestors().skip(1).take(2) {
            self.share_folder(folder);
        }
        self.share(path);
        Ok(file)
    }

    fn share_folder(self, path: &Path) {
        self.add(path, SET_GROUP_ID | (self.0 & 0o444) >> 2);
    }

    /// Lets the others use the file at `path`.
    pub(crate) fn share(self, path: &Path) {
        self.add(path, 0);
    }

    /// Only a file's owner may do this, and for anyone else the owner has done it.
    fn add(self, path: &Path, more: u32) {
        if self.0 != 0 {
            let _ = platform::add_mode(path, self.0 | more);
        }
    }
}
