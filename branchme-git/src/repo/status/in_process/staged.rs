//! The index against `HEAD`.

use std::collections::HashMap;

use gix::index::extension::Tree as CachedTree;
use gix::index::{Entry, State};
use gix::objs::tree::{EntryKind, EntryRef};

use super::{Child, Folder};
use crate::repo::InProcess;
use crate::{ObjectId, RepoPath};

/// Deeper than any real tree, and well within the stack.
const DEEPEST: usize = 200;

/// Each path with Git's letter. Those of unmerged paths mean nothing.
pub(super) fn changes(
    gix: &gix::Repository,
    index: &State,
    head: Option<ObjectId>,
) -> InProcess<Vec<(RepoPath, char)>> {
    let tree = match head {
        Some(commit) => Some(gix.find_commit(commit.0)?.tree_id()?.detach()),
        None => None,
    };
    let mut comparison = Comparison { gix, changes: Vec::new() };
    comparison.folder(tree, Folder::root(index), index.tree(), 0)?;
    Ok(comparison.changes)
}

struct Comparison<'a> {
    gix: &'a gix::Repository,
    changes: Vec<(RepoPath, char)>,
}

impl Comparison<'_> {
    fn folder(
        &mut self,
        tree: Option<gix::ObjectId>,
        folder: Folder<'_>,
        cached: Option<&CachedTree>,
        depth: usize,
    ) -> InProcess<()> {
        let is_current = |cached: &&CachedTree| {
            cached.num_entries.is_some_and(|count| count as usize == folder.entries.len())
        };
        if cached.filter(is_current).is_some_and(|cached| Some(cached.id) == tree) {
            return Ok(());
        }
        if let [whole] = folder.entries
            && whole.mode.is_sparse()
            && whole.path(folder.index) == folder.prefix
        {
            let is_committed = Some(whole.id) == tree;
            return is_committed.then_some(()).ok_or("a sparse folder is staged".into());
        }
        if depth > DEEPEST {
            return Err("the tree is very deep".into());
        }

        let object = tree.map(|id| self.gix.find_tree(id)).transpose()?;
        let listed = object.as_ref().map(gix::Tree::decode).transpose()?;
        let mut committed: HashMap<(&[u8], bool), &EntryRef<'_>> = (listed.iter())
            .flat_map(|tree| &tree.entries)
            .map(|entry| ((entry.filename.as_ref(), entry.mode.is_tree()), entry))
            .collect();
        let cached: HashMap<&[u8], _> = (cached.iter().flat_map(|cached| &cached.children))
            .map(|child| (child.name.as_slice(), child))
            .collect();
        let path = |name: &[u8]| RepoPath::from_git([folder.prefix, name].concat());

        for (name, child) in folder.children() {
            match child {
                Child::File(entry) => {
                    let letter = letter(committed.remove(&(name, false)), entry)?;
                    self.changes.extend(letter.map(|letter| (path(name), letter)));
                }
                Child::Folder(inner) => {
                    let tree = committed.remove(&(name, true)).map(|entry| entry.oid.to_owned());
                    self.folder(tree, inner, cached.get(name).copied(), depth + 1)?;
                }
            }
        }
        for ((name, _), gone) in committed {
            match gone.mode.kind() {
                EntryKind::Commit => return Err("a submodule was removed".into()),
                EntryKind::Tree => {
                    let prefix = &[folder.prefix, name, b"/"].concat();
                    let empty = Folder { index: folder.index, prefix, entries: &[] };
                    self.folder(Some(gone.oid.to_owned()), empty, None, depth + 1)?;
                }
                _ => self.changes.push((path(name), 'D')),
            }
        }
        Ok(())
    }
}

fn letter(committed: Option<&EntryRef<'_>>, staged: &Entry) -> InProcess<Option<char>> {
    let Some(committed) = committed else { return Ok(Some('A')) };
    let mode = staged.mode.to_tree_entry_mode().ok_or("an index entry has an unknown mode")?;
    Ok(match (committed.mode.kind(), mode.kind()) {
        (old, new) if old == new => (committed.oid != staged.id).then_some('M'),
        (EntryKind::Commit, _) | (_, EntryKind::Commit) => {
            return Err("a submodule was replaced".into());
        }
        (EntryKind::Link, _) | (_, EntryKind::Link) => Some('T'),
        _ => Some('M'),
    })
}
