use crate::checkpoint::CheckpointId;
use crate::ops::{CopiedCheckpoint, CopyCheckpoint, Moment, RestoreCheckpoint, RestoredCheckpoint};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    checkpoint_id: CheckpointId,
    /// Files or folders; default all
    #[schemars(length(min = 1))]
    paths: Option<Vec<LiteralPath>>,
    /// Instead, copy them to this new folder
    into: Option<AbsolutePath>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Details {
    Restored {
        action: &'static str,
        checkpoint_id: CheckpointId,
        restored: Vec<RepoPath>,
        restored_count: usize,
        /// The files that were made since. Undo brings them back.
        removed: Vec<RepoPath>,
        removed_count: usize,
        /// The paths whose index entries were restored.
        staged: Vec<RepoPath>,
    },
    Copied {
        action: &'static str,
        checkpoint_id: CheckpointId,
        into: String,
        copied: usize,
    },
}

pub(super) struct RestoreCheckpointTool;

impl Tool for RestoreCheckpointTool {
    const NAME: &'static str = "restore_checkpoint";
    const DESCRIPTION: &'static str = "Take back what a shell command or edit did: put files back as a checkpoint has them. Moves no branch; can be undone.";
    const EFFECTS: &'static [Effect] = effects![RestoreCheckpoint, CopyCheckpoint];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        if arguments.paths.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("paths is empty")
                .with_hint("Name some files or folders, or leave paths out to restore all."));
        }
        let (at, paths) =
            (Moment::At(arguments.checkpoint_id), arguments.paths.unwrap_or_default());
        if let Some(into) = arguments.into {
            let request = CopyCheckpoint::new(at, paths, into);
            return call.change(&call.here()?, &request, |copied| copy_reply(&copied));
        }
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.change(&repo, &RestoreCheckpoint::new(at, paths), |restored| reply(&restored))
    }
}

impl Describe for RestoreCheckpoint {
    fn describe(&self, _: &Repo, restored: &RestoredCheckpoint) -> Reply {
        reply(restored).into_json()
    }
}

impl Describe for CopyCheckpoint {
    fn describe(&self, _: &Repo, copied: &CopiedCheckpoint) -> Reply {
        copy_reply(copied).into_json()
    }
}

fn reply(done: &RestoredCheckpoint) -> Reply<Details> {
    let RestoredCheckpoint { id, restored, removed, staged, .. } = done;
    let steps = [("Restored", restored), ("Removed", removed), ("Restored in the index", staged)];
    let steps = steps.into_iter().filter(|(_, paths)| !paths.is_empty());
    let steps = steps.map(|(verb, paths)| format!("{verb}: {}", shapes::quoted_paths(paths)));
    let heading = match done.is_empty() {
        true => format!("Nothing to restore from checkpoint {id}."),
        false => format!("Rewound to checkpoint {id}."),
    };
    let details = Details::Restored {
        action: RestoreCheckpointTool::NAME,
        checkpoint_id: id.clone(),
        restored: shapes::listed(restored),
        restored_count: restored.len(),
        removed: shapes::listed(removed),
        removed_count: removed.len(),
        staged: shapes::listed(staged),
    };
    Reply::new(shapes::page(heading, steps, None), details)
}

fn copy_reply(CopiedCheckpoint { id, copied, .. }: &CopiedCheckpoint) -> Reply<Details> {
    let (files, into) = (text::count(copied.files, "file"), shapes::quoted_path(&copied.into));
    let details = Details::Copied {
        action: RestoreCheckpointTool::NAME,
        checkpoint_id: id.clone(),
        into: copied.into.to_string(),
        copied: copied.files,
    };
    Reply::new(format!("Copied {files} of checkpoint {id} into {into}."), details)
}
