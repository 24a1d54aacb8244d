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
use crate::{Code, Error, ObjectId, Result};

/// A larger file must be equal as a whole.
const LARGEST_TEXT: usize = 8 << 20;

/// Why a branch counts as merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// Why the work up to `head` counts as merged into `target`, if it does.
    pub fn merge_proof(&self, head: ObjectId, target: ObjectId) -> Result<Option<MergeProof>> {
        match self.divergence(head, target)? {
            by if by.ahead == 0 => return Ok(Some(MergeProof::Ancestry)),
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
            let is_rebase = ours.len() > 1 || subject(copy)? == subject(head)?;
            return Ok(Some(if is_rebase { MergeProof::Rebase } else { MergeProof::Squash }));
        }
        let is_squashed =
            !last.changes.is_empty() && self.is_squashed(&ours, &made, &theirs, target)?;
        Ok(is_squashed.then_some(MergeProof::Squash))
    }

    /// What `head` has changed since it left `other`; `None` if they share no history.
    pub fn own_changes(&self, head: ObjectId, other: ObjectId) -> Result<Option<Vec<TreeChange>>> {
        let base = self.merge_base(head, other)?;
        base.map(|base| self.tree_changes(Some(base), Some(head))).transpose()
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

    /// Whether any of `steps` has `change`, or lacks a file of `head` that may have moved with it.
    fn may_be_in(&self, steps: &[Arc<Step>], change: &TreeChange, head: ObjectId) -> Result<bool> {
        let Some((first, later)) = steps.split_first() else { return Ok(false) };
        let path = &change.path;
        if self.file_at(first.id, path)?.is_none() && self.file_at(head, path)?.is_some() {
            return Ok(true);
        }
        let later = later.iter().filter(|step| step.changes.iter().any(|it| it.path == *path));
        for step in [first].into_iter().chain(later) {
            if self.has_change(step.id, change)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the files of `commit` have each of `changes`, perhaps among others.
    fn has_changes(&self, commit: ObjectId, changes: &[TreeChange]) -> Result<bool> {
        changes.iter().try_fold(true, |all, change| Ok(all && self.has_change(commit, change)?))
    }

    fn has_change(&self, commit: ObjectId, change: &TreeChange) -> Result<bool> {
        match (change.outgoing, change.incoming, self.file_at(commit, &change.path)?) {
            (_, new, found) if new == found => Ok(true),
            (Some(old), Some(new), Some(found)) => self.has_edits(old, new, found),
            _ => Ok(false),
        }
    }

    /// Whether each edit that leads from `old` to `new` is also one from `old` to `found`.
    fn has_edits(&self, old: IndexEntry, new: IndexEntry, found: IndexEntry) -> Result<bool> {
        let is_plain = |entry: &IndexEntry| matches!(entry.mode, 0o100_644 | 0o100_755);
        if ![old, new, found].iter().all(is_plain) || old.mode != new.mode && found.mode != new.mode
        {
            return Ok(false);
        }
        if new.id == old.id || new.id == found.id {
            return Ok(true);
        }
        let (Some(old), Some(new), Some(found)) =
            (self.text(old)?, self.text(new)?, self.text(found)?)
        else {
            return Ok(false);
        };
        Ok(edits(&old, &new).is_subset(&edits(&old, &found)))
    }

    /// `None` for a binary or a large file.
    fn text(&self, file: IndexEntry) -> Result<Option<Vec<u8>>> {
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

/// Each run of lines of `old` that is replaced, with its replacement.
fn edits<'a>(old: &'a [u8], new: &'a [u8]) -> HashSet<(Range<u32>, Vec<&'a [u8]>)> {
    let mut lines = InternedInput::default();
    lines.update_before(old.lines_with_terminator());
    lines.update_after(new.lines_with_terminator());
    let diff = diff_with_slider_heuristics(Algorithm::Histogram, &lines);
    let text = |range: Range<u32>| range.map(|line| lines.interner[lines.after[line as usize]]);
    diff.hunks().map(|hunk| (hunk.before, text(hunk.after).collect())).collect()
}
