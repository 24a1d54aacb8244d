use crate::journal::OperationId;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    operation_id: OperationId,
    /// Instead of undoing, copy its saved files to this new folder
    into: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Details {
    Undone {
        action: &'static str,
        undone_operation_id: OperationId,
        was_interrupted: bool,
        steps: Vec<String>,
        not_restored: Vec<String>,
    },
    Copied {
        action: &'static str,
        into: String,
        copied: usize,
    },
}

pub(super) struct UndoOperationTool;

impl Tool for UndoOperationTool {
    const NAME: &'static str = "undo_operation";
    const DESCRIPTION: &'static str = "Take back one change made by these tools, or roll back an interrupted one. Refuses if what it touched has moved since.";
    const EFFECTS: &'static [Effect] = effects![ops::UndoOperation, ops::CopySaved];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.here()?;
        if let Some(into) = arguments.into {
            let request = ops::CopySaved::new(arguments.operation_id, into);
            return call.change(&repo, &request, |copied| copy_reply(&copied));
        }
        let request = ops::UndoOperation::new(arguments.operation_id);
        call.change(&repo, &request, |undone| undo_reply(&request, &undone))
    }
}

impl Describe for ops::CopySaved {
    fn describe(&self, _: &Repo, copied: &Self::Outcome) -> Reply {
        copy_reply(copied).into_json()
    }
}

fn copy_reply(copied: &ops::Copied) -> Reply<Details> {
    let (files, into) = (text::count(copied.files, "file"), &copied.into);
    let details = Details::Copied {
        action: UndoOperationTool::NAME,
        into: into.to_string(),
        copied: copied.files,
    };
    let into = shapes::quoted_path(into);
    Reply::new(format!("Copied {files} into {into}. Nothing was undone."), details)
}

impl Describe for ops::UndoOperation {
    fn describe(&self, _: &Repo, undone: &Self::Outcome) -> Reply {
        undo_reply(self, undone).into_json()
    }
}

fn undo_reply(request: &ops::UndoOperation, undone: &ops::Undone) -> Reply<Details> {
    let id = &request.id;
    let details = Details::Undone {
        action: UndoOperationTool::NAME,
        undone_operation_id: id.clone(),
        was_interrupted: undone.was_interrupted,
        steps: undone.steps.clone(),
        not_restored: shapes::listed(&undone.not_restored),
    };
    let heading = match (undone.steps.is_empty(), undone.was_interrupted) {
        (true, _) => format!("Nothing of operation {id} is left to take back."),
        (false, true) => format!("Rolled back the interrupted operation {id}:"),
        (false, false) => format!("Undid operation {id}:"),
    };
    Reply::new(shapes::page(heading, undone.steps.iter().map(quoted), None), details)
}
