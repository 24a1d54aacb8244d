//! A merge that starts from a fork point of our choosing, which `git merge` has no option for.
//!
//! After a squash or a rebase, one side has old commits and the other has their new versions.
//! Git's merge base lies before both, and so it sees a conflict wherever either side went on.

use crate::process::{Command, Output};
use crate::repo::{Head, Lineage, MergeForecast};
use crate::{BranchName, IoContext, ObjectId, Repo, Result};

/// A branch and its commit.
type Side<'a> = (&'a BranchName, ObjectId);

/// What merging the second side into the first would do, and the fork point that it starts from.
pub(crate) fn forecast(
    lineage: &Lineage<'_>,
    [ours, theirs]: [Side<'_>; 2],
) -> Result<(MergeForecast, Option<ObjectId>)> {
    let repo = lineage.repo();
    let plain = repo.forecast_merge(ours.1, theirs.1)?;
    for (holder, other) in [(ours, theirs), (theirs, ours)] {
        let point = replaced_in(lineage, holder, other, !plain.conflicts.is_empty())?;
        if let Some(point) = point {
            return Ok((repo.forecast_merge_from(point, ours.1, theirs.1)?, Some(point)));
        }
    }
    Ok((plain, None))
}

/// Whether the branch has commits of another task's. A clean merge of those could bring back what
/// their new versions have removed.
fn is_stacked(lineage: &Lineage<'_>, (branch, tip): Side<'_>) -> Result<bool> {
    let repo = lineage.repo();
    let parent = lineage.ancestors(&Head::on(branch, tip))?.into_iter().next();
    Ok(repo.base_record(branch).is_some_and(|record| !record.replaced.is_empty())
        || parent.is_some_and(|parent| lineage.long_lived_by_name(&parent.branch).is_none()))
}

/// The last commit of a task's branch that the `other` side has replaced.
fn replaced_in(
    lineage: &Lineage<'_>,
    side @ (branch, tip): Side<'_>,
    (other, other_tip): Side<'_>,
    has_conflicts: bool,
) -> Result<Option<ObjectId>> {
    if lineage.long_lived_by_name(branch).is_some() || lineage.repo().find_branch(branch)?.is_none()
    {
        return Ok(None);
    }
    if has_conflicts || is_stacked(lineage, side)? {
        let base = lineage.find(other)?.filter(|it| it.tip == other_tip && !it.is_called(branch));
        let fork = base.map(|base| lineage.fork(&Head::on(branch, tip), &base)).transpose()?;
        if let Some(point) = fork.and_then(|fork| fork.outdated) {
            return Ok(Some(point));
        }
    }
    match has_conflicts {
        true => lineage.merged_part(tip, other_tip),
        false => squashed_part(lineage, side, other_tip),
    }
}

/// The squashed part of a branch that has yet to take its squash in. Where it has since taken
/// something back, Git would see no change on its side, and cleanly keep the squashed version.
fn squashed_part(
    lineage: &Lineage<'_>,
    (branch, tip): Side<'_>,
    other: ObjectId,
) -> Result<Option<ObjectId>> {
    let repo = lineage.repo();
    let Some((part, shared)) =
        lineage.squashed_part(branch, tip, other)?.zip(repo.merge_base(tip, other)?)
    else {
        return Ok(None);
    };
    let has_caught_up = repo.merge_proof(part, shared)?.is_some();
    Ok((!has_caught_up).then_some(part))
}

/// Merges `theirs` into the checkout, which is at `ours`, and returns how the last command that it
/// has `attempt` run ended. As with `git merge`, a failure may leave the merge paused.
pub(crate) fn merge(
    repo: &Repo,
    source: &BranchName,
    fork_point: ObjectId,
    sides @ [_, theirs]: [ObjectId; 2],
    message: &str,
    attempt: impl Fn(Command) -> Result<Output>,
) -> Result<Output> {
    let staged = stage(repo, source, fork_point, sides, &attempt)?;
    if staged.is_success() || !repo.status()?.conflicts().is_empty() {
        for (name, content) in [("MERGE_MSG", message), ("MERGE_HEAD", &theirs.to_string())] {
            let file = repo.git_dir().join(name);
            std::fs::write(&file, format!("{content}\n")).doing("write", &file)?;
        }
    }
    if !staged.is_success() {
        return Ok(staged);
    }
    let commit = repo.git(["commit", "--quiet", "--no-edit", "--cleanup=whitespace"]);
    attempt(commit.config("rerere.enabled=false"))
}

/// The first half of [`merge`], which leaves the result or the conflicts in the index.
pub(crate) fn stage(
    repo: &Repo,
    source: &BranchName,
    fork_point: ObjectId,
    sides @ [_, theirs]: [ObjectId; 2],
    attempt: impl Fn(Command) -> Result<Output>,
) -> Result<Output> {
    let base = repo.base_at(fork_point, sides, &attempt)?;
    // A cherry-pick is a merge from the parent of its commit, whose subject labels the conflicts.
    let stand_in = attempt(repo.stand_in(theirs, &[base], source.as_str()))?.success()?;
    let pick = repo.git(["cherry-pick", "--no-commit", "--strategy=ort", "--no-rerere-autoupdate"]);
    let commit = ObjectId::from_git(&stand_in.stdout)?;
    attempt(pick.config("rerere.enabled=false").arg(commit.to_string()))
}
