//! Status without a process, for the states in which it equals Git's. Any error hands over to Git.
//!
//! gix's own status is no faster than Git's. This one lists and stats each folder once, opens
//! only files whose stat data is in doubt, and reads only the trees that the index has left.

mod content;
mod scan;
mod staged;
mod untracked;

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use gix::index::entry::Flags;
use gix::index::{Entry, State};

use super::{Status, StatusEntry};
use crate::RepoPath;
use crate::repo::{InProcess, Repo, index};

/// Also says whether the worktree has anything that the index lacks, ignored or not.
pub(super) fn read(repo: &Repo, gix: &gix::Repository) -> InProcess<(Status, bool)> {
    if repo.config.is_true("core.sparseCheckout") {
        return Err("the checkout is sparse".into());
    }
    let rule_files = ["core.excludesFile", "core.attributesFile"].map(|key| repo.config.get(key));
    if rule_files
        .iter()
        .flatten()
        .any(|file| Path::new(file).is_relative() && !file.starts_with('~'))
    {
        return Err("gix looks for a relative path in the process's directory".into());
    }
    let index = index::read_index(gix)?;
    let is_special =
        |entry: &Entry| entry.mode.is_submodule() || entry.flags.contains(Flags::INTENT_TO_ADD);
    if index.entries().iter().any(is_special) {
        return Err("the index has a submodule or an intent to add".into());
    }

    let staged = staged::changes(gix, &index, repo.head()?.commit)?;
    let has = |wanted| staged.iter().any(|(_, letter)| *letter == wanted);
    if has('A') && has('D') {
        return Err("only Git scores renames as Git does".into());
    }
    let found = scan::run(repo, gix, &index)?;
    let edited = content::edited(repo, gix, &index, found.doubtful)?;

    let mut tracked = BTreeMap::from_iter(conflicts(&index));
    for (path, letter) in staged {
        tracked.entry(path).or_insert((letter, '.'));
    }
    for (entry, letter) in found.changed.into_iter().chain(edited.into_iter().map(|e| (e, 'M'))) {
        tracked.entry(path_of(entry, &index)).or_insert(('.', '.')).1 = letter;
    }
    let has_strangers = !found.strangers.is_empty();
    let untracked = untracked::files(repo, gix, &index, found.strangers)?;
    let letters = tracked.into_iter().chain(untracked.into_iter().map(|path| (path, ('?', '?'))));
    let entries = letters.map(|(path, (index, worktree))| StatusEntry::new(path, index, worktree));
    Ok((Status { entries: entries.collect(), ignored: Vec::new() }, has_strangers))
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
            let count = rest.partition_point(|entry| entry.path(index).starts_with(prefix));
            let entries;
            (entries, rest) = rest.split_at(count.max(1));
            Some((&below[..slash], Child::Folder(Self { index, prefix, entries })))
        })
    }
}
