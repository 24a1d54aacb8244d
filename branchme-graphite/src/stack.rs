//! The tracked branches, from `gt state`.

use std::collections::BTreeMap;

use branchme_git::{BranchName, Code, Error, ObjectId, Repo, Result};
use serde::Deserialize;

use crate::{Inspect, client};

#[derive(Debug)]
pub(crate) struct Stack(BTreeMap<BranchName, Node>);

#[derive(Debug, Deserialize)]
struct Node {
    #[serde(default)]
    needs_restack: bool,
    /// None for a trunk.
    #[serde(default)]
    parents: Vec<Parent>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Parent {
    #[serde(rename = "ref")]
    pub branch: BranchName,
    /// The commit that the child was last based on, which need not be the parent's tip.
    #[serde(rename = "sha")]
    pub base: ObjectId,
}

impl Stack {
    /// The read after a change must go ahead even if the call is cancelled.
    pub(crate) fn read(repo: &Repo, stoppable: bool) -> Result<Self> {
        let answer = Inspect::State.ask(repo, stoppable)?;
        serde_json::from_str(&answer).map(Self).map_err(|_| client::unexpected(&answer))
    }

    pub(crate) fn branches(&self) -> impl Iterator<Item = &BranchName> {
        self.0.keys()
    }

    pub(crate) fn tracks(&self, branch: &BranchName) -> bool {
        self.0.contains_key(branch)
    }

    pub(crate) fn require_tracked(&self, branch: &BranchName) -> Result<()> {
        if self.tracks(branch) {
            return Ok(());
        }
        let message = format_args!("Graphite doesn't track branch {branch}");
        Err(Error::new(Code::UntrackedBranch, message).with_fact("branch", branch))
    }

    pub(crate) fn parent(&self, branch: &BranchName) -> Option<&Parent> {
        self.0.get(branch)?.parents.first()
    }

    /// The parent of a tracked branch that is no trunk.
    pub(crate) fn require_parent(&self, branch: &BranchName) -> Result<&Parent> {
        self.require_tracked(branch)?;
        self.parent(branch).ok_or_else(|| {
            Error::new(Code::UnsuitableStack, format_args!("{branch} is the trunk"))
                .with_hint("Work on a branch above it; the operation create makes one.")
        })
    }

    pub(crate) fn needs_restack(&self, branch: &BranchName) -> bool {
        self.0.get(branch).is_some_and(|node| node.needs_restack)
    }

    /// `branch` and its ancestors, down to the trunk.
    pub(crate) fn downstack<'a>(
        &'a self,
        branch: &'a BranchName,
    ) -> impl Iterator<Item = &'a BranchName> {
        let line = std::iter::successors(Some(branch), |child| Some(&self.parent(child)?.branch));
        line.take(self.0.len())
    }

    /// `branch` and its descendants.
    pub(crate) fn upstack(&self, branch: &BranchName) -> Vec<BranchName> {
        let is_above = |other: &&BranchName| self.downstack(other).any(|below| below == branch);
        self.branches().filter(is_above).cloned().collect()
    }
}
