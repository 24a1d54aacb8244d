use crate::ops::{CherryPick, Picked};
use crate::repo::Paused;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Oldest first; for a range, list them with git_log
    commits: Vec<Revision>,
    /// Leave conflicts to resolve, then call conclude_merge
    keep_conflicts: Option<bool>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    status: Status,
    repo_root: String,
    branch: BranchName,
    previous_head: ObjectId,
    head: ObjectId,
    /// How many commits the branch has gained.
    copied: usize,
    conflicts: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Picked,
    AlreadyIntegrated,
    ConflictKept,
}

pub(super) struct CherryPickTool;

impl Tool for CherryPickTool {
    const NAME: &'static str = "cherry_pick";
    const DESCRIPTION: &'static str = "Copy commits onto the current branch, as for a backport.";
    const EFFECTS: &'static [Effect] = CherryPick::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let request = CherryPick::new(arguments.commits)
            .keep_conflicts(arguments.keep_conflicts == Some(true));
        call.change(&repo, &request, |picked| reply(&repo, picked))
    }
}

fn reply(
    repo: &Repo,
    Picked { branch, before, after, copied, conflicts, .. }: Picked,
) -> Reply<Details> {
    let done = format!("Copied {} onto {}", text::count(copied, "commit"), quoted(&branch));
    let (status, text) = match (copied, conflicts.is_empty()) {
        (0, true) => {
            (Status::AlreadyIntegrated, format!("{} has those changes already.", quoted(&branch)))
        }
        (_, true) => (Status::Picked, format!("{done}; it is at {after}.")),
        (_, false) => {
            let conflict = shapes::kept_conflicts(Paused::CherryPick, &conflicts);
            (Status::ConflictKept, format!("{done} so far. {conflict}"))
        }
    };
    let details = Details {
        action: CherryPickTool::NAME,
        status,
        repo_root: repo.location().to_string(),
        branch,
        previous_head: before,
        head: after,
        copied,
        conflicts: shapes::listed(&conflicts),
    };
    Reply::new(text, details)
}
