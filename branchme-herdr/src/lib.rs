//! [Herdr](https://herdr.dev)'s worktree workspaces for BranchMe: four operations, each checked
//! against Git before and after. Run them through `branchme-core`.
//!
//! [`Request::argv`] and [`Reply::parse`] are pure, and need no repository.
//!
//! ```
//! use branchme_herdr::Request;
//!
//! let request = Request::Remove { workspace: "w2".parse()?, force: false };
//! assert_eq!(request.argv(), ["worktree", "remove", "--workspace", "w2"]);
//! # Ok::<(), branchme_git::Error>(())
//! ```

mod client;
mod create;
mod open;
mod remove;
mod reply;
mod request;

pub use client::{ListWorkspaces, applies};
pub use create::CreateWorkspace;
pub use open::OpenWorkspace;
pub use remove::RemoveWorkspace;
pub use reply::{Checkout, Listing, Opened, Pane, Reply, Source, Workspace};
pub use request::{Label, Request, Target, View, WorkspaceId};

const TOOL: &str = "herdr_worktree";
