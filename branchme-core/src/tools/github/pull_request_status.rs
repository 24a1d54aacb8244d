use super::wire::{self, Number};
use crate::github::{PullRequest, PullRequestStatus};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    number: Option<Number>,
    /// Instead of number. Default: the current branch
    head_branch: Option<BranchName>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    pull_request: Option<wire::Summary>,
}

pub(super) struct PullRequestStatusTool;

impl Tool for PullRequestStatusTool {
    const NAME: &'static str = "pull_request_status";
    const DESCRIPTION: &'static str =
        "Read a pull request: open, closed or merged, and its head commit.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = PullRequestStatus::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let query = PullRequestStatus(wire::which(
            arguments.number,
            arguments.head_branch,
            arguments.worktree_path.as_ref(),
        )?);
        call.read(&call.select(arguments.worktree_path.as_ref())?, &query, |found| {
            reply(found.as_ref())
        })
    }
}

/// The tool's reply, for a door that has made the typed request.
pub(crate) fn pull_request_status_reply(found: Option<&PullRequest>) -> Reply {
    reply(found).into_json()
}

fn reply(found: Option<&PullRequest>) -> Reply<Details> {
    let text = found.map_or("That branch has no pull request.".to_owned(), wire::line);
    Reply::new(
        text,
        Details {
            action: PullRequestStatusTool::NAME,
            pull_request: found.map(wire::pull_request),
        },
    )
}
