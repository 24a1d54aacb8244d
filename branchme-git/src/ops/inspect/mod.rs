//! Reads of the status, differences, history and conflicts.

mod blame;
mod checkout;
mod conflicts;
mod content;
mod cursor;
mod diff;
mod excerpt;
mod log;
mod plumbing;
mod show;
mod status;
mod work;

pub use blame::{Blame, BlameHunk, BlameOrigin, GitBlame, LineRange};
pub use checkout::CheckoutState;
pub use conflicts::{
    ConflictPage, ConflictReport, ConflictStage, ConflictVersion, GitConflicts, UnmergedPath,
};
pub use content::{BlobContent, BlobPreview};
pub use cursor::{LogCursor, PageCursor};
pub use diff::{Comparison, DiffFormat, DiffScope, Difference, GitDiff};
pub use excerpt::Excerpt;
pub use log::{GitLog, LogEntry, LogPage};
pub use show::{GitShow, ShowTarget, Shown, ShownCommit};
pub use status::{ChangedPath, GitStatus, StatusPage};
pub use work::{BranchWork, ShowWork};
