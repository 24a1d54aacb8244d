mod create;
mod list;
mod retire;
mod switch;

pub use create::CreateBranch;
pub use list::{Branch, BranchKind, BranchPage, ListBranches};
pub use retire::{RetireBranch, Retired};
pub use switch::{ChangeBranch, Switched};
