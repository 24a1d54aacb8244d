use crate::tools::prelude::*;
use std::collections::BTreeSet;

use crate::RepoPath;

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

impl Tool for Arguments {
    const NAME: &'static str = "remove_worktree";
    const DESCRIPTION: &'static str =
        "Remove another linked worktree and keep its branch. Refuses if work would be lost.";
    const EFFECTS: &'static [Effect] = &[Effect::Destroy, Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.here()?;
        let request = ops::RemoveWorktree::new(self.worktree_path.clone())
            .delete_ignored(self.delete_ignored)
            .discard_changes(self.discard_changes);
        call.run(&repo, &request)
    }
}

impl Describe for ops::RemoveWorktree {
    fn describe(&self, repo: &Repo, removed: &Self::Outcome) -> Reply {
        let (branch, head) = (&removed.worktree.head.branch, removed.worktree.head.commit);
        let mut summary =
            format!("Removed worktree {}.", shapes::quoted_path(&removed.worktree.path));
        if let (Some(branch), Some(head)) = (branch, head) {
            summary += &format!(" Branch {} remains at {head}.", quoted(branch));
        }
        let ignored: BTreeSet<_> = removed.ignored.iter().map(RepoPath::top).collect();
        let details = json!({
            "action": Arguments::NAME,
            "deletedIgnoredPaths": Vec::from_iter(ignored.iter().take(shapes::LISTED_PATHS)),
            "deletedIgnoredCount": ignored.len(),
            "discardedPaths": Vec::from_iter(removed.discarded.iter().take(shapes::LISTED_PATHS)),
            "discardedCount": removed.discarded.len(),
            "unsavedPaths": Vec::from_iter(removed.unsaved.iter().take(shapes::LISTED_PATHS)),
            "unsavedCount": removed.unsaved.len(),
            "kept": shapes::kept_object(&removed.kept),
            "repoRoot": repo.location(),
            "request": Arguments { worktree_path: self.path.clone(), delete_ignored: self.delete_ignored, discard_changes: self.discard_changes },
            "verified": {
                "before": { "worktree": shapes::worktree(&removed.worktree, repo), "workingTree": shapes::working_tree(removed.counts) },
                "after": { "worktreePresent": false, "branchRetained": true, "branch": branch, "head": head },
            },
            "handoff": { "cwd": null, "branch": branch, "head": head, "ready": false, "summary": summary },
        });
        Reply::new(summary + &shapes::losses(removed), details)
    }
}
