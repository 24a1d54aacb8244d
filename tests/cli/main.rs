//! The `branchme` binary: its wiring, exit codes and wording. Edge cases are the library's tests.

// Clippy takes only `#[test]` functions for test code, not their helpers.
#![allow(clippy::unwrap_used)]

mod adoption;
mod bad_input;
mod call;
mod checkpoints;
mod context;
mod doors;
mod fleet;
mod hook;
mod hosts;
mod layout;
mod limits;
mod lineage;
mod mcp;
mod merge;
mod parallel;
mod queue;
mod ready;
mod setup;
mod signals;
mod status;
mod story;
mod support;
mod sync;
mod terminal;
mod undo;
mod week;
mod worktrees;
