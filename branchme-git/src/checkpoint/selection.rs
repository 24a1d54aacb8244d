//! Which files a checkpoint holds, which of them it must read, and which the limits leave out.
//! This writes nothing, so the guard can ask what a checkpoint would miss.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;

use camino::Utf8Path;

use super::latest::{Latest, Sighting, Sightings};
use super::snapshot::Base;
use super::{LeftOut, Limits, Omission, Snapshot, Timeline};
use crate::journal::FileState;
use crate::platform::Stamp;
use crate::repo::{IndexFlag, Look, Precious, Scope, Survey, hash_as_it_is};
use crate::{ObjectId, Repo, RepoPath, Result};

/// How many untracked paths a checkpoint names as left out before it names their folders instead.
const NAMED: usize = 100;

/// Where the limits don't let all files in, they go in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Tracked,
    Untracked,
    Ignored,
}

/// A file whose content is not known.
pub(super) struct Unread {
    pub path: RepoPath,
    kind: Kind,
    stamp: Stamp,
    /// Whether it looks as it did, and is only read again because its stamp is racy.
    pub is_familiar: bool,
}

impl Unread {
    pub(super) fn is_tracked(&self) -> bool {
        self.kind == Kind::Tracked
    }
}

pub(super) struct Selection {
    /// It lacks the unread files and blobs.
    pub snapshot: Snapshot,
    pub sightings: Sightings,
    pub unread: Vec<Unread>,
    pub unread_blobs: Vec<ObjectId>,
    /// The most that saving all of them can add to the store.
    pub new_bytes: u64,
    /// What it costs to read the files with a racy stamp, as a number of bytes.
    pub racy_bytes: u64,
    /// The untracked and ignored files that there was no room for.
    crowded_out: BTreeSet<RepoPath>,
}

/// What opening a file costs, as a number of bytes to read.
const OPENING: u64 = 4096;

impl Selection {
    /// Surveys `repo`'s worktree. What is at or below a path of `first` gets room before the rest.
    pub(super) fn of(
        repo: &Repo,
        latest: &Latest,
        limits: &Limits,
        first: &[RepoPath],
        look: Look<'_>,
    ) -> Result<Self> {
        let (root, scope) = (repo.root()?, scope_of(repo)?);
        let Survey { head, staged, changed, doubtful, modes, strangers } =
            repo.survey(scope, look)?;
        let precious = precious(repo, &strangers.ignored, limits, first)?;
        let base = Base {
            worktree: root.to_owned(),
            branch: head.branch.map(|branch| branch.to_string()),
            commit: head.commit,
            paused: repo.paused()?.first().map(ToString::to_string),
            mode: modes.usual,
            lacks_untracked: scope == Scope::Tracked,
        };
        let left_out = [
            (strangers.repositories, Omission::Repository),
            (precious.repositories, Omission::Repository),
            (precious.crowded, Omission::TooMuch),
            (precious.unreadable, Omission::Unreadable),
        ];
        let left_out =
            left_out.into_iter().flat_map(|(all, why)| all.into_iter().map(move |it| (it, why)));

        let mut files = BTreeMap::new();
        files.extend(precious.files.into_iter().map(|path| (path, (Kind::Ignored, None))));
        files.extend(strangers.untracked.into_iter().map(|path| (path, (Kind::Untracked, None))));
        files.extend(doubtful.into_iter().map(|(path, blob)| (path, (Kind::Tracked, Some(blob)))));
        // A staged file is saved even if it equals its blob, since no ref keeps that.
        let has_file = |entries: &[_]| !entries.iter().any(crate::repo::IndexEntry::is_submodule);
        let staged_files =
            staged.iter().filter(|(_, it)| has_file(it)).map(|(path, _)| path.clone());
        files.extend(changed.into_iter().chain(staged_files).map(|it| (it, (Kind::Tracked, None))));

        let mut selection = Self {
            snapshot: Snapshot {
                base,
                modes: modes.unusual,
                index: staged,
                left_out: left_out.collect(),
                ..Snapshot::default()
            },
            sightings: Sightings::new(),
            unread: Vec::new(),
            unread_blobs: Vec::new(),
            new_bytes: 0,
            racy_bytes: 0,
            crowded_out: BTreeSet::new(),
        };
        let cancel = repo.environment().cancel();
        for (path, (kind, blob)) in files {
            cancel.check()?;
            selection.look_at(root, path, kind, blob, latest, limits);
        }
        selection.make_room(limits, first);
        selection.choose_blobs(repo, latest, limits)?;
        Ok(selection)
    }

