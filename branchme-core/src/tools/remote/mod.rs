mod add_remote;
mod list_remotes;
mod set_upstream;

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] =
    &[&list_remotes::ListRemotesTool, &add_remote::AddRemoteTool, &set_upstream::SetUpstreamTool];
