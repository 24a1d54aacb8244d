//! Whole folders: making, measuring, copying and deleting them. No link is followed.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use walkdir::WalkDir;

use crate::{IoContext, Result, platform};

/// Makes `path` and its parents for their owner alone, and flushes the new names.
pub(crate) fn create_private(path: &Path) -> io::Result<()> {
    let missing = Vec::from_iter(path.ancestors().take_while(|folder| !folder.exists()));
    platform::create_private_folder(path)?;
    missing.iter().filter_map(|folder| folder.parent()).try_for_each(platform::flush_folder)
}

/// A temporary folder that only its owner can look into.
pub(crate) fn scratch() -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir().doing("make a folder in", std::env::temp_dir())?;
    platform::set_mode(folder.path(), 0o700).doing("protect", folder.path())?;
    Ok(folder)
}

/// The length of all files at or below `path`, as far as they can be seen.
pub(crate) fn size(path: &Path) -> u64 {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
}

/// Deletes all that it can at or below `path`, and says whether nothing is left.
///
/// Read-only folders, as Go leaves them, go too. What is mounted inside belongs to someone else.
pub(crate) fn delete(path: &Path) -> bool {
    let Ok(top) = path.symlink_metadata() else { return true };
    let home = path.parent().and_then(|parent| parent.metadata().ok()).unwrap_or(top.clone());
    let (mut pending, mut emptied) = (vec![(path.to_owned(), top.is_dir())], Vec::new());
    while let Some((path, is_folder)) = pending.pop() {
        if !is_folder {
            let _ = fs::remove_file(&path);
        } else if path.metadata().is_ok_and(|found| platform::share_a_device(&found, &home)) {
            let _ = platform::add_mode(&path, 0o700);
            for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
                pending.push((entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir())));
            }
            emptied.push(path);
        }
    }
    emptied.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    path.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
}

/// Deletes the folder at `path`, if all that it holds is other such folders.
pub(crate) fn delete_if_empty(path: &Path) {
    let entries = WalkDir::new(path).follow_root_links(false).contents_first(true).into_iter();
    let _ = entries.flatten().try_for_each(|folder| fs::remove_dir(folder.path()));
}

/// Copies what is at `from` to `to`, with modes and times, and hands `missed` what it can't copy.
/// Sockets and pipes hold no content, and are left out.
pub(crate) fn copy(
    from: &Path,
    to: &Path,
    mut missed: impl FnMut(&Path, io::Error) -> io::Result<()>,
) -> io::Result<()> {
    // A folder comes after its content, so that it is filled before it can become read-only.
    for entry in WalkDir::new(from).follow_root_links(false).contents_first(true) {
        let source = entry.as_ref().map_or_else(|cause| cause.path(), |entry| Some(entry.path()));
        let source = source.unwrap_or(from).to_owned();
        let target = to.iter().chain(source.strip_prefix(from).into_iter().flatten());
        let target = std::path::PathBuf::from_iter(target);
        if let Err(cause) = entry.map_err(Into::into).and_then(|_| copy_one(&source, &target)) {
            missed(&source, cause)?;
        }
    }
    Ok(())
}

fn copy_one(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if found.is_dir() {
        fs::create_dir_all(to)?;
        fs::set_permissions(to, found.permissions())
    } else if found.is_symlink() {
        platform::symlink(&fs::read_link(from)?, to)
    } else if found.is_file() {
        let mut copy = File::create_new(to)?;
        copy.set_permissions(found.permissions())?;
        io::copy(&mut File::open(from)?, &mut copy)?;
        copy.set_modified(found.modified()?)?;
        copy.sync_data()
    } else {
        Ok(())
    }
}

/// Moves a folder to a free name. Across file systems the copy is whole before the original goes.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
            duplicate(from, to)?;
            delete(from);
            Ok(())
        }
        renamed => renamed,
    }
}

/// Copies a folder to a free name, which appears only once the copy is whole.
pub(crate) fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    let draft = to.with_added_extension(format!("partial-{:x}", fastrand::u32(..)));
    let copied = copy(from, &draft, |_, cause| Err(cause)).and_then(|()| fs::rename(&draft, to));
    delete(&draft);
    copied
}

/// Gives `file` this content at one stroke. A reader may find no file meanwhile.
pub(crate) fn replace_cache(file: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    std::io::Write::write_all(&mut draft, content)?;
    // Some file systems flush a file that is renamed over another, which a cache doesn't need.
    let _ = std::fs::remove_file(file);
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}
