use super::expected::{Details, IndexEdit};
use crate::tools::prelude::*;

pub(super) struct UnstageChangesTool;

impl Tool for UnstageChangesTool {
    const NAME: &'static str = "unstage_changes";
    const DESCRIPTION: &'static str = "Unstage 1-25 exact files, keeping their edits. expectedHead (null before the first commit) and expectedIndex come from git_status.";
    const EFFECTS: &'static [Effect] = ops::UnstageChanges::EFFECTS;
    type Arguments = IndexEdit;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: IndexEdit) -> Result<Response<Details>> {
        arguments.run(call, Self::NAME, ops::UnstageChanges::new, "Unstaged")
    }
}
