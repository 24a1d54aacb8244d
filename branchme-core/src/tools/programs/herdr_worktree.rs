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

#[derive(Serialize, JsonSchema)]
#[serde(tag = "operation", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum Details {
    List {
        repo_root: String,
        worktrees: Vec<Entry>,
    },
    Create(Workspace),
    Open(Workspace),
    Remove {
        workspace_id: String,
        path: String,
        branch: Option<BranchName>,
        kept: Option<shapes::Kept>,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    path: String,
    branch: Option<String>,
    workspace_id: Option<String>,
    bare: bool,
    detached: bool,
    prunable: bool,
    linked: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Workspace {
    workspace_id: String,
    pane_id: String,
    label: String,
    path: String,
    branch: Option<String>,
    already_open: bool,
}

pub(super) struct HerdrWorktreeTool;

impl Tool for HerdrWorktreeTool {
    const NAME: &'static str = "herdr_worktree";
    const DESCRIPTION: &'static str = "Worktrees as Herdr workspaces. list; create {branch, base?, path?, label?, focus?}; open {path or branch, label?, focus?}; remove {workspace, force?}.";
    const NOTE: Option<&'static str> = Some(
        "This is a Herdr pane: make, open and remove worktrees with herdr_worktree, not with herdr or git worktree in a shell.",
    );
    const TOOLSET: Toolset = Toolset::Herdr;
    const EFFECTS: &'static [Effect] =
        effects![ListWorkspaces, CreateWorkspace, OpenWorkspace, RemoveWorkspace];
    const REQUIRED_EFFECTS: &'static [Effect] = ListWorkspaces::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.here()?;
        if matches!(arguments.operation, Operation::Open)
            && arguments.path.is_some() == arguments.branch.is_some()
        {
            return Err(Error::invalid("the operation \"open\" takes either path or branch"));
        }
        super::require_fields(
            &arguments,
            match arguments.operation {
                Operation::List => "",
                Operation::Create => "branch base? path? label? focus?",
                Operation::Open if arguments.path.is_some() => "path label? focus?",
                Operation::Open => "branch label? focus?",
                Operation::Remove => "workspace force?",
            },
        )?;
        let view = View::new(
            arguments.label.as_deref().map(str::parse).transpose()?,
            arguments.focus == Some(true),
        );
        let open = |target, view| {
            call.change(&repo, &OpenWorkspace::new(target, view), |it| {
                opened(it).map(Details::Open)
            })
        };
        match (arguments.operation, arguments.branch, arguments.path, arguments.workspace) {
            (Operation::Create, Some(branch), path, _) => {
                let mut request = CreateWorkspace::new(branch);
                (request.base, request.path, request.view) =
                    (arguments.base.unwrap_or_else(Revision::head), path, view);
                call.change(&repo, &request, |it| opened(it).map(Details::Create))
            }
            (Operation::Open, Some(branch), ..) => open(Target::Branch(branch), view),
            (Operation::Open, _, Some(path), _) => open(Target::Path(path), view),
            (Operation::Remove, .., Some(id)) => {
                let request = RemoveWorkspace::new(id.parse()?, arguments.force == Some(true));
                call.change(&repo, &request, |done| removed(id, &done))
            }
            _ => call.read(&repo, &ListWorkspaces::default(), listed),
        }
    }
}

fn removed(id: String, removed: &ops::Removed) -> Reply<Details> {
    let text =
        format!("{}\nWorkspace {id} is closed, and the branch remains.", shapes::removal(removed));
    let details = Details::Remove {
        workspace_id: id,
        path: removed.worktree.path.to_string(),
        branch: removed.worktree.head.branch.clone(),
        kept: shapes::kept_object(&removed.kept),
    };
    Reply::new(text, details)
}

fn opened(Opened { workspace, root_pane, worktree, already_open, .. }: Opened) -> Reply<Workspace> {
    let verb = if already_open { "was open already" } else { "is open" };
    let text = format!(
        "Worktree {} {verb} as workspace {}.",
        shapes::quoted_path(&worktree.path),
        quoted(&workspace.workspace_id)
    );
    Reply::new(
        text,
        Workspace {
            workspace_id: workspace.workspace_id,
            pane_id: root_pane.pane_id,
            label: workspace.label,
            path: worktree.path.to_string(),
            branch: worktree.branch,
            already_open,
        },
    )
}

fn listed(Listing { source, worktrees, .. }: Listing) -> Reply<Details> {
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
    let entry = |listed: &Checkout| Entry {
        path: listed.path.to_string(),
        branch: listed.branch.clone(),
        workspace_id: listed.open_workspace_id.clone(),
        bare: listed.is_bare,
        detached: listed.is_detached,
        prunable: listed.is_prunable,
        linked: listed.is_linked_worktree,
    };
    let text =
        shapes::page(text::count(worktrees.len(), "worktree"), worktrees.iter().map(line), None);
    let details = Details::List {
        repo_root: source.repo_root.to_string(),
        worktrees: worktrees.iter().map(entry).collect(),
    };
    Reply::new(text::bound(text, super::TEXT_LIMIT), details)
}
