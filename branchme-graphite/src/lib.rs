//! [Graphite](https://graphite.dev) stacks for BranchMe: a closed set of local operations over
//! `gt`, each checked before it runs and verified against Git after. Run them through
//! `branchme-core`.
//!
//! [`Request::argv`] is pure, and needs no repository.
//!
//! ```
//! use branchme_graphite::Request;
//!
//! let request = Request::Restack { branch: "api".parse()? };
//! assert_eq!(request.argv(), ["--no-interactive", "restack", "--branch=api"]);
//! # Ok::<(), branchme_git::Error>(())
//! ```

mod after;
mod before;
mod changes;
mod client;
mod halt;
mod operation;
mod request;
mod stack;

pub use client::{Inspect, applies};
pub use halt::has_halted;
pub use operation::{Changed, Moved};
pub use request::{Message, Request};

const TOOL: &str = "graphite";
