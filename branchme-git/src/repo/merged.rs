//! Proves from the commits alone that a branch's work has reached another.
//!
//! A squash or a rebase is looked for in the target's history, not at its tip, so later edits of
//! the same lines don't hide it. Lines are compared exactly: no merge driver and no patch id,
//! which both can take different changes for equal.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use gix::diff::blob::{Algorithm, InternedInput, diff_with_slider_heuristics};
use serde::Serialize;

use super::history::Step;
use super::{IndexEntry, Repo, TreeChange};
use crate::{Code, Error, ObjectId, RepoPath, Result};

/// A larger file must be equal as a whole.
pub(super) const LARGEST_TEXT: usize = 8 << 20;
/// The deleted files that are tried as the origin of a new one.
const MOST_ORIGINS: usize = 50;

/// Why a branch counts as merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MergeProof {
    /// The target contains its commits.
    Ancestry,
    /// The target has a copy of each of its commits, in their order.
    Rebase,
    /// One commit of the target has all its changes.
    Squash,
}

impl std::fmt::Display for MergeProof {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Ancestry => "ancestry",
            Self::Rebase => "rebase",
            Self::Squash => "squash",
        })
    }
}

impl Repo {
    /// Why the work up to `head` counts as merged into `target`, if it does. For a branch, ask
    /// [`Lineage::merged`](super::Lineage::merged), which knows more.
    pub fn merge_proof(&self, head: ObjectId, target: ObjectId) -> Result<Option<MergeProof>> {
        match self.divergence(head, target)? {
            by if by.ahead == 0 => {
                return Ok((!self.is_merge_reverted(head, target)?).then_some(MergeProof::Ancestry));
            }
            by if by.behind == 0 && self.parents(head)?.len() < 2 => return Ok(None),
            _ => {}
        }
        let ours = self.line(head, target)?;
        let Some(last) = ours.last().filter(|last| last.id == head) else { return Ok(None) };
        let made = self.own_changes(head, target)?;
        if let [before, merged] = last.parents[..]
            && made.as_ref().is_some_and(Vec::is_empty)
            && self.is_ancestor(merged, target)?
        {
            // The branch took the target in after it was merged, and added nothing by that.
            return self.merge_proof(before, target);
        }
        let Some(made) = made.filter(|made| !made.is_empty()) else { return Ok(None) };

        let theirs = self.line(target, head)?;
        if let Some(copy) = self.find_last_copy(&ours, &theirs)? {
            let subject = |id| Ok::<_, Error>(self.recent_commits(id, 1)?.pop().map(|c| c.subject));
            let later = theirs.iter().skip_while(|step| step.id != copy).skip(1);
            if self.any_reverts(&Vec::from_iter(later.cloned()), &made, &ours)? {
                return Ok(None);
            }
            let is_rebase = ours.len() > 1 || subject(copy)? == subject(head)?;
            return Ok(Some(if is_rebase { MergeProof::Rebase } else { MergeProof::Squash }));
        }
        // A merge of the branch's own old commits changes nothing, and is no new work.
        let is_empty = last.changes.is_empty() && last.parents.len() == 1;
        let is_squashed = !is_empty && self.is_squashed(&ours, &made, &theirs, target)?;
        Ok(is_squashed.then_some(MergeProof::Squash))
    }

    /// What `head` has changed since it left `other`; `None` if they share no history.
    pub(crate) fn own_changes(
        &self,
        head: ObjectId,
        other: ObjectId,
    ) -> Result<Option<Vec<TreeChange>>> {
        let base = self.merge_base(head, other)?;
        base.map(|base| self.tree_changes(Some(base), Some(head))).transpose()
    }

    /// What `head` has changed since it left `other`, and then the changes of each own commit, which a later one may take back.
    pub fn all_own_changes(
        &self,
        head: ObjectId,
        other: ObjectId,
    ) -> Result<Option<Vec<TreeChange>>> {
        let Some(mut changes) = self.own_changes(head, other)? else { return Ok(None) };
        for step in self.line(head, other)?.iter().filter(|step| step.parents.len() == 1) {
            changes.extend_from_slice(&step.changes);
        }
        Ok(Some(changes))
    }

