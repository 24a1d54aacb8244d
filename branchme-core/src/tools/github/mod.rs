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

use crate::tool::Listing;

pub(super) const TOOLS: &[&dyn Listing] = &[
    &pull_request::PullRequestTool,
    &pull_request_status::PullRequestStatusTool,
    &list_pull_requests::ListPullRequestsTool,
    &pull_request_checks::PullRequestChecksTool,
    &pull_request_feedback::PullRequestFeedbackTool,
    &pull_request_files::PullRequestFilesTool,
    &reply_pull_request_feedback::ReplyPullRequestFeedbackTool,
    &label_pull_request::LabelPullRequestTool,
    &edit_pull_request::EditPullRequestTool,
    &merge_pull_request::MergePullRequestTool,
];
