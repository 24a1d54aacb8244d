//! Git operations and queries, one to a file.

mod branch;
mod checkpoint;
mod index;
mod init;
mod inspect;
mod journal;
mod merge;
mod remote;
mod sequence;
mod sync;

pub use branch::*;
pub use checkpoint::*;
pub use index::*;
pub use init::{InitRepository, Initialised};
pub use inspect::*;
pub use journal::*;
pub use merge::*;
pub use remote::*;
pub use sequence::*;
pub use sync::*;
