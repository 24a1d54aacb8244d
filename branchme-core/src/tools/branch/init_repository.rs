use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Default: main
    initial_branch: Option<BranchName>,
}

impl Tool for Arguments {
    const NAME: &'static str = "init_repository";
    const DESCRIPTION: &'static str =
        "Make the working directory a new Git repository, with no commit.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let branch = self.initial_branch.map_or_else(|| "main".parse(), Ok)?;
        call.init(&ops::InitRepository::new(branch.clone()), |made| {
            let details = json!({
                "action": Self::NAME,
                "request": { "initialBranch": branch },
                "repoRoot": made.root,
                "gitDirectory": made.git_dir,
                "initialBranch": branch,
                "bare": false,
                "unborn": true,
            });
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