    /// Whether `new` has changed every path that `old` has, since the two parted.
    pub(crate) fn touches_all(&self, old: ObjectId, new: ObjectId) -> Result<bool> {
        let old_paths = self.own_paths(old, new)?;
        Ok(!old_paths.is_empty() && old_paths.is_subset(&self.own_paths(new, old)?))
    }

    /// Whether more than one commit of `head` has changed a path that `other` has changed too, since
    /// the two parted.
    pub(crate) fn revises_shared_paths(&self, head: ObjectId, other: ObjectId) -> Result<bool> {
        let (ours, mut seen) = (self.line(head, other)?, HashSet::new());
        let paths = ours.iter().flat_map(|step| &step.changes).map(|change| &change.path);
        let revised = Vec::from_iter(paths.filter(|path| !seen.insert(*path)));
        if revised.is_empty() {
            return Ok(false);
        }
        let theirs = self.own_paths(other, head)?;
        Ok(revised.into_iter().any(|path| theirs.contains(path)))
    }

    /// Whether `target` has the work up to `head` by a squash that changes no other path.
    pub(crate) fn has_lone_squash(&self, head: ObjectId, target: ObjectId) -> Result<bool> {
        let ours = self.own_paths(head, target)?;
        let has_just_those = |step: &Arc<Step>| {
            step.changes.len() == ours.len()
                && step.changes.iter().all(|it| ours.contains(&it.path))
        };
        Ok(self.merge_proof(head, target)? == Some(MergeProof::Squash)
            && self.line(target, head)?.iter().any(has_just_those))
    }

    fn own_paths(&self, head: ObjectId, other: ObjectId) -> Result<HashSet<RepoPath>> {
        Ok(self.own_changes(head, other)?.into_iter().flatten().map(|it| it.path).collect())
    }

    /// The copy of our last commit, if all of `ours` have theirs in order.
    fn find_last_copy(&self, ours: &[Arc<Step>], theirs: &[Arc<Step>]) -> Result<Option<ObjectId>> {
        let (mut wanted, mut last) = (ours.iter().peekable(), None);
        for candidate in theirs {
            let Some(own) = wanted.peek().filter(|own| own.parents.len() == 1) else { break };
            let [ours, theirs] = [own, candidate].map(|step| step.changes.iter().map(|c| &c.path));
            if ours.eq(theirs) && self.has_changes(candidate.id, &own.changes)? {
                wanted.next();
                last = Some(candidate.id);
            }
        }
        Ok(last.filter(|_| wanted.peek().is_none()))
    }

