use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    new_name: BranchName,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    previous_name: BranchName,
    branch: BranchName,
    head: ObjectId,
    /// The branches that are based on it.
    children: Vec<BranchName>,
}

pub(super) struct RenameBranchTool;

impl Tool for RenameBranchTool {
    const NAME: &'static str = "rename_branch";
    const DESCRIPTION: &'static str = "Rename a local branch. Its settings and children go along.";
    const EFFECTS: &'static [Effect] = ops::RenameBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(
        &self,
        call: &Call<'_>,
        Arguments { branch_name, new_name }: Arguments,
    ) -> Result<Response<Details>> {
        let request = ops::RenameBranch::new(branch_name.clone(), new_name.clone());
        call.change(&call.select(None)?, &request, |ops::Renamed { head, children, .. }| {
            let mut text = format!("Renamed {} to {}.", quoted(&branch_name), quoted(&new_name));
            if !children.is_empty() {
                let children =
                    text::enumerate(children.iter().take(20).map(quoted), children.len());
                text += &format!(" It is still the base of {children}.");
            }
            let (action, children) = (Self::NAME, shapes::listed(&children));
            Reply::new(
                text,
                Details { action, previous_name: branch_name, branch: new_name, head, children },
            )
        })
    }
}
