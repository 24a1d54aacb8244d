//! Gathering what has changed, drafting a subject for it, and committing it.

mod amend;
mod draft;
mod excerpt;
mod gather;
mod message;
mod pending;
mod record;
mod style;
mod subject;
mod warnings;

pub use draft::{DraftAttempt, DraftPurpose, Drafted};
pub use excerpt::Passage;
pub use gather::{GatherChanges, Gathered};
pub use message::Message;
pub use pending::{PendingCommit, PendingFile};
pub use record::{CommitChanges, Committed};
pub use style::CommitStyle;
pub use subject::Subject;