    /// Sorts one file by its stat data. It is opened only if it may equal its `blob`.
    fn look_at(
        &mut self,
        root: &Utf8Path,
        path: RepoPath,
        kind: Kind,
        blob: Option<ObjectId>,
        latest: &Latest,
        limits: &Limits,
    ) {
        let file = path.under(root);
        // A survey follows no link, so only a path from the index can lie behind one.
        let found = match kind == Kind::Tracked && path.is_behind_a_link(root) {
            true => Err(ErrorKind::NotFound.into()),
            false => file.symlink_metadata(),
        };
        let stamp = match found {
            Ok(found) if found.is_file() || found.is_symlink() => Stamp::of(&found),
            Err(cause)
                if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                self.snapshot.left_out.insert(path, Omission::Unreadable);
                return;
            }
            _ => {
                self.snapshot
                    .files
                    .extend((kind == Kind::Tracked).then_some((path, FileState::Missing)));
                return;
            }
        };

        let seen = latest.sightings.get(&path).filter(|Sighting(then, _)| *then == stamp);
        let is_sure =
            seen.is_some() && latest.seen_since.is_some_and(|since| !stamp.is_racy(since));
        let is_clean = match seen {
            Some(Sighting(_, equal)) if is_sure && (equal.is_none() || *equal == blob) => {
                equal.is_some()
            }
            _ if stamp.size() > limits.file_size => {
                self.snapshot.left_out.insert(path, Omission::TooLarge);
                return;
            }
            _ => blob.is_some_and(|blob| hash_as_it_is(blob, &file) == Some(blob)),
        };
        if seen.is_some() && !is_sure {
            self.racy_bytes += stamp.size() + OPENING;
        }
        if is_clean {
            self.sightings.insert(path, Sighting(stamp, blob));
        } else if let Some(held) = latest.snapshot.files.get(&path).filter(|_| is_sure) {
            self.snapshot.files.insert(path.clone(), held.clone());
            self.sightings.insert(path, Sighting(stamp, None));
        } else {
            let is_familiar = seen.is_some() && latest.snapshot.files.contains_key(&path);
            self.unread.push(Unread { path, kind, stamp, is_familiar });
        }
    }

    /// Drops the unread files that are past the limits. Small ones go in first, since more of them fit.
    fn make_room(&mut self, limits: &Limits, first: &[RepoPath]) {
        let mut unread = std::mem::take(&mut self.unread);
        unread.sort_by_cached_key(|file| {
            let is_first = first.iter().any(|path| file.path.is_within(path));
            (!file.is_familiar, !is_first, file.kind, file.stamp.size())
        });
        let mut held_bytes: u64 = self.snapshot.files.values().map(size_of).sum();
        let mut new_files = 0;
        for file in unread {
            let size = file.stamp.size();
            let has_room = new_files < limits.files
                && self.new_bytes + size <= limits.size
                && held_bytes + size <= limits.size_after_expiry()
                && (file.is_tracked()
                    || self.snapshot.files.len() + self.unread.len() < limits.files_held());
            if file.is_familiar || has_room {
                held_bytes += size;
                new_files += usize::from(!file.is_familiar);
                self.new_bytes += if file.is_familiar { 0 } else { size };
                self.unread.push(file);
            } else if file.is_tracked() {
                self.snapshot.left_out.insert(file.path, Omission::TooMuch);
            } else {
                self.crowded_out.insert(file.path);
            }
        }
    }

    /// Picks the staged blobs to save. Most equal their file, and so take no room of their own.
    fn choose_blobs(&mut self, repo: &Repo, latest: &Latest, limits: &Limits) -> Result<()> {
        let Snapshot { index, blobs, .. } = &mut self.snapshot;
        let entries = index.values().flatten();
        let entries =
            entries.filter(|it| !it.is_submodule() && it.flag != Some(IndexFlag::IntentToAdd));
        let mut unsaved = Vec::new();
        for blob in BTreeSet::from_iter(entries.map(|entry| entry.id)) {
            match latest.snapshot.blobs.get(&blob) {
                Some(sha256) => drop(blobs.insert(blob, sha256.clone())),
                None => unsaved.push(blob),
            }
        }
        let mut bytes = 0;
        for (blob, size) in repo.blob_sizes(&unsaved)? {
            let has_room = bytes + size <= limits.size && self.unread_blobs.len() < limits.files;
            if size <= limits.file_size && has_room {
                bytes += size;
                self.unread_blobs.push(blob);
            }
        }
        self.new_bytes += bytes;
        Ok(())
    }

    /// Adds the files that there was no room for to the snapshot: by name, or by folder if they are many.
    pub(super) fn note_crowded_out(&mut self) {
        let mut paths = std::mem::take(&mut self.crowded_out);
        while paths.len() > NAMED {
            let deepest = paths.iter().map(|path| path.folders().count()).max().unwrap_or(0);
            if deepest == 0 {
                self.snapshot.base.lacks_untracked = true;
                paths = paths.into_iter().take(NAMED).collect();
                break;
            }
            let raise = |path: RepoPath| {
                let folder = path.folders().nth(deepest - 1);
                folder.unwrap_or(path)
            };
            paths = paths.into_iter().map(raise).collect();
        }
        self.snapshot.left_out.extend(paths.into_iter().map(|path| (path, Omission::TooMuch)));
    }
}

