use crate::ops::{IndexSnapshot, RevertChanges};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    commit: Revision,
    expected_head: Revision,
    expected_index: Fingerprint,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    commit: ObjectId,
    head: Option<ObjectId>,
    index: Fingerprint,
    staged_paths: Vec<RepoPath>,
    paths_complete: bool,
    note: &'static str,
}

pub(super) struct RevertChangesTool;

impl Tool for RevertChangesTool {
    const NAME: &'static str = "revert_changes";
    const DESCRIPTION: &'static str = "Stage the inverse of one non-merge commit in a clean checkout, without committing. expectedHead and expectedIndex come from git_status.";
    const EFFECTS: &'static [Effect] = RevertChanges::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let head = arguments.expected_head.resolve_seen(&repo)?;
        let expected = IndexSnapshot::new(head, arguments.expected_index);
        let commit =
            arguments.commit.as_str().parse().or_else(|_| arguments.commit.resolve(&repo))?;
        call.change(&repo, &RevertChanges::new(commit, expected), |done| {
            let (paths, index) = (&done.paths, done.snapshot.index);
            let note = match paths.is_empty() {
                true => "Nothing is left to revert.",
                false => "Review it, then commit with commit_changes.",
            };
            let details = Details {
                action: Self::NAME,
                commit,
                head: done.snapshot.head,
                index,
                staged_paths: shapes::listed(paths),
                paths_complete: paths.len() <= shapes::LISTED_PATHS,
                note,
            };
            let staged = match paths.is_empty() {
                true => String::new(),
                false => format!("Staged the inverse in {}. ", shapes::quoted_paths(paths)),
            };
            Reply::new(format!("{staged}{note} expectedIndex is now {index}."), details)
        })
    }
}
