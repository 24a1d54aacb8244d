//! Gathering what has changed, drafting a subject for it, and committing it.

mod draft;
mod excerpt;
mod gather;
mod pending;
mod record;
mod subject;

pub use draft::{DraftAttempt, DraftPurpose, Drafted};
pub use excerpt::Passage;
pub use gather::{GatherChanges, Gathered};
pub use pending::{PendingCommit, PendingFile};
pub use record::{CommitChanges, Committed};
pub use subject::Subject;
