mod edit_pull_request;
mod label_pull_request;
mod list_pull_requests;
mod merge_pull_request;
mod pull_request;
pub(super) mod pull_request_checks;
pub(super) mod pull_request_feedback;
mod pull_request_files;
pub(super) mod pull_request_status;
mod reply_pull_request_feedback;
mod wire;

use crate::tool::{Listing, listing};

pub(super) const TOOLS: &[Listing] = &[
    listing::<pull_request::Arguments>(),
    listing::<pull_request_status::Arguments>(),
    listing::<list_pull_requests::Arguments>(),
    listing::<pull_request_checks::Arguments>(),
    listing::<pull_request_feedback::Arguments>(),
    listing::<pull_request_files::Arguments>(),
    listing::<reply_pull_request_feedback::Arguments>(),
    listing::<label_pull_request::Arguments>(),
    listing::<edit_pull_request::Arguments>(),
    listing::<merge_pull_request::Arguments>(),
];
