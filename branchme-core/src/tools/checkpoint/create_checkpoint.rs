use super::{LeftOutPath, left_out};
use crate::checkpoint::{CheckpointId, Taken};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    label: Option<String>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    checkpoint_id: CheckpointId,
    /// False if the newest checkpoint had the worktree as it is, and that is the one given.
    created: bool,
    /// How many uncommitted files it holds.
    files: usize,
    left_out: Vec<LeftOutPath>,
}

pub(super) struct CreateCheckpointTool;

impl Tool for CreateCheckpointTool {
    const NAME: &'static str = "create_checkpoint";
    const DESCRIPTION: &'static str =
        "Save the uncommitted work, with untracked and ignored files, for restore_checkpoint.";
    const EFFECTS: &'static [Effect] = ops::CreateCheckpoint::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.change(&repo, &ops::CreateCheckpoint::new(arguments.label), |taken| reply(&taken))
    }
}

impl Describe for ops::CreateCheckpoint {
    fn describe(&self, _: &Repo, taken: &Taken) -> Reply {
        reply(taken).into_json()
    }
}

fn reply(taken: &Taken) -> Reply<Details> {
    let (id, files) = (&taken.id, text::count(taken.files, "uncommitted file"));
    let text = match taken.is_new {
        true => format!("Took checkpoint {id}, with {files}."),
        false => format!("Nothing has changed since checkpoint {id}, which has {files}."),
    };
    let details = Details {
        action: CreateCheckpointTool::NAME,
        checkpoint_id: id.clone(),
        created: taken.is_new,
        files: taken.files,
        left_out: left_out(&taken.left_out),
    };
    Reply::new(text, details)
}
