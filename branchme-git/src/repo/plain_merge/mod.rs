//! Foresees merges without a process, where both sides have merely edited the same text files.

mod lines;

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use bstr::ByteSlice;
use camino::Utf8Path;
use gix::worktree::stack::state::attributes::Source;

use super::forecast::may_meet;
use super::merged::{LARGEST_TEXT, is_plain};
use super::{InProcess, Repo, Status, TreeChange};
use crate::{ObjectId, RepoPath};

/// Git is faster where more is uncommitted.
const MOST_UNCOMMITTED: usize = 100;
/// With any of these, a file is merged or stored otherwise than as it is.
const ATTRIBUTES: [&str; 4] = ["merge", "filter", "ident", "working-tree-encoding"];

/// One side of a merge.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Side<'a> {
    /// Its commit.
    pub head: ObjectId,
    /// The worktree whose uncommitted changes count too, with its status.
    pub uncommitted: Option<(&'a Utf8Path, &'a Status)>,
}

impl<'a> Side<'a> {
    /// The commit `head`, with what is `uncommitted` on it.
    pub fn new(head: ObjectId, uncommitted: Option<(&'a Utf8Path, &'a Status)>) -> Self {
        Self { head, uncommitted }
    }
}

/// Reads each change once, however many pairs it is in.
struct Merges<'a> {
    repo: &'a Repo,
    sides: &'a [Side<'a>],
    attributes: gix::AttributeStack<'a>,
    /// By the merge base and the side. An uncommitted file has a null id.
    changes: HashMap<(ObjectId, usize), Rc<[TreeChange]>>,
    bases: HashMap<ObjectId, lines::Base>,
    /// By the two blobs, and for an uncommitted file its side and path.
    edits: HashMap<EditKey, Rc<lines::Edit>>,
}

type EditKey = ([ObjectId; 2], Option<(usize, RepoPath)>);

impl Repo {
    /// The paths that would conflict for each pair of `sides`; `None` where only Git can tell.
    pub fn plain_conflicts(
        &self,
        sides: &[Side<'_>],
        pairs: &[[usize; 2]],
    ) -> Vec<Option<Vec<RepoPath>>> {
        let found = self.in_process(|gix| {
            self.root()?;
            self.require_findable_rules()?;
            if ["merge.default", "merge.renormalize"].iter().any(|it| self.config.get(it).is_some())
            {
                return Err("merges are customised".into());
            }
            let no_index = gix::index::State::new(gix.object_hash());
            let attributes = gix.attributes_only(&no_index, Source::WorktreeThenIdMapping)?;
            let (changes, bases, edits) = Default::default();
            let mut merges = Merges { repo: self, sides, attributes, changes, bases, edits };
            Ok(pairs.iter().map(|pair| self.in_process(|_| merges.conflicts(*pair))).collect())
        });
        found.unwrap_or_else(|| vec![None; pairs.len()])
    }
}

impl Merges<'_> {
    fn conflicts(&mut self, pair: [usize; 2]) -> InProcess<Vec<RepoPath>> {
        self.repo.environment.cancel().check()?;
        let [ours, theirs] = pair.map(|side| self.sides[side].head);
        let base = self.repo.only_merge_base(ours, theirs).ok_or("there is not one merge base")?;
        let [ours, theirs] = [self.changes(base, pair[0])?, self.changes(base, pair[1])?];
        let find = |all: &[TreeChange], path| all.binary_search_by(|it| it.path.cmp(path)).ok();
        let own = |one: &[TreeChange], other: &[TreeChange]| {
            let is_shared = |path| other.binary_search_by(|it| it.path.cmp(path)).is_ok();
            Vec::from_iter(one.iter().filter(|it| !is_shared(&it.path)).cloned())
        };
        if may_meet(&own(&ours, &theirs), &own(&theirs, &ours)) {
            return Err("a file or a folder may have been renamed".into());
        }
        let mut conflicts = Vec::new();
        for change in ours.iter() {
            if let Some(rival) = find(&theirs, &change.path) {
                let (base, one) = self.edit(pair[0], change)?;
                let (_, other) = self.edit(pair[1], &theirs[rival])?;
                let verdict = self.bases[&base].conflicts([&one, &other]);
                conflicts
                    .extend(verdict.ok_or("it depends on the diff")?.then(|| change.path.clone()));
            }
        }
        Ok(conflicts)
    }

