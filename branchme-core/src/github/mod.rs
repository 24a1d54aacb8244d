//! Pull requests: what `branchme-github` sends and receives, tied to a repository and its policy.

pub(crate) mod background;
mod blocker;
mod checks;
mod create;
mod draft;
mod edit;
mod feedback;
mod files;
mod hub;
mod label;
mod list;
mod locate;
mod merge;
mod readiness;
pub(crate) mod related;
mod reply;
mod status;
pub(crate) mod survey;
mod wait;

pub use blocker::Blocker;
pub use branchme_github::{
    Annotation, ChangedFile, CheckRun, Comment, CommitStatus, Feedback, MergeMethod,
    OpenPullRequest, OpenPullRequests, PullRequest, Readiness, RepoId, RequiredCheck, Rules, Side,
    Suite, Thread,
};
pub use checks::{Checks, ChecksVerdict, PullRequestChecks};
pub use create::{OpenedPullRequest, ProposePullRequest};
pub use edit::{EditPullRequest, Edited};
pub use feedback::{FailingCheck, FeedbackReport, PullRequestFeedback};
pub use files::{FilePage, PullRequestFiles};
pub(crate) use hub::Hub;
pub use label::{LabelPullRequest, Labelled};
pub use list::ListPullRequests;
pub use locate::Site;
pub use merge::{MergePullRequest, Merged};
pub use readiness::{Assessment, ChecksState};
pub use reply::{Replied, ReplyToFeedback};
pub use status::{PullRequestStatus, Which};
pub use wait::WaitForChecks;
