//! The tracked folders against the index, by names and stat data alone.

use std::fs::{self, FileType};
use std::io::ErrorKind;

use camino::Utf8Path;
use gix::index::entry::{Flags, Mode, stat};
use gix::index::{Entry, State};

use super::hints::{Finding, Hints, Inquiry};
use super::{Child, Folder, path_of};
use crate::platform::{FileInfo, OpenFolder, Stamp};
use crate::repo::{InProcess, Modes, Repo};
use crate::{RepoPath, parallel};

#[derive(Default)]
pub(super) struct Found<'a> {
    /// With Git's letter.
    pub changed: Vec<(&'a Entry, char)>,
    /// The files whose content must decide.
    pub doubtful: Vec<&'a Entry>,
    /// What the index doesn't have, ignored or not.
    pub strangers: Vec<(RepoPath, FileType)>,
    /// The permission bits of each regular file. Only a survey collects them.
    pub modes: Vec<(&'a Entry, u32)>,
    /// Whether the index has a name that the folder lacks.
    lacks_names: bool,
}

impl Found<'_> {
    fn has_same_names(&self) -> bool {
        !self.lacks_names && self.strangers.is_empty()
    }
}

/// What a scan is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To say what Git would say.
    Status,
    /// To find all that may need saving, also in files that Git is told not to look at.
    Survey,
}

struct Scan<'a> {
    root: &'a Utf8Path,
    index: &'a State,
    purpose: Purpose,
    stat: stat::Options,
    trusts_modes: bool,
    is_sparse: bool,
    /// Whether one name may be spelt in several ways, by its case or its Unicode form.
    folds_names: bool,
}

pub(super) fn run<'a>(
    repo: &'a Repo,
    gix: &gix::Repository,
    index: &'a State,
    purpose: Purpose,
    inquiry: Option<Inquiry<'_>>,
) -> InProcess<Found<'a>> {
    let config = &repo.config;
    let scan = Scan {
        root: repo.root()?,
        index,
        purpose,
        stat: gix.stat_options()?,
        trusts_modes: config.get("core.fileMode").is_none() || config.is_true("core.fileMode"),
        is_sparse: config.is_true("core.sparseCheckout"),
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

    let hints = inquiry.and_then(|inquiry| inquiry.finish(scan.folds_names));
    let (mut all, mut findings) = (Found::default(), Vec::new());
    let threads = index.entries().len() / parallel::FILES_PER_THREAD;
    let cancel = repo.environment.read_cancel();
    let read = |folder: &Folder<'a>| {
        cancel.check()?;
        match &hints {
            Some(hints) if hints.are_a_monitors() => scan.unless_quiet(*folder, hints),
            Some(hints) => scan.by_its_time(*folder, hints),
            None => Ok((scan.list(*folder)?, None)),
        }
    };
    for result in parallel::map(&folders, threads, read) {
        let (found, finding) = result?;
        findings.extend(finding);
        all.changed.extend(found.changed);
        all.doubtful.extend(found.doubtful);
        all.strangers.extend(found.strangers);
        all.modes.extend(found.modes);
    }
    if let Some(hints) = hints {
        hints.note(&findings);
    }
    Ok(all)
}

