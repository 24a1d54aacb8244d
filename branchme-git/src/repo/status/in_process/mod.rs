//! Status without a process, for the states in which it equals Git's. Any error hands over to Git.
//!
//! gix's own status is no faster than Git's. This one lists and stats each folder once, opens
//! only files whose stat data is in doubt, and reads only the trees that the index has left.

mod content;
mod hints;
pub(crate) mod monitor;
mod scan;
mod staged;
mod submodules;
mod untracked;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use gix::index::entry::Flags;
use gix::index::{Entry, State};

use hints::Inquiry;
use scan::Purpose;

use super::survey::{Modes, Scope, Strangers, Survey};
use super::{Look, Status, StatusEntry};
use crate::repo::{InProcess, Index, Repo, index};
use crate::{ObjectId, RepoPath};

/// Also says whether the worktree may have anything that the index lacks, ignored or not.
pub(super) fn read(
    repo: &Repo,
    gix: &gix::Repository,
    look: Look<'_>,
) -> InProcess<(Status, bool)> {
    repo.require_findable_rules()?;
    let inquiry = Inquiry::start(repo, Purpose::Status, look);
    let index = index::read_index(gix)?;
    let is_special =
        |entry: &&Entry| entry.mode.is_submodule() || entry.flags.contains(Flags::INTENT_TO_ADD);
    let gitlinks = Vec::from_iter(index.entries().iter().filter(is_special));
    if gitlinks.iter().any(|entry| entry.flags.contains(Flags::INTENT_TO_ADD)) {
        return Err("the index has an intent to add".into());
    }

    let staged = staged::changes(gix, &index, repo.head()?.commit)?;
    let has = |wanted| staged.iter().any(|(_, letter)| *letter == wanted);
    if has('A') && has('D') {
        return Err("only Git scores renames as Git does".into());
    }
    let found = scan::run(repo, gix, &index, Purpose::Status, inquiry)?;
    let edited = content::edited(repo, gix, &index, found.doubtful)?;

    let mut tracked = BTreeMap::from_iter(conflicts(&index));
    for (path, letter) in staged {
        tracked.entry(path).or_insert((letter, '.'));
    }
    for (entry, letter) in found.changed.into_iter().chain(edited.into_iter().map(|e| (e, 'M'))) {
        tracked.entry(path_of(entry, &index)).or_insert(('.', '.')).1 = letter;
    }
    let has_strangers = !found.strangers.is_empty() || !gitlinks.is_empty();
    let Strangers { untracked, repositories, .. } =
        untracked::sort(repo, gix, &index, found.strangers)?;
    if !repositories.is_empty() {
        return Err("there may be a nested repository".into());
    }
    let letters = tracked.into_iter().chain(untracked.into_iter().map(|path| (path, ('?', '?'))));
    let entries = letters.map(|(path, (index, worktree))| StatusEntry::new(path, index, worktree));
    let mut entries = Vec::from_iter(entries);
    submodules::describe(repo, &index, &gitlinks, look, &mut entries)?;
    Ok((Status { entries, ignored: Vec::new() }, has_strangers))
}

/// See [`Repo::survey`]. It opens no file of the worktree but those with ignore rules.
pub(super) fn survey(
    repo: &Repo,
    gix: &gix::Repository,
    scope: Scope,
    look: Look<'_>,
) -> InProcess<Survey> {
    repo.require_findable_rules()?;
    let inquiry = Inquiry::start(repo, Purpose::Survey, look);
    let (head, index) = (repo.head()?, index::read_index(gix)?);
    let mut found = scan::run(repo, gix, &index, Purpose::Survey, inquiry)?;
    if scope == Scope::Tracked {
        found.strangers.clear();
    }

    let differing = staged::changes(gix, &index, head.commit)?.into_iter().map(|(path, _)| path);
    let mut staged = Index::new();
    for path in differing.chain(conflicts(&index).into_iter().map(|(path, _)| path)) {
        let range = index.entry_range(path.as_bytes().as_bstr()).unwrap_or_default();
        let entries = index.entries()[range].iter().map(index::entry_of);
        staged.insert(path, entries.collect::<InProcess<_>>()?);
    }
    let changed = found.changed.iter().filter(|(entry, _)| !entry.mode.is_submodule());
    let doubtful = found.doubtful.iter().map(|it| (path_of(it, &index), ObjectId(it.id)));
    let modes =
        found.modes.iter().map(|(it, mode)| (it.path(&index).as_bytes(), it.mode.bits(), *mode));
    Ok(Survey {
        head,
        staged,
        changed: changed.map(|(entry, _)| path_of(entry, &index)).collect(),
        doubtful: doubtful.collect(),
        modes: Modes::of(modes),
        strangers: untracked::sort(repo, gix, &index, found.strangers)?,
    })
}

fn path_of(entry: &Entry, index: &State) -> RepoPath {
    RepoPath::from_git(entry.path(index).to_vec())
}

fn conflicts(index: &State) -> Vec<(RepoPath, (char, char))> {
    let mut stages = BTreeMap::<_, u8>::new();
    for entry in index.entries().iter().filter(|entry| entry.stage_raw() > 0) {
        *stages.entry(path_of(entry, index)).or_default() |= 1 << (entry.stage_raw() - 1);
    }
    // From the lowest bit: the base, ours, theirs.
    let letters = |present| match present {
        0b001 => ('D', 'D'),
        0b010 => ('A', 'U'),
        0b011 => ('U', 'D'),
        0b100 => ('U', 'A'),
        0b101 => ('D', 'U'),
        0b110 => ('A', 'A'),
        _ => ('U', 'U'),
    };
    stages.into_iter().map(|(path, present)| (path, letters(present))).collect()
}

/// A folder as the index has it.
#[derive(Clone, Copy)]
struct Folder<'a> {
    index: &'a State,
    /// Empty for the root, and otherwise with its last `/`.
    prefix: &'a [u8],
    /// All that lies below it.
    entries: &'a [Entry],
}

enum Child<'a> {
    /// Of an unmerged file, the first stage.
    File(&'a Entry),
    Folder(Folder<'a>),
}

impl<'a> Folder<'a> {
    fn root(index: &'a State) -> Self {
        Self { index, prefix: b"", entries: index.entries() }
    }

    fn files(self) -> impl Iterator<Item = (&'a [u8], &'a Entry)> {
        self.children().filter_map(|(name, child)| match child {
            Child::File(entry) => Some((name, entry)),
            Child::Folder(_) => None,
        })
    }

    /// What lies directly in it, by name.
    fn children(self) -> impl Iterator<Item = (&'a [u8], Child<'a>)> {
        let (Self { index, prefix, .. }, mut rest) = (self, self.entries);
        std::iter::from_fn(move || {
            let first = rest.first()?;
            let path = first.path(index).as_bytes();
            let below = path.get(prefix.len()..)?;
            let Some(slash) = below.find_byte(b'/') else {
                let stages = rest[1..].iter().take_while(|entry| entry.path(index) == path);
                rest = &rest[1 + stages.count()..];
                return Some((below, Child::File(first)));
            };
            let prefix = &path[..=prefix.len() + slash];
            // Most folders are small, so their end is looked for nearby first.
            let is_inside = |entry: &Entry| entry.path(index).starts_with(prefix);
            let mut reach = 16;
            while rest.get(reach).is_some_and(is_inside) {
                reach *= 4;
            }
            let count = rest[..reach.min(rest.len())].partition_point(is_inside);
            let entries;
            (entries, rest) = rest.split_at(count.max(1));
            Some((&below[..slash], Child::Folder(Self { index, prefix, entries })))
        })
    }
}
