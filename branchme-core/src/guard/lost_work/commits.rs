//! Judges the Git commands that move or delete a branch.

use serde_json::json;

use crate::guard::denial::{Denial, Judged};
use crate::guard::owner::Owner;
use crate::guard::paths::UNKNOWN;
use crate::ops::RetireBranch;
use crate::repo::Head;
use crate::text::quoted;
use crate::{BranchName, ObjectId, Repo, Revision};

/// Judges a move of `branch` to the revision `to`, or its deletion if `to` is `None`.
pub(super) fn judge(owner: &Owner, branch: &str, to: Option<&str>) -> Judged {
    let repo = &owner.repo;
    if branch.contains(UNKNOWN) {
        return Err(Denial("There is no telling which branches this would take, or what is only on them. Name them, or use git branch -d, which spares unmerged ones.".to_owned()));
    }
    let found = branch
        .parse::<BranchName>()
        .ok()
        .and_then(|branch| Some((repo.find_branch(&branch).ok()??, branch)));
    let Some((head, branch)) = found else { return Ok(()) };
    let target = to.and_then(|to| to.parse::<Revision>().ok()?.resolve(repo).ok());
    let mut earlier = owner.earlier.borrow_mut();
    let going = [&earlier.deleted[..], std::slice::from_ref(&branch)].concat();
    earlier.deleted.extend(to.is_none().then(|| branch.clone()));
    let Ok(Some(commit)) = repo.only_on(&going, head, target) else { return Ok(()) };
    if is_merged(repo, &branch, head, &going) {
        return Ok(());
    }
    let instead = match to {
        Some(_) => format!(
            "To take a commit's changes back, call revert_changes with commit {commit}; to replay the branch elsewhere, rebase_branch."
        ),
        None => {
            let target = RetireBranch::of(repo, &branch, false).ok().map(|request| request.target);
            let call = json!({ "branchName": branch, "expectedHead": head, "targetBranch": target, "force": false });
            format!(
                "Call retire_branch {call}, which accepts a squashed branch and can be undone; only the user can decide on force."
            )
        }
    };
    Err(Denial(format!(
        "Commit {} is only on {}, and would be lost. {instead}",
        commit.short(),
        quoted(&branch)
    )))
}

/// Whether the work of `branch` at `tip` is merged, even by a squash or a rebase, into a branch
/// that is not among those that are `going`.
pub(in crate::guard) fn is_merged(
    repo: &Repo,
    branch: &BranchName,
    tip: ObjectId,
    going: &[BranchName],
) -> bool {
    let merged = repo.lineage().and_then(|lineage| lineage.merged(&Head::on(branch, tip)));
    merged.is_ok_and(|merged| merged.is_some_and(|merged| !going.contains(&merged.target)))
}
