use super::{given, parsed};
use crate::ops::managed::{CreateManaged, Mode, SetupScript};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// a-z, 0-9, hyphens
    name: String,
    mode: ModeName,
    repo_path: Option<String>,
    /// Not for existing-branch
    base_ref: Option<String>,
    /// Not for detached
    branch: Option<String>,
    /// Only after the user's review
    #[serde(default)]
    setup_hook_approved: bool,
    setup_hook_id: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ModeName {
    NewBranch,
    ExistingBranch,
    Detached,
}

impl Arguments {
    fn request(&self) -> Result<CreateManaged> {
        let (branch, base) = (self.branch.as_ref(), self.base_ref.as_ref());
        let mode = match self.mode {
            ModeName::NewBranch => {
                Mode::NewBranch(parsed("branch", branch)?, parsed("baseRef", base)?)
            }
            ModeName::ExistingBranch if given(base).is_some() => {
                return Err(Error::invalid("the mode existing-branch takes no baseRef"));
            }
            ModeName::ExistingBranch => Mode::ExistingBranch(parsed("branch", branch)?),
            ModeName::Detached if given(branch).is_some() => {
                return Err(Error::invalid("the mode detached takes no branch"));
            }
            ModeName::Detached => Mode::Detached(parsed("baseRef", base)?),
        };
        let mut request = CreateManaged::new(parsed("name", Some(&self.name))?, mode);
        let approved = given(self.setup_hook_id.as_ref()).filter(|_| self.setup_hook_approved);
        request.approved_script = approved.map(str::parse).transpose()?;
        Ok(request)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_path: String,
    worktree_path: String,
    mode: &'static str,
    base_ref: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<BranchName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    head: Option<ObjectId>,
    setup_hook: SetupHook,
    /// `unavailable`, unless the Pi extension has made it `scheduled`.
    migration_status: &'static str,
    migration_command: String,
    migration_reason: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum SetupHook {
    Completed(SetupScript),
    Skipped,
}

pub(super) struct WorktreeCreateTool;

impl Tool for WorktreeCreateTool {
    const NAME: &'static str = "worktree_create";
    const DESCRIPTION: &'static str = "Make a named worktree under Pi's root and run the project's setup. In Pi the session moves there. Call it alone.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = CreateManaged::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let (repo, request) =
            (super::repository(call, arguments.repo_path.as_ref())?, arguments.request()?);
        call.change(&repo, &request, |made| {
            let (worktree, (mode, branch, base)) = (&made.created.worktree, request.mode.parts());
            let target = json!({ "repoPath": made.main, "worktreePath": worktree.path });

            let details = Details {
                repo_path: made.main.to_string(),
                worktree_path: worktree.path.to_string(),
                mode,
                base_ref: base.to_owned(),
                branch: branch.cloned(),
                head: worktree.head.commit,
                setup_hook: made.script.map_or(SetupHook::Skipped, SetupHook::Completed),
                migration_status: "unavailable",
                migration_command: format!("/worktree:migrate {target}"),
                migration_reason: "only a persistent Pi session can move",
            };
            let text = format!(
                "Worktree {} is ready on {}.",
                shapes::quoted_path(&worktree.path),
                worktree.head
            );
            Reply::new(text, details)
        })
    }
}
