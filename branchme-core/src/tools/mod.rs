//! The tools' wire forms, one to a file: arguments in, `text` and `details` out.

mod bare;
mod branch;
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
mod worktree;

use crate::tool::Listing;

#[allow(unused_imports)]
pub(crate) use fleet::prune_worktrees::{planned as prune_plan_reply, pruned as pruned_reply};
#[cfg(feature = "github")]
#[allow(unused_imports)]
pub(crate) use github::{
    pull_request_checks::reply as checks_reply, pull_request_feedback::reply as feedback_reply,
    pull_request_status::reply as pull_request_status_reply,
};

/// The catalog, in the order that hosts show it.
pub(crate) const GROUPS: &[&[Listing]] = &[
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
];

/// What every tool's file needs.
mod prelude {
    pub(super) use schemars::JsonSchema;
    pub(super) use serde::{Deserialize, Serialize};
    pub(super) use serde_json::{Value, json};

    pub(super) use super::shapes::{self, Merge};
    pub(super) use crate::text::{self, quoted};
    pub(super) use crate::tool::{Call, Describe, Tool};
    pub(super) use crate::{
        AbsolutePath, Base, BranchName, Effect, Error, Fingerprint, LiteralPath, ObjectId,
        RemoteName, Reply, Repo, Result, Revision, Toolset, ops,
    };
}
