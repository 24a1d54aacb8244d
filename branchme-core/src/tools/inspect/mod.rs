mod git_blame;
mod git_conflicts;
mod git_diff;
mod git_log;
mod git_show;
mod git_status;
mod parts;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &git_status::GitStatusTool,
    &git_diff::GitDiffTool,
    &git_log::GitLogTool,
    &git_show::GitShowTool,
    &git_blame::GitBlameTool,
    &git_conflicts::GitConflictsTool,
];
