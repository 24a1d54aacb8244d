use super::{Times, times};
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

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    repo_path: String,
    worktrees: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    head: Option<ObjectId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<BranchName>,
    detached: bool,
    bare: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    locked: Option<Locked>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    missing: bool,
    #[serde(flatten)]
    times: Times,
}

/// The reason for the lock, or `true` if none was given.
#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Locked {
    Reason(String),
    Unexplained(bool),
}

pub(super) struct WorktreeListTool;

impl Tool for WorktreeListTool {
    const NAME: &'static str = "worktree_list";
    const DESCRIPTION: &'static str = "List the worktrees that worktree_create made, newest first.";
    const TOOLSET: Toolset = Toolset::Managed;
    const EFFECTS: &'static [Effect] = ListManaged::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = super::repository(call, arguments.repo_path.as_ref())?;
        let all = call.answer(&repo, &ListManaged::default())?;
        let (page, next) = shapes::page_after(&all, arguments.after.as_deref(), PAGE, |managed| {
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
        let worktrees = Vec::from_iter(page.iter().map(entry));
        let details = Details {
            repo_path: repo.main_worktree().path.to_string(),
            worktrees,
            next: next.map(str::to_owned),
        };
        Ok(Reply::new(text, details).into())
    }
}

fn entry(managed: &Managed) -> Entry {
    let worktree = &managed.worktree;
    let locked = |reason: String| {
        if reason.is_empty() { Locked::Unexplained(true) } else { Locked::Reason(reason) }
    };
    Entry {
        path: worktree.path.to_string(),
        head: worktree.head.commit,
        branch: worktree.head.branch.clone(),
        detached: worktree.is_detached(),
        bare: worktree.is_bare,
        locked: worktree.lock.clone().map(locked),
        missing: worktree.is_missing,
        times: times(managed),
    }
}
