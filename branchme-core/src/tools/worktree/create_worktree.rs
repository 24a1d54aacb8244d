use crate::ops::{Checkout, CreateWorktree};
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Absolute, not existing yet
    worktree_path: AbsolutePath,
    branch_name: BranchName,
    branch_mode: BranchMode,
    /// For new: branch, origin/x, tag or id. Default: HEAD
    #[serde(skip_serializing_if = "Option::is_none")]
    base_ref: Option<Base>,
    /// Bring .worktreeinclude and shared env files
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    provision: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum BranchMode {
    New,
    Existing,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repo_root: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<Arguments>,
    verified: Verified,
    handoff: Handoff,
    // Only with `provision`.
    #[serde(flatten)]
    provisioned: Option<ops::Provisioned>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Verified {
    before: Before,
    after: After,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Before {
    source_path: String,
    source_branch: Option<BranchName>,
    source_detached: bool,
    source_head: Option<ObjectId>,
    canonical_worktree_path: String,
    branch_existed: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct After {
    worktree: shapes::Worktree,
    working_tree: shapes::WorkingTree,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Handoff {
    cwd: String,
    branch: Option<BranchName>,
    head: Option<ObjectId>,
    ready: bool,
    summary: String,
}

pub(super) struct CreateWorktreeTool;

impl Tool for CreateWorktreeTool {
    const NAME: &'static str = "create_worktree";
    const DESCRIPTION: &'static str = "Add a separate checkout for a task. Wait for the result, then work in its path. Copies no ignored files unless asked.";
    const EFFECTS: &'static [Effect] = CreateWorktree::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let branch = arguments.branch_name.clone();
        let checkout = match (arguments.branch_mode, arguments.base_ref.clone()) {
            (BranchMode::New, base) => Checkout::NewBranch(branch, base.unwrap_or(Base::Head)),
            (BranchMode::Existing, None) => Checkout::ExistingBranch(branch),
            (BranchMode::Existing, Some(_)) => {
                return Err(Error::invalid("baseRef goes only with branchMode \"new\""));
            }
        };
        let repo = call.here()?;
        let request = CreateWorktree::new(arguments.worktree_path.clone(), checkout)
            .provision(arguments.provision);
        call.change(&repo, &request, |created| reply(&request, Some(arguments), &repo, &created))
    }
}

impl Describe for CreateWorktree {
    fn describe(&self, repo: &Repo, created: &Self::Outcome) -> Reply {
        let arguments = |branch: &BranchName, branch_mode, base_ref| Arguments {
            worktree_path: self.path.clone(),
            branch_name: branch.clone(),
            branch_mode,
            base_ref,
            provision: self.provision,
        };
        let arguments = match &self.checkout {
            Checkout::NewBranch(branch, Base::Head) => {
                Some(arguments(branch, BranchMode::New, None))
            }
            Checkout::NewBranch(branch, base) => {
                Some(arguments(branch, BranchMode::New, Some(base.clone())))
            }
            Checkout::ExistingBranch(branch) => Some(arguments(branch, BranchMode::Existing, None)),
            // The tool has no arguments for a detached worktree.
            _ => None,
        };
        reply(self, arguments, repo, created).into_json()
    }
}

fn reply(
    request: &CreateWorktree,
    arguments: Option<Arguments>,
    repo: &Repo,
    created: &ops::Created,
) -> Reply<Details> {
    let (path, head) = (&created.worktree.path, &created.worktree.head);
    let on = head
        .branch
        .as_ref()
        .map_or("a detached HEAD".to_owned(), |branch| format!("branch {}", quoted(branch)));
    let summary = format!("Worktree {} is ready on {on}.", shapes::quoted_path(path));
    let start = created.start.as_ref().map(|it| format!(" It starts from {}.", quoted(&it.from)));
    let text = format!(
        "{summary}{} Work there, and pass its path as worktreePath.",
        start.unwrap_or_default()
    );
    let source = repo.head().unwrap_or_default();
    let details = Details {
        action: CreateWorktreeTool::NAME,
        repo_root: repo.location().to_string(),
        request: arguments,
        verified: Verified {
            before: Before {
                source_path: repo.location().to_string(),
                source_detached: source.branch.is_none(),
                source_branch: source.branch,
                source_head: source.commit,
                canonical_worktree_path: path.to_string(),
                branch_existed: matches!(request.checkout, Checkout::ExistingBranch(_)),
            },
            after: After {
                worktree: shapes::worktree(&created.worktree, repo),
                working_tree: shapes::working_tree(created.counts),
            },
        },
        handoff: Handoff {
            cwd: path.to_string(),
            branch: head.branch.clone(),
            head: head.commit,
            ready: true,
            summary,
        },
        provisioned: request.provision.then(|| created.provisioned.clone()),
    };
    let unclean = (!created.counts.is_clean() && created.moved.is_empty())
        .then(|| "a hook or filter left changes in the new worktree".to_owned());
    Reply::new(text, details).warning(unclean)
}
