mod fetch_branch;
mod fetch_remote;
mod pull_branch;
mod push_branch;
mod rebase_branch;
mod sync_branches;
mod track_branch;
mod update_from_base;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &fetch_branch::FetchBranchTool,
    &fetch_remote::FetchRemoteTool,
    &track_branch::TrackBranchTool,
    &sync_branches::SyncBranchesTool,
    &pull_branch::PullBranchTool,
    &update_from_base::UpdateFromBaseTool,
    &rebase_branch::RebaseBranchTool,
    &push_branch::PushBranchTool,
];
