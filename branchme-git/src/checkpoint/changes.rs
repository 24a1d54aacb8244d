//! What changed between a checkpoint and the one before, as a person sees it in the files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::snapshot::{Delta, Snapshot, Version};
use crate::journal::{FileState, SavedFiles};
use crate::repo::IndexEntry;
use crate::{ObjectId, Repo, RepoPath, text};

/// A path that changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct PathChange {
    /// The path.
    pub path: RepoPath,
    /// What happened to it.
    pub change: ChangeKind,
}

/// What happened to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The file is gone.
    Deleted,
    /// Its content, its mode or its type differs.
    Modified,
    /// The file is new.
    Added,
    /// Only its index entry differs.
    Staged,
}

impl PathChange {
    /// The first few of `changes` by kind, as in "deleted a, b and 3 more; added c". `show` words a path.
    pub fn summary(changes: &[Self], show: impl Fn(RepoPath) -> String) -> String {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        changes.iter().for_each(|it| kinds.entry(it.change).or_default().push(&it.path));
        let part = |(kind, paths): (ChangeKind, Vec<&RepoPath>)| {
            let shown = paths.iter().take(3).map(|path| show((*path).clone()));
            format!("{kind} {}", text::enumerate(shown, paths.len()))
        };
        Vec::from_iter(kinds.into_iter().map(part)).join("; ")
    }
}

impl ChangeKind {
    pub(crate) fn between(was_there: bool, is_there: bool) -> Self {
        match (was_there, is_there) {
            (true, false) => Self::Deleted,
            (false, true) => Self::Added,
            _ => Self::Modified,
        }
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deleted => "deleted",
            Self::Modified => "modified",
            Self::Added => "added",
            Self::Staged => "staged",
        })
    }
}

/// The paths that `is_wanted` and that differ between `now` and what `way_back` leads to. The first
/// checkpoint is compared with its commit. Of what was left out, only a deletion is seen.
pub(crate) fn changes_between(
    repo: &Repo,
    copies: &SavedFiles,
    now: &Snapshot,
    way_back: &Delta,
    is_wanted: impl Fn(&RepoPath) -> bool,
) -> Vec<PathChange> {
    let is_first = way_back.base == Default::default();
    let base = if is_first { &now.base } else { &way_back.base };
    // A commit that has been pruned only costs the list some paths.
    let moved = repo.tree_changes(base.commit, now.base.commit).unwrap_or_default();
    let moved = BTreeMap::from_iter(moved.iter().map(|it| (&it.path, [it.outgoing, it.incoming])));
    let paths = BTreeSet::from_iter(way_back.paths().chain(moved.keys().copied()));
    let paths = Vec::from_iter(paths.into_iter().filter(|path| is_wanted(path)));

    let mut then = now.only(&paths);
    then.apply(Delta { base: base.clone(), ..way_back.clone() });
    let unmoved = Vec::from_iter(paths.iter().copied().filter(|path| !moved.contains_key(path)));
    let committed = committed(repo, now.base.commit, &unmoved);
    let change = |path: &RepoPath| {
        let [old, new] = moved.get(path).copied().unwrap_or([committed.get(path).copied(); 2]);
        let (before, after) = (then.version(path, old.as_ref()), now.version(path, new.as_ref())?);
        let Some(before) = before else {
            let is_gone = after == Version::MISSING && then.left_out.contains_key(path);
            return is_gone.then(|| PathChange { path: path.clone(), change: ChangeKind::Deleted });
        };
        let change = if !is_same(copies, &before, &after) {
            ChangeKind::between(before != Version::MISSING, after != Version::MISSING)
        } else if base.commit == now.base.commit && then.index.get(path) != now.index.get(path) {
            ChangeKind::Staged
        } else {
            return None;
        };
        Some(PathChange { path: path.clone(), change })
    };
    paths.into_iter().filter_map(change).collect()
}

/// What `commit` has at `paths`.
fn committed(
    repo: &Repo,
    commit: Option<ObjectId>,
    paths: &[&RepoPath],
) -> BTreeMap<RepoPath, IndexEntry> {
    /// For more paths than this, listing the whole tree is quicker.
    const FEW: usize = 8;

    let Some(commit) = commit else { return BTreeMap::new() };
    if paths.len() <= FEW {
        let entry = |path: &&RepoPath| Some(((*path).clone(), repo.file_at(commit, path).ok()??));
        return paths.iter().filter_map(entry).collect();
    }
    let all = repo.tree_changes(None, Some(commit)).unwrap_or_default().into_iter();
    all.filter_map(|file| Some((file.path, file.incoming?))).collect()
}

/// A file that was only committed has changed its kind of version, and nothing else.
fn is_same(copies: &SavedFiles, one: &Version, other: &Version) -> bool {
    match (one, other) {
        (Version::Saved(file), Version::Committed(entry, bits))
        | (Version::Committed(entry, bits), Version::Saved(file)) => match file {
            FileState::File { sha256, mode, .. } if mode == bits && !entry.is_symlink() => {
                copies.find(sha256).and_then(|copy| copy.blob_id(entry.id)) == Some(entry.id)
            }
            FileState::Symlink { target } if entry.is_symlink() => {
                let target = <Vec<u8> as bstr::ByteVec>::unescape_bytes(target);
                crate::repo::hash_blob(entry.id, &mut &target[..], target.len() as u64)
                    == Some(entry.id)
            }
            _ => false,
        },
        _ => one == other,
    }
}
