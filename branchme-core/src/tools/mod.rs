//! BranchMe's own tools, one to a file. Each turns its arguments into a request, and the outcome
//! into `text` and `details`.

mod bare;
mod branch;
mod checkpoint;
mod fleet;
#[cfg(feature = "github")]
mod github;
mod index;
mod inspect;
mod journal;
mod managed;
mod merge;
#[cfg(any(feature = "graphite", feature = "herdr"))]
mod programs;
mod remote;
mod shapes;
mod sync;
pub(crate) mod workflows;
mod worktree;

use crate::tool::Listing;

pub(crate) use fleet::prune_worktrees::{prune_plan_reply, pruned_reply};
#[cfg(feature = "github")]
pub(crate) use github::{
    pull_request_checks::checks_reply, pull_request_feedback::feedback_reply,
    pull_request_status::pull_request_status_reply,
};

/// The catalog, in the order that hosts show it.
pub(crate) const GROUPS: &[&[&dyn Listing]] = &[
    branch::TOOLS,
    inspect::TOOLS,
    index::TOOLS,
    worktree::TOOLS,
    fleet::TOOLS,
    managed::TOOLS,
    bare::TOOLS,
    merge::TOOLS,
    sync::TOOLS,
    remote::TOOLS,
    #[cfg(feature = "github")]
    github::TOOLS,
    #[cfg(any(feature = "graphite", feature = "herdr"))]
    programs::TOOLS,
    journal::TOOLS,
    checkpoint::TOOLS,
];

/// What every tool's file needs.
mod prelude {
    pub(super) use schemars::JsonSchema;
    pub(super) use serde::{Deserialize, Serialize};
    pub(super) use serde_json::{Value, json};

    pub(super) use super::shapes;
    pub(super) use crate::text::{self, quoted};
    pub(super) use crate::tool::{Call, Describe, Response, Tool, effects};
    pub(super) use crate::{
        AbsolutePath, Base, BranchName, Effect, Error, Fingerprint, LiteralPath, ObjectId,
        Operation as _, Query as _, RemoteName, Reply, Repo, RepoPath, Result, Revision, Toolset,
        ops,
    };
}