    fn is_squashed(
        &self,
        ours: &[Arc<Step>],
        made: &[TreeChange],
        theirs: &[Arc<Step>],
        target: ObjectId,
    ) -> Result<bool> {
        let Some((head, earlier)) = ours.split_last() else { return Ok(false) };
        let paths = HashSet::<_>::from_iter(made.iter().map(|change| &change.path));
        let mut untouched = paths.clone();
        let mut squash = None;
        for (position, step) in theirs.iter().enumerate() {
            let touched = Vec::from_iter(step.changes.iter().filter_map(|c| paths.get(&c.path)));
            touched.iter().for_each(|path| _ = untouched.remove(*path));
            if !touched.is_empty() && untouched.is_empty() && self.has_changes(step.id, made)? {
                squash = Some(position);
                break;
            }
        }
        let Some(since @ [squash, ..]) = squash.map(|position| &theirs[position..]) else {
            return Ok(false);
        };
        if self.any_reverts(&since[1..], made, &[])? {
            return Ok(false);
        }
        // A file that the target renamed is gone too, and only Git tells that from a deletion.
        if made.iter().any(|change| change.incoming.is_none())
            && !self.forecast_merge(squash.id, head.id)?.conflicts.is_empty()
        {
            return Ok(false);
        }

        // A later commit of ours may have taken back part of what was merged.
        for state in earlier {
            for change in self.own_changes(state.id, target)?.unwrap_or_default() {
                if !self.has_change(head.id, &change)? && self.may_be_in(since, &change, head.id)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether any of `steps` may have a part of `change` that `head` no longer has.
    fn may_be_in(&self, steps: &[Arc<Step>], change: &TreeChange, head: ObjectId) -> Result<bool> {
        let Some((first, later)) = steps.split_first() else { return Ok(false) };
        let (path, kept) = (&change.path, self.file_at(head, &change.path)?);
        // The file may have been renamed, by either side, and edited by the other.
        let merged = self.file_at(first.id, path)?;
        if kept.is_some() && merged != kept && (merged.is_none() || change.outgoing.is_none()) {
            return Ok(true);
        }
        let later = later.iter().filter(|step| step.changes.iter().any(|it| it.path == *path));
        for step in [first].into_iter().chain(later) {
            let found = self.file_at(step.id, path)?;
            if self.has_change(step.id, change)? {
                return Ok(true);
            }
            if let Some([old, once, kept, found]) =
                self.texts([change.outgoing, change.incoming, kept, found])?
            {
                let taken_back = &edits(&old, &once) - &edits(&old, &kept);
                if !taken_back.is_disjoint(&edits(&old, &found)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether the files of `commit` have each of `changes`, perhaps among others.
    pub(super) fn has_changes(&self, commit: ObjectId, changes: &[TreeChange]) -> Result<bool> {
        let deleted = changes.iter().filter(|change| change.incoming.is_none());
        for change in changes {
            // A new file may be a deleted one under a new name.
            let origins = deleted.clone().filter(|_| change.outgoing.is_none()).take(MOST_ORIGINS);
            let renames =
                origins.map(|origin| TreeChange { outgoing: origin.outgoing, ..change.clone() });
            let mut readings = [change.clone()].into_iter().chain(renames);
            if !readings
                .try_fold(false, |any, it| Ok::<_, Error>(any || self.has_change(commit, &it)?))?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each edit of `change` is also one that leads from its old file to that of `commit`.
    fn has_change(&self, commit: ObjectId, change: &TreeChange) -> Result<bool> {
        let files = [change.outgoing, change.incoming, self.file_at(commit, &change.path)?];
        let [Some(old), Some(new), Some(found)] = files else { return Ok(files[1] == files[2]) };
        if new.mode != found.mode && (new.mode != old.mode || !is_plain(&new) || !is_plain(&found))
        {
            return Ok(false);
        }
        if new.id == found.id || new.id == old.id && is_plain(&new) {
            return Ok(true);
        }
        let texts = self.texts(files)?;
        Ok(texts.is_some_and(|[old, new, found]| edits(&old, &new).is_subset(&edits(&old, &found))))
    }

    /// `None` unless each is a text file.
    fn texts<const N: usize>(
        &self,
        files: [Option<IndexEntry>; N],
    ) -> Result<Option<[Vec<u8>; N]>> {
        let texts = files.into_iter().flatten().filter(is_plain).map(|file| self.text(file));
        let texts = texts.collect::<Result<Option<Vec<_>>>>()?;
        Ok(texts.and_then(|texts| texts.try_into().ok()))
    }

    /// `None` for a binary or a large file.
    pub(super) fn text(&self, file: IndexEntry) -> Result<Option<Vec<u8>>> {
        let mut text = Vec::new();
        let read = self.read_blob(file.id, |piece| {
            text.extend_from_slice(piece);
            match text.len() > LARGEST_TEXT || piece.contains(&0) {
                true => Err(Error::new(Code::LimitExceeded, "the file is no text")),
                false => Ok(()),
            }
        });
        match read {
            Err(error) if error.code() == Code::LimitExceeded => Ok(None),
            read => read.map(|()| Some(text)),
        }
    }
}

pub(super) fn is_plain(file: &IndexEntry) -> bool {
    matches!(file.mode, 0o100_644 | 0o100_755)
}

/// Each run of lines of `old` that is replaced, with its replacement.
fn edits<'a>(old: &'a [u8], new: &'a [u8]) -> HashSet<(Range<u32>, Vec<&'a [u8]>)> {
    let mut lines = InternedInput::default();
    lines.update_before(old.lines_with_terminator());
    lines.update_after(new.lines_with_terminator());
    let diff = diff_with_slider_heuristics(Algorithm::Histogram, &lines);
    let text = |range: Range<u32>| range.map(|line| lines.interner[lines.after[line as usize]]);
    diff.hunks().map(|hunk| (hunk.before, text(hunk.after).collect())).collect()
}