impl<'a> Scan<'a> {
    fn is_watched(&self, entry: &Entry) -> bool {
        let is_hidden = entry.flags.intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE);
        entry.stage_raw() == 0 && (!is_hidden || self.purpose == Purpose::Survey)
    }

    /// Passes over a folder that was as the index has it, until the monitor names it.
    fn unless_quiet(
        &self,
        folder: Folder<'a>,
        hints: &Hints,
    ) -> InProcess<(Found<'a>, Option<Finding>)> {
        let finding = hints.same_files(folder, (self.trusts_modes, self.is_sparse));
        let expected = |usual, entry: &Entry| Modes::expected(usual, entry.mode.bits());
        if let Some(usual) = hints.recall(folder, finding) {
            let mut found = Found::default();
            if self.purpose == Purpose::Survey {
                let files = folder.files().filter(|(_, entry)| self.has_mode(entry));
                found.modes.extend(files.map(|(_, entry)| (entry, expected(usual, entry))));
            }
            return Ok((found, Some(finding.with_mode(usual))));
        }
        let found = self.list(folder)?;
        let usual = found.modes.first().map_or(0, |(_, mode)| mode & 0o666);
        let is_quiet = found.has_same_names()
            && found.changed.is_empty()
            && found.doubtful.is_empty()
            && found.modes.iter().all(|(entry, mode)| *mode == expected(usual, entry));
        Ok((found, is_quiet.then(|| finding.with_mode(usual))))
    }

    /// Doesn't list a folder that had just the index's names, until its time changes.
    fn by_its_time(
        &self,
        folder: Folder<'a>,
        hints: &Hints,
    ) -> InProcess<(Found<'a>, Option<Finding>)> {
        let Ok(opened) = OpenFolder::at(&RepoPath::from_git(folder.prefix).under(self.root)) else {
            return Ok((self.list(folder)?, None));
        };
        let finding = hints.same_names(folder, Stamp::of(&opened.metadata()?));
        if finding.is_none_or(|finding| hints.recall(folder, finding).is_none()) {
            let found = self.list(folder)?;
            let finding = finding.filter(|_| found.has_same_names());
            return Ok((found, finding));
        }
        let mut found = Found::default();
        for (name, entry) in folder.files().filter(|(_, entry)| !entry.mode.is_submodule()) {
            self.file(entry, || opened.look_at(name), &mut found)?;
        }
        Ok((found, finding))
    }

    fn has_mode(&self, entry: &Entry) -> bool {
        self.is_watched(entry) && matches!(entry.mode, Mode::FILE | Mode::FILE_EXECUTABLE)
    }

    fn list(&self, folder: Folder<'a>) -> InProcess<Found<'a>> {
        let mut unseen = Vec::from_iter(folder.children().map(|(name, child)| (name, Some(child))));
        unseen.sort_by_key(|(name, _)| *name);
        if unseen.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err("the index has a file and a folder of one name".into());
        }
        let listing = match fs::read_dir(RepoPath::from_git(folder.prefix).under(self.root)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            listing => Some(listing?),
        };

        let (mut found, is_there) = (Found::default(), listing.is_some());
        for item in listing.into_iter().flatten() {
            let item = item?;
            let (name, kind) = (item.file_name(), item.file_type()?);
            let name = name.as_encoded_bytes();
            let position = unseen.binary_search_by_key(&name, |(name, _)| name).ok();
            match position.and_then(|position| unseen[position].1.take()) {
                Some(Child::Folder(_)) if kind.is_dir() => {}
                Some(Child::File(entry)) if kind.is_dir() && entry.mode.is_submodule() => {
                    // Git sees no file in the folder of a submodule that is not checked out.
                    if self.purpose == Purpose::Survey && !item.path().join(".git").exists() {
                        found.strangers.push((path_of(entry, self.index), kind));
                    }
                }
                Some(Child::File(entry)) if !kind.is_dir() => {
                    self.file(entry, || Ok((&item.metadata()?).into()), &mut found)?;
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
        for (name, child) in unseen.into_iter().filter_map(|(name, child)| Some((name, child?))) {
            found.lacks_names = true;
            let Child::File(entry) = child else { continue };
            if is_there && path_of(entry, self.index).under(self.root).symlink_metadata().is_ok() {
                return Err("a file is there, but not listed under its name".into());
            }
            if is_there && name == b".gitignore" && entry.flags.contains(Flags::SKIP_WORKTREE) {
                return Err("Git takes the rules of a skipped file from the index".into());
            }
            let is_expected = self.is_watched(entry) && !entry.flags.contains(Flags::SKIP_WORKTREE);
            found.changed.extend(is_expected.then_some((entry, 'D')));
        }
        Ok(found)
    }

    fn file(
        &self,
        entry: &'a Entry,
        look: impl FnOnce() -> std::io::Result<FileInfo>,
        found: &mut Found<'a>,
    ) -> InProcess<()> {
        if !self.is_watched(entry) {
            if self.is_sparse && entry.flags.contains(Flags::SKIP_WORKTREE) {
                return Err("a file is there that the sparse checkout leaves out".into());
            }
            return Ok(());
        }
        let (file, is_link) = (look()?, entry.mode == Mode::SYMLINK);
        if entry.mode.is_submodule() || if is_link { !file.is_symlink } else { !file.is_file } {
            return Err("a file has changed its type".into());
        }
        if self.purpose == Purpose::Survey && !is_link {
            found.modes.push((entry, file.mode));
        }
        let is_executable = file.mode & 0o100 != 0;
        let has_new_mode =
            self.trusts_modes && !is_link && is_executable != (entry.mode == Mode::FILE_EXECUTABLE);
        let (then, now) = (entry.stat, file.stat);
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
