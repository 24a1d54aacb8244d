//! What a tool is made of, for adding your own with [`Toolbox::with_tool`](crate::Toolbox::with_tool).
//!
//! ```
//! use branchme_core::tool::schemars::{self, JsonSchema};
//! use branchme_core::tool::{Call, Response, Tool};
//! use branchme_core::{Effect, Query, Reply, Result, Toolbox, ops};
//! use serde::{Deserialize, Serialize};
//!
//! struct CountWorktrees;
//!
//! #[derive(Deserialize, JsonSchema)]
//! #[serde(deny_unknown_fields)]
//! struct Arguments {}
//!
//! #[derive(Serialize, JsonSchema)]
//! struct Details {
//!     count: usize,
//! }
//!
//! impl Tool for CountWorktrees {
//!     const NAME: &'static str = "count_worktrees";
//!     const DESCRIPTION: &'static str = "Count the worktrees.";
//!     const EFFECTS: &'static [Effect] = ops::ListWorktrees::EFFECTS;
//!     type Arguments = Arguments;
//!     type Details = Details;
//!
//!     fn call(&self, call: &Call<'_>, _: Arguments) -> Result<Response<Details>> {
//!         call.read(&call.here()?, &ops::ListWorktrees::default(), |page| {
//!             let count = page.worktrees.len() + page.omitted;
//!             Reply::new(format!("Worktrees: {count}."), Details { count })
//!         })
//!     }
//! }
//!
//! let toolbox = Toolbox::new(".").with_tool(CountWorktrees);
//! ```

mod arguments;
mod call;
mod describe;
mod details;
mod listing;

pub use schemars;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use call::{Call, Response};
pub use describe::Describe;
pub use listing::ToolInfo;
pub(crate) use listing::{AddedTools, Listing, effects, union};

pub use crate::session::Place;
use crate::{Effect, Result, Toolset};

/// Something that a model can call by name. The value holds whatever state the tool needs.
pub trait Tool: Send + Sync + 'static {
    /// The name to call it by.
    const NAME: &'static str;
    /// Tells a model when to pick it.
    const DESCRIPTION: &'static str;
    /// A line for the system prompt, wherever the tool is offered.
    const NOTE: Option<&'static str> = None;
    /// Its family, which decides where it is offered.
    const TOOLSET: Toolset = Toolset::Git;
    /// All that it can do. For a tool that makes one kind of request, these are that request's
    /// [`EFFECTS`](crate::Operation::EFFECTS).
    const EFFECTS: &'static [Effect];
    /// The effects that every call has. If the policy denies one, the tool is hidden and refused.
    /// Narrow them for a tool that can also do less, such as only read.
    const REQUIRED_EFFECTS: &'static [Effect] = Self::EFFECTS;

    /// A struct with named fields, whose doc comments become the descriptions in the schema.
    /// Changes to different worktrees may run at once, and a field `worktreePath` says which.
    type Arguments: DeserializeOwned + JsonSchema;
    /// The reply's `details`. Each string in it is redacted and made one bounded line, except that
    /// those under keys such as `text`, `body` and `output` keep their lines and their length.
    type Details: Serialize + JsonSchema;

    /// Does the work. Make every change through [`Call::change`] or [`Call::act`], which honour
    /// the policy and a dry run.
    fn call(&self, call: &Call<'_>, arguments: Self::Arguments) -> Result<Response<Self::Details>>;
}
