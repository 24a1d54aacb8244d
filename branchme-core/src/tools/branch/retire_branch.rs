use crate::ops::{RetireBranch, Retired};
use crate::repo::MergeProof;
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    /// Its commit id
    expected_head: Revision,
    /// Branch that must have its work
    target_branch: BranchName,
    /// Delete even if unmerged; only when the user says so
    force: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    mode: Mode,
    merge_proof: Option<MergeProof>,
    request: Arguments,
    verified: Verified,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Merged,
    ForcedUnmerged,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Verified {
    repository: Repository,
    refs: Refs,
    ancestry: Ancestry,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Repository {
    before: shapes::Repository,
    after: shapes::Repository,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Refs {
    before: RefsBefore,
    after: RefsAfter,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RefsBefore {
    retiring: Tip,
    target: Tip,
    expected_head: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RefsAfter {
    retiring: Name,
    target: Tip,
    target_head_preserved: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Name {
    branch_name: BranchName,
    full_ref: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tip {
    #[serde(flatten)]
    name: Name,
    head: ObjectId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ancestry {
    retiring_head: ObjectId,
    target_head: ObjectId,
    retiring_is_ancestor_of_target: bool,
}

pub(super) struct RetireBranchTool;

impl Tool for RetireBranchTool {
    const NAME: &'static str = "retire_branch";
    const DESCRIPTION: &'static str =
        "Delete a merged local branch that no worktree has. Remotes are not touched.";
    const EFFECTS: &'static [Effect] = RetireBranch::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.here()?;
        let request = RetireBranch::new(
            arguments.branch_name.clone(),
            arguments.expected_head.resolve_seen(&repo)?,
            arguments.target_branch.clone(),
        )
        .force(arguments.force);
        call.change(&repo, &request, |retired| reply(&request, &repo, &retired))
    }
}

impl Describe for RetireBranch {
    fn describe(&self, repo: &Repo, retired: &Self::Outcome) -> Reply {
        reply(self, repo, retired).into_json()
    }
}

fn reply(request: &RetireBranch, repo: &Repo, retired: &Retired) -> Reply<Details> {
    let relation = match retired.proof {
        Some(MergeProof::Ancestry) => "was merged into",
        Some(_) => "had all its changes in",
        None => "was NOT merged into",
    };
    let (branch, target) = (quoted(&request.branch), quoted(&retired.target.name));
    Reply::new(
        format!(
            "Deleted branch {branch} at {}, which {relation} {target}.{}",
            request.expected_head,
            shapes::handover(retired.children.iter().map(|(child, _)| child))
        ),
        details(request, repo, retired),
    )
}

fn details(request: &RetireBranch, repo: &Repo, retired: &Retired) -> Details {
    let (branch, target, head) = (&request.branch, &request.target, request.expected_head);
    let name =
        |branch: &BranchName| Name { branch_name: branch.clone(), full_ref: branch.full_ref() };
    let target_tip = |head| Tip {
        name: Name {
            branch_name: retired.target.name.clone(),
            full_ref: retired.target.full_ref(),
        },
        head,
    };
    Details {
        action: RetireBranchTool::NAME,
        mode: if retired.proof.is_some() { Mode::Merged } else { Mode::ForcedUnmerged },
        merge_proof: retired.proof,
        request: Arguments {
            branch_name: branch.clone(),
            expected_head: Base::Commit(head).to_revision(),
            target_branch: target.clone(),
            force: request.force,
        },
        verified: Verified {
            repository: Repository {
                before: shapes::repository(repo),
                after: shapes::repository(repo),
            },
            refs: Refs {
                before: RefsBefore {
                    retiring: Tip { name: name(branch), head },
                    target: target_tip(retired.target_before),
                    expected_head: head,
                },
                after: RefsAfter {
                    retiring: name(branch),
                    target: target_tip(retired.target_after),
                    target_head_preserved: retired.target_before == retired.target_after,
                },
            },
            ancestry: Ancestry {
                retiring_head: head,
                target_head: retired.target_before,
                retiring_is_ancestor_of_target: retired.proof == Some(MergeProof::Ancestry),
            },
        },
    }
}