impl Timeline {
    /// What a checkpoint of `repo`'s worktree would leave out if it were taken now, before a command
    /// that writes `first`.
    pub fn would_leave_out(&self, repo: &Repo, first: &[RepoPath]) -> Result<LeftOut> {
        let (latest, limits) = (self.latest()?, Limits::of(repo.config()));
        let selection = Selection::of(repo, &latest, &limits, first, Look::Thorough)?;
        let crowded_out = selection.crowded_out.into_iter().map(|path| (path, Omission::TooMuch));
        Ok(selection.snapshot.left_out.into_iter().chain(crowded_out).collect())
    }
}

/// All that is below a home folder is untracked in a repository of dotfiles.
pub(super) fn scope_of(repo: &Repo) -> Result<Scope> {
    let home = repo.environment().home().and_then(|home| dunce::canonicalize(home).ok());
    let root = repo.root()?;
    Ok(if home.is_some_and(|home| home.starts_with(root)) { Scope::Tracked } else { Scope::All })
}

/// The precious ignored files, with those of `first` even if their folder is too large to look through.
fn precious(
    repo: &Repo,
    ignored: &[RepoPath],
    limits: &Limits,
    first: &[RepoPath],
) -> Result<Precious> {
    let mut all = repo.list_precious(ignored, limits.files)?;
    let is_unseen =
        |path: &&RepoPath| all.crowded.iter().any(|it| path.is_within(it) && *path != it);
    let unseen = Vec::from_iter(first.iter().filter(is_unseen).cloned());
    all.extend(repo.list_precious(&unseen, limits.files)?);
    Ok(all)
}

pub(super) fn size_of(file: &FileState) -> u64 {
    match file {
        FileState::File { size, .. } => *size,
        _ => 0,
    }
}
