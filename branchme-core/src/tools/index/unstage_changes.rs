use super::expected::IndexEdit;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Arguments(IndexEdit);

impl Tool for Arguments {
    const NAME: &'static str = "unstage_changes";
    const DESCRIPTION: &'static str = "Unstage 1-25 exact files, keeping their edits. expectedHead (null before the first commit) and expectedIndex come from git_status.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        self.0.run(call, ops::UnstageChanges::new, "Unstaged")
    }
}
