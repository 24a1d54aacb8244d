use super::{given, parsed, without_nulls};
use crate::ops::managed::{CreateManaged, Mode};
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

impl Tool for Arguments {
    const NAME: &'static str = "worktree_create";
    const DESCRIPTION: &'static str = "Make a named worktree under Pi's root and run the project's setup. In Pi the session moves there. Call it alone.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let (repo, request) = (super::repository(call, self.repo_path.as_ref())?, self.request()?);
        call.change(&repo, &request, |made| {
            let (worktree, (mode, branch, base)) = (&made.created.worktree, request.mode.parts());
            let target = json!({ "repoPath": made.main, "worktreePath": worktree.path });
            let status = if made.script.is_some() { "completed" } else { "skipped" };
            let details = json!({
                "mode": mode,
                "baseRef": base,
                "branch": branch,
                "head": worktree.head.commit,
                "setupHook": json!({ "status": status }).merge([json!(made.script)]),
                "migrationStatus": "unavailable",
                "migrationCommand": format!("/worktree:migrate {target}"),
                "migrationReason": "only a persistent Pi session can move",
            });
            let text = format!(
                "Worktree {} is ready on {}.",
                shapes::quoted_path(&worktree.path),
                worktree.head
            );
            Reply::new(text, without_nulls(target.merge([details])))
        })
    }
}
