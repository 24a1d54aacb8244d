//! Undo, crash recovery and the journal itself.

mod aftermath;
mod cancel;
mod crash;
mod damage;
mod expiry;
mod format;
mod listing;
mod locks;
mod losses;
mod model;
mod oracle;
mod programs;
mod scenarios;
mod undo;
