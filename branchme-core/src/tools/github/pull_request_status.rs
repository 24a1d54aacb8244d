use super::wire::{self, Number};
use crate::github::PullRequestStatus;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    number: Option<Number>,
    /// Instead of number. Default: the current branch
    head_branch: Option<BranchName>,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "pull_request_status";
    const DESCRIPTION: &'static str =
        "Read a pull request: open, closed or merged, and its head commit.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Fetch, Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let query = PullRequestStatus(wire::which(
            self.number,
            self.head_branch,
            self.worktree_path.as_ref(),
        )?);
        call.read(&call.select(self.worktree_path.as_ref())?, &query, |found| reply(found.as_ref()))
    }
}

/// The reply of `pull_request_status`.
pub(crate) fn reply(found: Option<&crate::github::PullRequest>) -> Reply {
    let text = found.map_or("That branch has no pull request.".to_owned(), wire::line);
    Reply::new(
        text,
        json!({ "action": Arguments::NAME, "pullRequest": found.map(wire::pull_request) }),
    )
}
