mod base;
mod create;
mod list;
mod rename;
mod retire;
mod start;
mod switch;

pub use base::{Footing, SetBase, ShowBase};
pub use create::CreateBranch;
pub use list::{Branch, BranchPage, ListBranches};
pub use rename::{RenameBranch, Renamed};
pub use retire::{RetireBranch, Retired};
pub use start::BranchStart;
pub use switch::{ChangeBranch, Switched};

pub use crate::repo::BranchKind;
