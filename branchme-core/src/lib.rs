//! Git for coding agents: a closed set of typed operations, each checked before it runs,
//! verified after, safe beside other processes, and undoable.
//!
//! Everything goes through a [`Toolbox`]. Rust callers hand it the requests in [`ops`]; a model's
//! tool calls go to [`Toolbox::call`] by name, with the schemas from [`Toolbox::tools`].
//!
//! ```
//! use branchme_core::ops::{CreateWorktree, IntegrateBranch, RemoveWorktree, RetireBranch};
//! use branchme_core::{BranchName, Cancel, Toolbox, ops};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let root = scratch.path().join("app");
//! # std::fs::create_dir(&root)?;
//! # let sealed = [("GIT_CONFIG_GLOBAL", "no-such-file"), ("GIT_CONFIG_NOSYSTEM", "1")];
//! # for words in ["init --initial-branch=main", "config user.name A", "config user.email a@example.com", "commit --allow-empty --message=Begin"] {
//! #     assert!(std::process::Command::new("git").args(words.split(' ')).envs(sealed).env_remove("GIT_DIR").current_dir(&root).status()?.success());
//! # }
//! let git = Toolbox::new(root).blocking(&Cancel::default());
//! let (fix, main): (BranchName, BranchName) = ("fix".parse()?, "main".parse()?);
//! let path = ops::default_path(&git.repo()?, &fix)?;
//!
//! git.run(&CreateWorktree::new_branch(path.clone(), fix.clone()))?;
//! // The agent works and commits in `path`.
//! let merged = git.run(&IntegrateBranch::new(fix.clone(), main.clone()))?.outcome;
//! git.run(&RemoveWorktree::new(path))?;
//! let retired = git.run(&RetireBranch::new(fix, merged.source_head, main))?;
//! assert!(retired.operation_id.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The same calls are `async` on the [`Toolbox`] itself.
//!
//! | Feature, on by default | Adds |
//! |---|---|
//! | `github` | Pull requests. Without it there is no HTTP stack. |
//! | `graphite`, `herdr` | The operations over those programs. |
//! | `guard` | The judge of an agent's shell commands and edits. |
//!
//! To add an operation or a tool of your own, see [`extend`] and [`tool`].
//!
//! What is documented here keeps working in later releases, except that [`extend`], [`queue`],
//! [`secrets`] and [`text`] may still change, with the upgrade step in the changelog.

mod address;
mod catalog;
mod checkup;
mod context;
mod envelope;
pub mod extend;
mod fleet;
#[cfg(feature = "github")]
pub mod github;
#[cfg(feature = "guard")]
pub mod guard;
mod hints;
mod policy;
pub mod queue;
mod session;
pub mod tool;
mod toolbox;
mod tools;
mod workflows;

pub use address::Caller;
pub use branchme_git::{
    AbsolutePath, Answer, Base, BranchName, Cancel, Code, Effect, Environment, Error, Fingerprint,
    Host, LiteralPath, ObjectId, Operation, Policy, Preview, Query, Receipt, RemoteName, Repo,
    RepoPath, Result, Revision, State, Step, Toolset, Unattended,
};
pub use branchme_git::{is_terminal_busy, secrets, text};
#[cfg(feature = "graphite")]
pub use branchme_graphite as graphite;
#[cfg(feature = "herdr")]
pub use branchme_herdr as herdr;
pub use catalog::catalog;
pub use checkup::{Checkup, Problem};
pub use envelope::{Envelope, Reply};
pub use hints::usual_hint;
pub use session::{Request, Session};
pub use tool::{Describe, ToolInfo};
pub use toolbox::Toolbox;
pub use tools::workflows::Report;
pub use {camino, jiff, serde_json};

/// The requests that a [`Toolbox`] takes, and what they give back.
pub mod ops {
    pub use branchme_git::journal::Kept;
    pub use branchme_git::merge_queue::Fate;
    pub use branchme_git::ops::*;
    pub use branchme_git::repo::MergedInto;
    pub use branchme_worktree::{
        Checkout, CreateWorktree, Created, Links, ListWorktrees, Provisioned, RemoveWorktree,
        RemoveWorktreeAndBranch, Removed, RemovedWithBranch, WorktreePage, bare, default_path,
        managed,
    };

    pub use crate::context::{
        Ancestry, BranchStatus, Context, PullRequestSummary, RelatedPullRequest,
    };
    pub use crate::fleet::{
        BranchPullRequest, Changes, Conflict, History, Overlap, Overview, Standing, Trunk,
        WorktreeOverview,
    };
    pub use crate::workflows::integrate::{
        FinishedBranches, IntegrateBranches, IntegratedBranch, IntegratedBranches, Lineup,
    };
    pub use crate::workflows::land::{
        LandBranch, Landed, LandingProof, Progress, PullRequestEvidence, StackedPullRequest,
        TargetSync,
    };
    pub use crate::workflows::prune::{Candidate, PlanId, PrunePlan, Pruned, Reason, Verdict};
    pub use crate::workflows::sync::{
        Skip, SkipReason, SyncBranches, SyncStatus, SyncStep, SyncStrategy, Synced, SyncedBranch,
    };
    pub use crate::workflows::undo::{
        ListOperations, LoggedOperation, OperationPage, UndoOperation, Undone,
    };
    pub use crate::workflows::{
        BranchDeletion, CommitWork, CommittedWork, EndMerge, EndedMerge, FetchBases, FindWorktree,
        FinishWork, Finished, LandWork, LandedWork, LayoutCleanup, MergeWork, MergedWork,
        StaleCause, StaleWorktree, StartReview, StartWork, Started, StartedFrom,
    };
    #[cfg(feature = "github")]
    pub use crate::workflows::{PullRequestReport, ShowPullRequest};
}

/// Saved states of uncommitted work.
pub mod checkpoint {
    pub use branchme_git::checkpoint::{
        Agent, Cause, ChangeKind, CheckpointId, Destroyed, Event, LeftOut, Limits, Omission,
        PathChange, Stay, Taken,
    };
}

/// The record of past changes.
pub mod journal {
    pub use branchme_git::journal::{
        Actor, Ending, Entry, Holdings, Journal, OperationId, Undoable,
    };
}

/// What a [`Repo`] and the outcomes tell of a repository.
pub mod repo {
    pub use branchme_git::RunningProcess;
    pub use branchme_git::repo::{
        BaseBranch, BaseRecord, BranchCopy, ChangeSize, CommitSummary, Config, Counts, Divergence,
        Drift, Fork, Head, IndexEntry, IndexFlag, Lineage, LongLived, MergeProof, Paused,
        PausedSequence, Ref, Status, StatusEntry, TreeChange, Upstream, Worktree,
    };
}
