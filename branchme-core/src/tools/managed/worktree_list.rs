use super::{times, without_nulls};
use crate::ops::managed::{ListManaged, Managed};
use crate::tools::prelude::*;

const PAGE: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    repo_path: Option<String>,
    /// Cursor from the page before
    after: Option<String>,
}

impl Tool for Arguments {
    const NAME: &'static str = "worktree_list";
    const DESCRIPTION: &'static str = "List the worktrees that worktree_create made, newest first.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = &[Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = super::repository(call, self.repo_path.as_ref())?;
        let all = call.answer(&repo, &ListManaged::default())?;
        let (page, next) = shapes::page_after(&all, self.after.as_deref(), PAGE, |managed| {
            managed.worktree.path.as_str()
        })?;
        let line = |Managed { worktree, created_at, .. }: &Managed| {
            let missing = if worktree.is_missing { ", folder missing" } else { "" };
            format!(
                "{} on {}, made {created_at:.0}{missing}",
                shapes::quoted_path(&worktree.path),
                worktree.head
            )
        };
        let text =
            shapes::page(text::count(all.len(), "managed worktree"), page.iter().map(line), next);
        let worktrees = Vec::from_iter(page.iter().map(wire));
        let details =
            json!({ "repoPath": repo.main_worktree().path, "worktrees": worktrees, "next": next });
        Ok(Reply::new(text, without_nulls(details)))
    }
}

fn wire(managed: &Managed) -> Value {
    let worktree = &managed.worktree;
    let locked = worktree
        .lock
        .as_ref()
        .map(|reason| if reason.is_empty() { json!(true) } else { json!(reason) });
    let known = json!({
        "path": worktree.path,
        "head": worktree.head.commit,
        "branch": worktree.head.branch,
        "detached": worktree.is_detached(),
        "bare": worktree.is_bare,
        "locked": locked,
        "missing": worktree.is_missing.then_some(true),
    });
    without_nulls(known.merge([times(managed)]))
}
