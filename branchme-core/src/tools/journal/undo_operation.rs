use crate::journal::OperationId;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    operation_id: OperationId,
    /// Instead of undoing, copy its saved files to this new folder
    into: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "undo_operation";
    const DESCRIPTION: &'static str = "Take back one change made by these tools, or roll back an interrupted one. Refuses if what it touched has moved since.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        match self.into {
            Some(into) => call.run(&call.here()?, &ops::CopySaved::new(self.operation_id, into)),
            None => call.run(&call.here()?, &ops::UndoOperation::new(self.operation_id)),
        }
    }
}

impl Describe for ops::CopySaved {
    fn describe(&self, _: &Repo, copied: &Self::Outcome) -> Reply {
        let (files, into) = (text::count(copied.files, "file"), &copied.into);
        let details = json!({ "action": Arguments::NAME, "into": into, "copied": copied.files });
        let into = shapes::quoted_path(into);
        Reply::new(format!("Copied {files} into {into}. Nothing was undone."), details)
    }
}

impl Describe for ops::UndoOperation {
    fn describe(&self, _: &Repo, undone: &Self::Outcome) -> Reply {
        let id = &self.id;
        let details = json!({
            "action": Arguments::NAME,
            "undoneOperationId": id,
            "wasInterrupted": undone.was_interrupted,
            "steps": undone.steps,
            "notRestored": Vec::from_iter(undone.not_restored.iter().take(shapes::LISTED_PATHS)),
        });
        let heading = match (undone.steps.is_empty(), undone.was_interrupted) {
            (true, _) => format!("Nothing of operation {id} is left to take back."),
            (false, true) => format!("Rolled back the interrupted operation {id}:"),
            (false, false) => format!("Undid operation {id}:"),
        };
        Reply::new(shapes::page(heading, undone.steps.iter().map(quoted), None), details)
    }
}
