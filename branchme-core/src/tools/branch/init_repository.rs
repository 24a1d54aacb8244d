use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Default: main
    initial_branch: Option<BranchName>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    request: Request,
    repo_root: String,
    git_directory: String,
    initial_branch: BranchName,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Request {
    initial_branch: BranchName,
}

pub(super) struct InitRepositoryTool;

impl Tool for InitRepositoryTool {
    const NAME: &'static str = "init_repository";
    const DESCRIPTION: &'static str =
        "Make the working directory a new Git repository, with no commit.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let branch = arguments.initial_branch.map_or_else(|| "main".parse(), Ok)?;
        call.init(&ops::InitRepository::new(branch.clone()), |made| {
            let details = Details {
                action: Self::NAME,
                request: Request { initial_branch: branch.clone() },
                repo_root: made.root.to_string(),
                git_directory: made.git_dir.to_string(),
                initial_branch: branch.clone(),
            };
            Reply::new(
                format!(
                    "Made a repository in {} on branch {}.",
                    shapes::quoted_path(&made.root),
                    quoted(&branch)
                ),
                details,
            )
        })
    }
}
