//! The hard cases of each changing tool.

mod collisions;
mod conclude;
mod configuration;
mod create_worktree;
mod dry_run;
mod hooks;
mod init;
mod integrate;
mod remove_nested;
mod remove_worktree;
mod retire;
mod support;
mod switch;
