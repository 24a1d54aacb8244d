//! Git operations and queries, one to a file.

mod branch;
mod init;
mod merge;

pub use branch::*;
pub(crate) use init::git_dir_files;
pub use init::{InitRepository, Initialised};
pub use merge::*;
