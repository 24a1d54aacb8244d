use super::sequence::{self, SequenceDetails};
use crate::ops::{AbortMerge, AbortSequence, ConcludeMerge, ContinueSequence, PausedMerge};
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

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Details {
    Merge(MergeDetails),
    Sequence(SequenceDetails),
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum MergeDetails {
    Concluded {
        #[serde(flatten)]
        merge: Merge,
        heads: Heads,
        parents: Parents,
        resolved_paths: Vec<shapes::PathObject>,
    },
    Aborted {
        #[serde(flatten)]
        merge: Merge,
        head: ObjectId,
        restoration: Restoration,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Merge {
    action: &'static str,
    request: Request,
    repo_root: String,
    branch: BranchName,
    merge_head: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Request {
    action: Action,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Heads {
    pub before: ObjectId,
    pub after: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Parents {
    first: ObjectId,
    second: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Restoration {
    clean_worktree: bool,
}

pub(super) struct ConcludeMergeTool;

impl Tool for ConcludeMergeTool {
    const NAME: &'static str = "conclude_merge";
    const DESCRIPTION: &'static str = "Go on with a paused merge, rebase, cherry-pick or revert. conclude stages the files that conflicted and commits, once no markers remain; abort drops the resolutions.";
    const EFFECTS: &'static [Effect] =
        effects![ConcludeMerge, AbortMerge, ContinueSequence, AbortSequence];
    const REQUIRED_EFFECTS: &'static [Effect] = ConcludeMerge::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let is_sequence = crate::workflows::is_in_a_sequence(&repo)?;
        match arguments.action {
            Action::Conclude if is_sequence => {
                call.change(&repo, &ContinueSequence::default(), |done| {
                    sequence::continued(&repo, &done)
                })
            }
            Action::Abort if is_sequence => call
                .change(&repo, &AbortSequence::default(), |done| sequence::aborted(&repo, &done)),
            Action::Conclude => {
                call.change(&repo, &ConcludeMerge::default(), |done| concluded(&repo, &done))
            }
            Action::Abort => {
                call.change(&repo, &AbortMerge::default(), |done| aborted(&repo, &done))
            }
        }
    }
}

fn merge(repo: &Repo, action: Action, merge: &PausedMerge) -> Merge {
    Merge {
        action: ConcludeMergeTool::NAME,
        request: Request { action },
        repo_root: repo.location().to_string(),
        branch: merge.branch.clone(),
        merge_head: merge.merge_head,
    }
}

impl Describe for ConcludeMerge {
    fn describe(&self, repo: &Repo, done: &Self::Outcome) -> Reply {
        concluded(repo, done).into_json()
    }
}

fn concluded(repo: &Repo, done: &ops::Concluded) -> Reply<Details> {
    let details = MergeDetails::Concluded {
        merge: merge(repo, Action::Conclude, &done.merge),
        heads: Heads { before: done.merge.head, after: done.commit },
        parents: Parents { first: done.merge.head, second: done.merge.merge_head },
        resolved_paths: shapes::path_objects(&done.resolved),
    };
    let text =
        format!("Committed the merge into {} as {}.", quoted(&done.merge.branch), done.commit);
    Reply::new(text, Details::Merge(details))
}

impl Describe for AbortMerge {
    fn describe(&self, repo: &Repo, done: &Self::Outcome) -> Reply {
        aborted(repo, done).into_json()
    }
}

fn aborted(repo: &Repo, done: &ops::Aborted) -> Reply<Details> {
    let details = MergeDetails::Aborted {
        merge: merge(repo, Action::Abort, &done.merge),
        head: done.merge.head,
        restoration: Restoration { clean_worktree: done.is_clean },
    };
    let text =
        format!("Aborted the merge; {} is at {}.", quoted(&done.merge.branch), done.merge.head);
    let edits = (!done.is_clean).then(|| "edits of files outside the merge remain".to_owned());
    Reply::new(text, Details::Merge(details)).warning(edits)
}
