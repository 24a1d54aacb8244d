use crate::tools::prelude::*;
use std::collections::BTreeSet;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    worktree_path: AbsolutePath,
    /// Also delete ignored files, such as .env
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    delete_ignored: bool,
    /// Also drop uncommitted work; only when the user says so
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    discard_changes: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    deleted_ignored_paths: Vec<RepoPath>,
    deleted_ignored_count: usize,
    discarded_paths: Vec<RepoPath>,
    discarded_count: usize,
    /// What was deleted for good, since a build or an install makes it again.
    unsaved_paths: Vec<String>,
    unsaved_count: usize,
    kept: Option<shapes::Kept>,
    repo_root: String,
    request: Arguments,
    verified: Verified,
    handoff: Handoff,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Verified {
    before: Before,
    after: After,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Before {
    worktree: shapes::Worktree,
    working_tree: shapes::WorkingTree,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct After {
    branch: Option<BranchName>,
    head: Option<ObjectId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Handoff {
    cwd: (),
    branch: Option<BranchName>,
    head: Option<ObjectId>,
    ready: bool,
    summary: String,
}

pub(super) struct RemoveWorktreeTool;

impl Tool for RemoveWorktreeTool {
    const NAME: &'static str = "remove_worktree";
    const DESCRIPTION: &'static str =
        "Remove another linked worktree and keep its branch. Refuses if work would be lost.";
    const EFFECTS: &'static [Effect] = ops::RemoveWorktree::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.here()?;
        let request = ops::RemoveWorktree::new(arguments.worktree_path.clone())
            .delete_ignored(arguments.delete_ignored)
            .discard_changes(arguments.discard_changes);
        call.change(&repo, &request, |removed| reply(&request, &repo, &removed))
    }
}

impl Describe for ops::RemoveWorktree {
    fn describe(&self, repo: &Repo, removed: &Self::Outcome) -> Reply {
        reply(self, repo, removed).into_json()
    }
}

fn reply(request: &ops::RemoveWorktree, repo: &Repo, removed: &ops::Removed) -> Reply<Details> {
    let (branch, head) = (&removed.worktree.head.branch, removed.worktree.head.commit);
    let mut summary = format!("Removed worktree {}.", shapes::quoted_path(&removed.worktree.path));
    if let (Some(branch), Some(head)) = (branch, head) {
        summary += &format!(" Branch {} remains at {head}.", quoted(branch));
    }
    let ignored: BTreeSet<_> = removed.ignored.iter().map(RepoPath::top).collect();
    let details = Details {
        action: RemoveWorktreeTool::NAME,
        deleted_ignored_paths: shapes::listed(&ignored),
        deleted_ignored_count: ignored.len(),
        discarded_paths: shapes::listed(&removed.discarded),
        discarded_count: removed.discarded.len(),
        unsaved_paths: shapes::listed(&removed.unsaved),
        unsaved_count: removed.unsaved.len(),
        kept: shapes::kept_object(&removed.kept),
        repo_root: repo.location().to_string(),
        request: Arguments {
            worktree_path: request.path.clone(),
            delete_ignored: request.delete_ignored,
            discard_changes: request.discard_changes,
        },
        verified: Verified {
            before: Before {
                worktree: shapes::worktree(&removed.worktree, repo),
                working_tree: shapes::working_tree(removed.counts),
            },
            after: After { branch: branch.clone(), head },
        },
        handoff: Handoff {
            cwd: (),
            branch: branch.clone(),
            head,
            ready: false,
            summary: summary.clone(),
        },
    };
    Reply::new(summary + &shapes::losses(removed), details)
}
