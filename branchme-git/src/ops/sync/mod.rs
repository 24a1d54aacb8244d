//! Operations that fetch or push, and the rebase that usually follows a fetch.
//!
//! What a fetch brings can't be planned. So those that go on from one check what they can
//! beforehand, and then compose the operation that does the rest.

mod fetch_branch;
mod fetch_remote;
mod fetch_review;
mod pull;
mod push;
mod rebase;
mod replace;
mod track;
mod update_from_base;

pub use fetch_branch::FetchBranch;
pub use fetch_remote::{FetchRemote, RemoteFetched};
pub use fetch_review::FetchForReview;
pub use pull::{PullBranch, Pulled};
pub use push::{PushBranch, Pushed};
pub(crate) use rebase::{BASE_NOTE, names_for_moving_aside};
pub use rebase::{RebaseBranch, Rebased};
pub use replace::require_replaceable;
pub(crate) use replace::{HOW_TO_REPLACE, republishing};
pub use track::{TrackBranch, Tracked};
pub use update_from_base::{UpdateFromBase, Updated};

pub use crate::driver::{Fetched, RefUpdate};
