//! Walks of our own over the commits. gix's count walks all history unless there is a commit-graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};
use std::sync::Arc;

use gix::ObjectId;
use gix::hashtable::HashMap;

use super::Divergence;
use crate::repo::InProcess;

const FIRST: u8 = 1;
const SECOND: u8 = 2;
const BOTH: u8 = FIRST | SECOND;
/// Shared commits to look at after the walk seems done, in case a clock was wrong.
const SLACK: usize = 8;
/// The same where a clock is seen to have been wrong. Git looks at five.
const SLACK_AFTER_SKEW: usize = 200;
/// The marked commits of earlier walks that are kept, at some 40 bytes each. The questions about
/// one branch all start from the same few walks, and many branches may be at one commit.
const KEPT_MARKS: usize = 250_000;
/// The walks that are kept however long they are.
const KEPT_FORKS: usize = 64;

/// The commits read so far. Objects never change, so this is never stale.
#[derive(Default)]
pub(in crate::repo) struct Graph {
    nodes: HashMap<ObjectId, Node>,
    forks: BTreeMap<[ObjectId; 2], Arc<Fork>>,
    /// How many commits `forks` hold in all.
    marks: usize,
    /// The commits whose parents a shallow clone lacks.
    boundary: Option<HashSet<ObjectId>>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub time: i64,
    pub parents: Arc<[ObjectId]>,
}

/// The commits down to where two histories meet, each marked with the tips that reach it.
pub(super) struct Fork(HashMap<ObjectId, u8>);

impl Fork {
    pub(super) fn divergence(&self) -> Divergence {
        let count = |side| self.0.values().filter(|mark| **mark == side).count();
        Divergence { ahead: count(FIRST), behind: count(SECOND) }
    }

    pub(super) fn is_only_on_first(&self, id: &ObjectId) -> bool {
        self.0.get(id) == Some(&FIRST)
    }
}

impl Graph {
    pub(super) fn node(&mut self, gix: &gix::Repository, id: ObjectId) -> InProcess<Node> {
        if let Some(node) = self.nodes.get(&id) {
            return Ok(node.clone());
        }
        let boundary = match &mut self.boundary {
            Some(boundary) => boundary,
            None if gix.common_dir().join("info/grafts").exists() => {
                return Err("gix ignores grafts".into());
            }
            unread => {
                let shallow = gix.shallow_commits()?;
                unread.insert(shallow.iter().flat_map(|commits| commits.iter().copied()).collect())
            }
        };
        let commit = gix.find_commit(id)?;
        let parents = commit.parent_ids().map(gix::Id::detach).filter(|_| !boundary.contains(&id));
        let node = Node { time: commit.time()?.seconds, parents: parents.collect() };
        self.nodes.insert(id, node.clone());
        Ok(node)
    }

    pub(super) fn fork(
        &mut self,
        gix: &gix::Repository,
        tips: [ObjectId; 2],
    ) -> InProcess<Arc<Fork>> {
        if let Some(known) = self.forks.get(&tips) {
            return Ok(known.clone());
        }
        let fork = Arc::new(self.walk(gix, tips)?);
        if self.forks.len() >= KEPT_FORKS && self.marks > KEPT_MARKS {
            self.forks.clear();
            self.marks = 0;
        }
        self.marks += fork.0.len();
        self.forks.insert(tips, fork.clone());
        Ok(fork)
    }

    /// Marks newest first, and stops as soon as the rest is shared.
    ///
    /// Whether one tip contains the other is exact whatever the clocks say: all commits between
    /// them are one-sided, and the walk follows every one-sided commit.
    fn walk(&mut self, gix: &gix::Repository, tips: [ObjectId; 2]) -> InProcess<Fork> {
        if tips[0] == tips[1] {
            return Ok(Fork(HashMap::from_iter([(tips[0], BOTH)])));
        }
        let mut marks = HashMap::from_iter([(tips[0], FIRST), (tips[1], SECOND)]);
        let mut queue = BinaryHeap::new();
        for tip in tips {
            queue.push((self.node(gix, tip)?.time, marks[&tip], tip));
        }
        let mut queued_one_sided = 2;
        let mut oldest_one_sided = i64::MAX;
        let (mut slack, mut has_skew) = (SLACK, false);
        while let Some((time, queued_as, id)) = queue.pop() {
            if queued_one_sided == 0 && time < oldest_one_sided {
                let Some(left) = slack.checked_sub(1) else { break };
                slack = left;
            }
            queued_one_sided -= usize::from(queued_as != BOTH);
            let mark = marks[&id];
            if mark != queued_as {
                continue;
            }
            if mark != BOTH {
                oldest_one_sided = oldest_one_sided.min(time);
            }
            for &parent in self.node(gix, id)?.parents.iter() {
                let parent_time = self.node(gix, parent)?.time;
                if parent_time > time && !std::mem::replace(&mut has_skew, true) {
                    slack = SLACK_AFTER_SKEW;
                }
                let parent_mark = marks.entry(parent).or_default();
                if *parent_mark | mark != *parent_mark {
                    *parent_mark |= mark;
                    queued_one_sided += usize::from(*parent_mark != BOTH);
                    queue.push((parent_time, *parent_mark, parent));
                }
            }
        }
        Ok(Fork(marks))
    }

    /// The shared commits that no other shared one has for a parent, newest last.
    pub(super) fn bases(&mut self, gix: &gix::Repository, fork: &Fork) -> InProcess<Vec<ObjectId>> {
        let (mut shared, mut covered) = (Vec::new(), HashSet::new());
        for (&id, _) in fork.0.iter().filter(|(_, mark)| **mark == BOTH) {
            let node = self.node(gix, id)?;
            shared.push((node.time, id));
            covered.extend(node.parents.iter().copied());
        }
        shared.retain(|(_, id)| !covered.contains(id));
        shared.sort();
        Ok(shared.into_iter().map(|(_, id)| id).collect())
    }

    /// The first commits in the order of `git log`: by date, then by when they were reached.
    pub(super) fn newest(
        &mut self,
        gix: &gix::Repository,
        tip: ObjectId,
        limit: usize,
    ) -> InProcess<Vec<ObjectId>> {
        let mut seen = HashSet::from([tip]);
        let mut queue = BinaryHeap::from([(0, Reverse(0), tip)]);
        let mut newest = Vec::new();
        while let Some((_, _, id)) = queue.pop().filter(|_| newest.len() < limit) {
            newest.push(id);
            for &parent in self.node(gix, id)?.parents.iter() {
                if seen.insert(parent) {
                    queue.push((self.node(gix, parent)?.time, Reverse(seen.len()), parent));
                }
            }
        }
        Ok(newest)
    }
}