    /// What `side` has changed since `base`, by path.
    fn changes(&mut self, base: ObjectId, side: usize) -> InProcess<Rc<[TreeChange]>> {
        let unread = match self.changes.entry((base, side)) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(unread) => unread,
        };
        let (repo, Side { head, uncommitted }) = (self.repo, self.sides[side]);
        let entries = uncommitted.map_or(&[][..], |(_, status)| &status.entries);
        if entries.len() > MOST_UNCOMMITTED {
            return Err("much is uncommitted".into());
        }
        let committed = repo.tree_changes(Some(base), Some(head))?.into_iter();
        let mut changes = BTreeMap::from_iter(committed.map(|it| (it.path.clone(), it)));
        for entry in entries {
            let is_usual = [entry.index, entry.worktree].iter().all(|it| ".?AMD".contains(*it));
            if !is_usual
                || entry.is_conflict()
                || entry.submodule.is_some()
                || entry.path.as_bytes().ends_with(b"/")
            {
                return Err("an uncommitted change is no plain one".into());
            }
            let mut change = TreeChange::write(entry.path.clone(), repo);
            change.outgoing = repo.file_at(base, &entry.path)?;
            change.incoming =
                change.incoming.filter(|_| entry.index != 'D' && entry.worktree != 'D');
            changes.insert(entry.path.clone(), change);
        }
        changes.retain(|_, change| change.outgoing != change.incoming);
        if changes.keys().any(|path| path.as_bytes().ends_with(b".gitattributes")) {
            return Err("the attributes have changed".into());
        }
        Ok(unread.insert(changes.into_values().collect()).clone())
    }

    /// The blob that `change` starts from, and what it makes of that.
    fn edit(&mut self, side: usize, change: &TreeChange) -> InProcess<(ObjectId, Rc<lines::Edit>)> {
        const NO_TEXT: &str = "a file that both have changed is not just edited text";
        let (repo, path) = (self.repo, &change.path);
        let files = change.outgoing.filter(is_plain).zip(change.incoming.filter(is_plain));
        let (old, new) = files.ok_or(NO_TEXT)?;
        let mut found = self.attributes.selected_attribute_matches(ATTRIBUTES);
        self.attributes.at_entry(path.as_bytes().as_bstr(), None)?.matching_attributes(&mut found);
        if found.iter_selected().any(|found| !found.assignment.state.is_unspecified()) {
            return Err(NO_TEXT.into());
        }

        let root = self.sides[side].uncommitted.filter(|_| new.id == repo.null_id());
        let key = ([old.id, new.id], root.map(|_| (side, path.clone())));
        let unread = match self.edits.entry(key) {
            Entry::Occupied(known) => return Ok((old.id, known.get().clone())),
            Entry::Vacant(unread) => unread,
        };
        let text = match root {
            Some((root, _)) => read_as_it_would_be_stored(&path.under(root)),
            None => repo.text(new)?,
        };
        let base = match self.bases.entry(old.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unread) => {
                unread.insert(lines::Base::new(&repo.text(old)?.ok_or(NO_TEXT)?))
            }
        };
        let edit = base.edit(&text.ok_or(NO_TEXT)?).ok_or("lines were moved")?;
        Ok((old.id, unread.insert(Rc::new(edit)).clone()))
    }
}

/// `None` unless it is a text file with no line ending that Git might convert.
fn read_as_it_would_be_stored(file: &std::path::Path) -> Option<Vec<u8>> {
    file.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_TEXT as u64)?;
    std::fs::read(file).ok().filter(|text| text.find_byteset(b"\0\r").is_none())
}
