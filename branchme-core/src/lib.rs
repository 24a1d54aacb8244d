//! Git for coding agents: a closed set of typed operations, each checked before it runs,
//! verified after, safe beside other processes, and undoable.
//!
//! Everything goes through a [`Toolbox`]. Rust callers hand it the requests in [`ops`]; a model's
//! tool calls go to [`Toolbox::call`] by name, with the schemas from [`Toolbox::tools`].
//!
//! ```no_run
//! use branchme_core::ops::{CreateWorktree, IntegrateBranch, RemoveWorktree, RetireBranch};
//! use branchme_core::{AbsolutePath, BranchName, Toolbox};
//!
//! # async fn task() -> branchme_core::Result<()> {
//! let toolbox = Toolbox::new("/src/app");
//! let path: AbsolutePath = "/src/app.worktrees/fix".parse()?;
//! let (fix, main): (BranchName, BranchName) = ("fix".parse()?, "main".parse()?);
//!
//! toolbox.run(CreateWorktree::new_branch(path.clone(), fix.clone())).await?;
//! // The agent works and commits in `path`.
//! let merged = toolbox.run(IntegrateBranch::new(fix.clone(), main.clone())).await?.outcome;
//! toolbox.run(RemoveWorktree::new(path)).await?;
//! toolbox.run(RetireBranch::new(fix, merged.source_head, main)).await?;
//! # Ok(()) }
//! ```

mod catalog;
mod context;
mod envelope;
mod fleet;
#[cfg(feature = "github")]
pub mod github;
#[cfg(feature = "guard")]
pub mod guard;
mod land;
mod session;
mod toolbox;
mod tools;
mod undo;

pub use branchme_git::{
    AbsolutePath, Answer, Base, BranchName, Cancel, Code, Effect, Environment, Error, Fingerprint,
    Host, LiteralPath, ObjectId, Operation, Policy, Preview, Query, Receipt, RemoteName, Repo,
    RepoPath, Resident, Result, Revision, State, Step, Toolset, Unattended, journal, repo, text,
};
#[cfg(feature = "graphite")]
pub use branchme_graphite as graphite;
#[cfg(feature = "herdr")]
pub use branchme_herdr as herdr;
pub use catalog::{ToolInfo, catalog};
pub use envelope::{Envelope, Reply};
pub use session::Session;
pub use toolbox::Toolbox;

/// The requests that a [`Toolbox`] takes, and what they give back.
pub mod ops {
    pub use branchme_git::journal::{Expire, Expired};
    pub use branchme_git::ops::*;
    pub use branchme_worktree::{
        Checkout, CreateWorktree, Created, Links, ListWorktrees, Provisioned, RemoveWorktree,
        Removed, WorktreePage, bare, default_path, managed,
    };

    pub use crate::context::{
        Ancestry, BranchStatus, Context, PullRequestSummary, RelatedPullRequest,
    };
    pub use crate::fleet::{
        BranchPullRequest, Candidate, Changes, Conflict, History, MergedInto, Overlap, Overview,
        PlanId, PrunePlan, Pruned, Reason, Standing, Trunk, Verdict, WorktreeOverview,
    };
    pub use crate::land::{
        LandBranch, Landed, LandingProof, Progress, PullRequestEvidence, TargetSync,
    };
    pub use crate::undo::{ListOperations, LoggedOperation, OperationPage, UndoOperation, Undone};
}
