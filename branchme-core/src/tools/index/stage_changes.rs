use super::expected::IndexEdit;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Arguments(IndexEdit);

impl Tool for Arguments {
    const NAME: &'static str = "stage_changes";
    const DESCRIPTION: &'static str = "Stage 1-25 exact files, deletions included. expectedHead (null before the first commit) and expectedIndex come from git_status.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        self.0.run(call, ops::StageChanges::new, "Staged")
    }
}
