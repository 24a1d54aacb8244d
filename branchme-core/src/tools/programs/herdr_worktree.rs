use crate::herdr::{
    Checkout, CreateWorkspace, ListWorkspaces, Listing, OpenWorkspace, Opened, RemoveWorkspace,
    Target, View,
};
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    operation: Operation,
    branch: Option<BranchName>,
    base: Option<Revision>,
    path: Option<AbsolutePath>,
    label: Option<String>,
    /// Moves the user's view
    focus: Option<bool>,
    workspace: Option<String>,
    /// Drops uncommitted work
    force: Option<bool>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    List,
    Create,
    Open,
    Remove,
}

impl Tool for Arguments {
    const NAME: &'static str = "herdr_worktree";
    const DESCRIPTION: &'static str = "Worktrees as Herdr workspaces. list; create {branch, base?, path?, label?, focus?}; open {path or branch, label?, focus?}; remove {workspace, force?}.";
    const NOTE: Option<&'static str> = Some(
        "This is a Herdr pane: make, open and remove worktrees with herdr_worktree, not with herdr or git worktree in a shell.",
    );
    const TOOLSET: Toolset = Toolset::Herdr;
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Change, Effect::Destroy];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.here()?;
        if matches!(self.operation, Operation::Open) && self.path.is_some() == self.branch.is_some()
        {
            return Err(Error::invalid("the operation \"open\" takes either path or branch"));
        }
        super::require_fields(
            &self,
            match self.operation {
                Operation::List => "",
                Operation::Create => "branch base? path? label? focus?",
                Operation::Open if self.path.is_some() => "path label? focus?",
                Operation::Open => "branch label? focus?",
                Operation::Remove => "workspace force?",
            },
        )?;
        let view =
            View::new(self.label.as_deref().map(str::parse).transpose()?, self.focus == Some(true));
        let mut reply = match (self.operation, self.branch, self.path, self.workspace) {
            (Operation::Create, Some(branch), path, _) => {
                let mut request = CreateWorkspace::new(branch);
                (request.base, request.path, request.view) = (self.base.unwrap_or_else(Revision::head), path, view);
                call.change(&repo, &request, opened)
            }
            (Operation::Open, Some(branch), ..) => call.change(&repo, &OpenWorkspace::new(Target::Branch(branch), view), opened),
            (Operation::Open, _, Some(path), _) => call.change(&repo, &OpenWorkspace::new(Target::Path(path), view), opened),
            (Operation::Remove, .., Some(id)) => {
                call.change(&repo, &RemoveWorkspace::new(id.parse()?, self.force == Some(true)), |removed| {
                    let text = format!("{}\nWorkspace {id} is closed, and the branch remains.", shapes::removal(&removed));
                    let worktree = removed.worktree;
                    Reply::new(text, json!({ "workspaceId": id, "path": worktree.path, "branch": worktree.head.branch, "kept": shapes::kept_object(&removed.kept) }))
                })
            }
            _ => call.read(&repo, &ListWorkspaces::default(), listed),
        }?;
        reply.details["operation"] = json!(self.operation);
        Ok(reply)
    }
}

fn opened(Opened { workspace, root_pane, worktree, already_open, .. }: Opened) -> Reply {
    let verb = if already_open { "was open already" } else { "is open" };
    let text = format!(
        "Worktree {} {verb} as workspace {}.",
        shapes::quoted_path(&worktree.path),
        quoted(&workspace.workspace_id)
    );
    Reply::new(
        text,
        json!({
            "workspaceId": workspace.workspace_id,
            "paneId": root_pane.pane_id,
            "label": workspace.label,
            "path": worktree.path,
            "branch": worktree.branch,
            "alreadyOpen": already_open,
        }),
    )
}

fn listed(Listing { source, worktrees, .. }: Listing) -> Reply {
    let line = |listed: &Checkout| {
        let unnamed = if listed.is_bare { "bare" } else { "detached" };
        let head = listed
            .branch
            .as_ref()
            .map_or(unnamed.to_owned(), |branch| format!("on {}", quoted(branch)));
        let workspace = listed
            .open_workspace_id
            .as_ref()
            .map_or("no workspace".to_owned(), |id| format!("workspace {}", quoted(id)));
        let missing = if listed.is_prunable { ", folder missing" } else { "" };
        format!("{} {head}, {workspace}{missing}", shapes::quoted_path(&listed.path))
    };
    let wire = |listed: &Checkout| {
        json!({
            "path": listed.path,
            "branch": listed.branch,
            "workspaceId": listed.open_workspace_id,
            "bare": listed.is_bare,
            "detached": listed.is_detached,
            "prunable": listed.is_prunable,
            "linked": listed.is_linked_worktree,
        })
    };
    let text =
        shapes::page(text::count(worktrees.len(), "worktree"), worktrees.iter().map(line), None);
    let details = json!({ "repoRoot": source.repo_root, "worktrees": Vec::from_iter(worktrees.iter().map(wire)) });
    Reply::new(text::bound(text, super::TEXT_LIMIT), details)
}
