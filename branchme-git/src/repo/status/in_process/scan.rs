//! The tracked folders against the index, by names and stat data alone.

use std::fs::{self, DirEntry, FileType};
use std::io::ErrorKind;

use camino::Utf8Path;
use gix::index::entry::{Flags, Mode, stat};
use gix::index::{Entry, State};

use super::{Child, Folder, path_of};
use crate::repo::{InProcess, Repo};
use crate::{RepoPath, parallel, platform};

#[derive(Default)]
pub(super) struct Found<'a> {
    /// With Git's letter.
    pub changed: Vec<(&'a Entry, char)>,
    /// The files whose content must decide.
    pub doubtful: Vec<&'a Entry>,
    /// What the index doesn't have, ignored or not.
    pub strangers: Vec<(RepoPath, FileType)>,
}

struct Scan<'a> {
    root: &'a Utf8Path,
    index: &'a State,
    stat: stat::Options,
    trusts_modes: bool,
    /// Whether one name may be spelt in several ways, by its case or its Unicode form.
    folds_names: bool,
}

pub(super) fn run<'a>(
    repo: &'a Repo,
    gix: &gix::Repository,
    index: &'a State,
) -> InProcess<Found<'a>> {
    let config = &repo.config;
    let scan = Scan {
        root: repo.root()?,
        index,
        stat: gix.stat_options()?,
        trusts_modes: config.get("core.fileMode").is_none() || config.is_true("core.fileMode"),
        folds_names: config.is_true("core.ignoreCase") || config.is_true("core.precomposeUnicode"),
    };
    let mut folders = vec![Folder::root(index)];
    let mut next = 0;
    while let Some(&folder) = folders.get(next) {
        folders.extend(folder.children().filter_map(|(_, child)| match child {
            Child::Folder(inner) => Some(inner),
            Child::File(_) => None,
        }));
        next += 1;
    }

    let mut all = Found::default();
    let threads = index.entries().len() / parallel::FILES_PER_THREAD;
    let cancel = repo.environment.read_cancel();
    let read = |folder: &Folder<'a>| {
        cancel.check()?;
        scan.folder(*folder)
    };
    for found in parallel::map(&folders, threads, read) {
        let found = found?;
        all.changed.extend(found.changed);
        all.doubtful.extend(found.doubtful);
        all.strangers.extend(found.strangers);
    }
    Ok(all)
}

fn is_watched(entry: &Entry) -> bool {
    entry.stage_raw() == 0 && !entry.flags.intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE)
}

impl<'a> Scan<'a> {
    fn folder(&self, folder: Folder<'a>) -> InProcess<Found<'a>> {
        let mut unseen = Vec::from_iter(folder.children().map(|(name, child)| (name, Some(child))));
        unseen.sort_by_key(|(name, _)| *name);
        if unseen.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err("the index has a file and a folder of one name".into());
        }
        let listing = match fs::read_dir(RepoPath::from_git(folder.prefix).under(self.root)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            listing => Some(listing?),
        };

        let mut found = Found::default();
        for item in listing.into_iter().flatten() {
            let item = item?;
            let (name, kind) = (item.file_name(), item.file_type()?);
            let name = name.as_encoded_bytes();
            let position = unseen.binary_search_by_key(&name, |(name, _)| name).ok();
            match position.and_then(|position| unseen[position].1.take()) {
                Some(Child::Folder(_)) if kind.is_dir() => {}
                Some(Child::File(entry)) if !kind.is_dir() => {
                    self.file(entry, &item, &mut found)?
                }
                Some(_) => return Err("a file and a folder have changed places".into()),
                None if name == b".git" => {}
                None if self.folds_names && may_be_an_alias(name, folder) => {
                    return Err("a name may be another spelling of a tracked one".into());
                }
                None => {
                    found
                        .strangers
                        .push((RepoPath::from_git([folder.prefix, name].concat()), kind));
                }
            }
        }
        for child in unseen.into_iter().filter_map(|(_, child)| child) {
            let Child::File(entry) = child else { continue };
            if path_of(entry, self.index).under(self.root).symlink_metadata().is_ok() {
                return Err("a file is there, but not listed under its name".into());
            }
            found.changed.extend(is_watched(entry).then_some((entry, 'D')));
        }
        Ok(found)
    }

    fn file(&self, entry: &'a Entry, item: &DirEntry, found: &mut Found<'a>) -> InProcess<()> {
        if !is_watched(entry) {
            return Ok(());
        }
        let (file, is_link) = (item.metadata()?, entry.mode == Mode::SYMLINK);
        if if is_link { !file.is_symlink() } else { !file.is_file() } {
            return Err("a file has changed its type".into());
        }
        let is_executable = platform::mode(&file) & 0o100 != 0;
        let has_new_mode =
            self.trusts_modes && !is_link && is_executable != (entry.mode == Mode::FILE_EXECUTABLE);
        let (then, now) = (entry.stat, platform::index_stat(&file));
        // Git records a size of 0 for a file that it could not be sure of.
        let is_smudged = then.size == 0 && !entry.id.is_empty_blob();
        let options = stat::Options { use_nsec: then.mtime.nsecs != 0, ..self.stat };
        if has_new_mode || then.size != 0 && then.size != now.size {
            found.changed.push((entry, 'M'));
        } else if is_smudged
            || !then.matches(&now, options)
            || then.is_racy(self.index.timestamp(), options)
        {
            found.doubtful.push(entry);
        }
        Ok(())
    }
}

fn may_be_an_alias(name: &[u8], folder: Folder<'_>) -> bool {
    !name.is_ascii()
        || name.eq_ignore_ascii_case(b".git")
        || folder.children().any(|(tracked, _)| tracked.eq_ignore_ascii_case(name))
}
