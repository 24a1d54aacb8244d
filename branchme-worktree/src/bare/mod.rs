//! The bare layout: a root with the repository in `.bare`, shared env files, and a worktree for
//! each branch at the path of its name.

mod clone;
mod configure;
mod create;
mod doctor;
mod enter;
mod remove;
mod state;

pub use clone::{CloneLayout, Cloned};
pub use configure::ConfigureLayout;
pub use create::CreateInLayout;
pub use doctor::{DetachedWorktree, Diagnose, Findings, Repair, Repairs, WorktreeFiles};
pub use enter::{Entered, UseWorktree};
pub use remove::{LayoutRemoved, RemoveFromLayout};
pub use state::{LayoutState, LayoutWorktree, Live, Probe, ReadLayout};

pub use crate::layout::{GlobalSettings, Layout, LayoutSettings};

const TOOL: &str = "worktree";

pub(crate) use enter::{moved, moving};
