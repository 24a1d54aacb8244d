use super::expected::{Details, IndexEdit};
use crate::tools::prelude::*;

pub(super) struct StageChangesTool;

impl Tool for StageChangesTool {
    const NAME: &'static str = "stage_changes";
    const DESCRIPTION: &'static str = "Stage 1-25 exact files, deletions included. expectedHead (null before the first commit) and expectedIndex come from git_status.";
    const EFFECTS: &'static [Effect] = ops::StageChanges::EFFECTS;
    type Arguments = IndexEdit;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: IndexEdit) -> Result<Response<Details>> {
        arguments.run(call, Self::NAME, ops::StageChanges::new, "Staged")
    }
}
