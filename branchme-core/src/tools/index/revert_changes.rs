use crate::ops::{IndexSnapshot, RevertChanges};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Full id.
    commit: ObjectId,
    expected_head: ObjectId,
    expected_index: Fingerprint,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "revert_changes";
    const DESCRIPTION: &'static str = "Stage the inverse of one non-merge commit in a clean checkout, without committing. expectedHead and expectedIndex come from git_status.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let expected = IndexSnapshot::new(self.expected_head, self.expected_index);
        let repo = call.select(self.worktree_path.as_ref())?;
        call.change(&repo, &RevertChanges::new(self.commit, expected), |done| {
            let (paths, index) = (&done.paths, done.snapshot.index);
            let note = match paths.is_empty() {
                true => "Nothing is left to revert.",
                false => "Review it, then commit with commit_changes.",
            };
            let details = json!({
                "action": Self::NAME,
                "commit": self.commit,
                "head": done.snapshot.head,
                "index": index,
                "committed": false,
                "stagedPaths": paths[..paths.len().min(shapes::LISTED_PATHS)],
                "pathsComplete": paths.len() <= shapes::LISTED_PATHS,
                "note": note,
            });
            let staged = match paths.is_empty() {
                true => String::new(),
                false => format!("Staged the inverse in {}. ", shapes::quoted_paths(paths)),
            };
            Reply::new(format!("{staged}{note} expectedIndex is now {index}."), details)
        })
    }
}
