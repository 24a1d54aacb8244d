//! Resolves the paths that a command names.

use std::path::{Component, Path, PathBuf};

/// Stands for text that can't be known without running the script. In a path it counts as some file
/// in the folder before it, so `$X` is in the current folder and `/tmp/$X` is not.
pub(super) const UNKNOWN: &str = "\u{fffd}";
/// An unknown name that is never empty, such as one that `find` picks out.
pub(super) const SOME_NAME: &str = "\u{fffd}some";
/// Stands for each name in a folder, as an unfiltered `find` prints them.
pub(super) const EVERY_NAME: &str = "\u{fffd}every";
/// Stands for each entry at the top of a folder, so it takes `rm -r` to delete all that is in it.
pub(super) const EVERY_ENTRY: &str = "\u{fffd}entries";
/// Goes before a glob, and stands for each file below a folder whose name matches that.
pub(super) const NAME_LIKE: &str = "\u{fffd}like";
const MOST_LINKS: usize = 40;
/// No system call accepts a longer path.
const LONGEST_PATH: usize = 4096;

/// Whether `path` stands for all that is in a folder.
pub(super) fn is_everything(path: &str) -> bool {
    path.ends_with(EVERY_NAME) || path.ends_with(EVERY_ENTRY)
}

/// What stands for only some of the files that `path` stands for.
pub(super) fn some_of(path: &str) -> String {
    match path.split_once(NAME_LIKE) {
        Some((folder, _)) => format!("{folder}{SOME_NAME}"),
        None => path.replace(EVERY_NAME, SOME_NAME).replace(EVERY_ENTRY, SOME_NAME),
    }
}

/// The real path of `path`, seen from the real path `folder`. It need not exist.
pub(super) fn resolve(folder: &Path, path: &Path, follows_last: bool) -> PathBuf {
    let (mut real, mut rest, mut links) = (folder.to_owned(), path.to_owned(), 0);
    if path.as_os_str().len() > LONGEST_PATH {
        return real;
    }
    // Links such as `/dev/stdout` would lead to the files that our own process has open.
    if path.starts_with("/dev") && !path.starts_with("/dev/shm") {
        return path.to_owned();
    }
    loop {
        let mut components = rest.components();
        match components.next() {
            None => return real,
            Some(Component::CurDir) => {}
            Some(Component::ParentDir) => drop(real.pop()),
            Some(component) => real.push(component),
        }
        rest = components.as_path().to_owned();
        if links < MOST_LINKS
            && (follows_last || !rest.as_os_str().is_empty())
            && let Ok(target) = real.read_link()
        {
            real.pop();
            (rest, links) = (target.join(rest), links + 1);
        }
    }
}
