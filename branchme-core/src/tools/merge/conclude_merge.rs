use crate::ops::{AbortMerge, ConcludeMerge, PausedMerge};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    action: Action,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Action {
    Conclude,
    Abort,
}

impl Tool for Arguments {
    const NAME: &'static str = "conclude_merge";
    const DESCRIPTION: &'static str = "End a paused merge. conclude stages the files that conflicted and commits, once no markers remain; abort drops the resolutions.";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        match self.action {
            Action::Conclude => call.run(&repo, &ConcludeMerge::default()),
            Action::Abort => call.run(&repo, &AbortMerge::default()),
        }
    }
}

fn details(repo: &Repo, action: Action, status: &str, merge: &PausedMerge) -> Value {
    json!({
        "action": Arguments::NAME,
        "status": status,
        "request": { "action": action },
        "repoRoot": repo.location(),
        "branch": merge.branch,
        "mergeHead": merge.merge_head,
    })
}

impl Describe for ConcludeMerge {
    fn describe(&self, repo: &Repo, done: &Self::Outcome) -> Reply {
        let more = json!({
            "heads": { "before": done.merge.head, "after": done.commit },
            "parents": { "first": done.merge.head, "second": done.merge.merge_head },
            "resolvedPaths": shapes::path_objects(&done.resolved),
        });
        let text =
            format!("Committed the merge into {} as {}.", quoted(&done.merge.branch), done.commit);
        Reply::new(text, details(repo, Action::Conclude, "concluded", &done.merge).merge([more]))
    }
}

impl Describe for AbortMerge {
    fn describe(&self, repo: &Repo, done: &Self::Outcome) -> Reply {
        let more = json!({
            "head": done.merge.head,
            "restoration": {
                "verified": true,
                "headRestored": true,
                "branchPreserved": true,
                "operationStateCleared": true,
                "cleanWorktree": done.is_clean,
            },
        });
        let text =
            format!("Aborted the merge; {} is at {}.", quoted(&done.merge.branch), done.merge.head);
        let edits = (!done.is_clean).then(|| "edits of files outside the merge remain".to_owned());
        Reply::new(text, details(repo, Action::Abort, "aborted", &done.merge).merge([more]))
            .warning(edits)
    }
}
