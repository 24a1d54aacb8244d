//! When a push may replace commits on a remote.

use std::collections::HashSet;

use crate::repo::LongLived;
use crate::{BranchName, Code, Error, NextStep, ObjectId, RemoteName, Repo, Result};

pub(crate) const HOW_TO_REPLACE: &str = r#"to publish the new history, call push_branch {"replace": true} or run branchme push --replace"#;

/// Refuses unless `branch` may replace the remote's `destination`, which is at `tip`.
///
/// Any worktree's fetch moves a remote-tracking ref, so that is no sign that anyone has seen its
/// commits. Only the branch's own log is.
pub fn require_replaceable(
    repo: &Repo,
    branch: &BranchName,
    (remote, destination): (&RemoteName, &BranchName),
    tip: ObjectId,
) -> Result<()> {
    let lineage = repo.lineage()?;
    for name in [branch, destination] {
        if let Some(why) = lineage.long_lived(name)? {
            return Err(never_replaced(name, &why));
        }
    }
    if repo.remote_default_branch(remote)?.as_ref() == Some(destination) {
        return Err(never_replaced(destination, &LongLived::Trunk));
    }
    if has_contained(repo, branch, &repo.mirror_of(remote, destination), tip)? {
        return Ok(());
    }
    let message = format_args!("{remote} has commits on {destination} that {branch} has never had");
    Err(Error::new(Code::PushRejected, message)
        .with_next_step(NextStep::Sync)
        .with_fact("behind", destination))
}

pub(super) fn never_replaced(branch: &BranchName, why: &LongLived) -> Error {
    let refusal = why.refusal(branch);
    let (code, message) = (refusal.code(), format!("{refusal}, so it is never replaced"));
    refusal.reworded(code, message).with_next_step(NextStep::PushNewBranch)
}

/// A sync that was undone doesn't count, since nobody has looked at what it brought. What was
/// pushed from here, to the branch that `mirror` tracks, always does.
fn has_contained(repo: &Repo, branch: &BranchName, mirror: &str, commit: ObjectId) -> Result<bool> {
    let (log, mut seen) = (repo.reflog(&branch.full_ref())?, HashSet::new());
    let former = match repo.reflog(mirror)?.shows_a_push_of(commit) {
        true => log.entries().flat_map(|entry| [Some(entry.new), entry.old]).flatten().collect(),
        false => log.tips_not_undone(),
    };
    for tip in repo.find_branch(branch)?.into_iter().chain(former).filter(|it| seen.insert(*it)) {
        if repo.has_commit(tip)? && repo.is_ancestor(commit, tip)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The warning that a plain push of `branch` will be rejected, now that it is rewritten.
pub(crate) fn republishing(repo: &Repo, branch: &BranchName) -> Result<Option<String>> {
    let Ok((remote, destination)) = repo.push_destination(branch) else { return Ok(None) };
    let Some(pushed) = repo.find_ref(&repo.mirror_of(&remote, &destination))? else {
        return Ok(None);
    };
    if repo.is_ancestor(pushed.target, repo.require_branch(branch)?)? {
        return Ok(None);
    }
    Ok(match require_replaceable(repo, branch, (&remote, &destination), pushed.target) {
        Ok(()) => {
            Some(format!("{remote} has the commits from before the rebase; {HOW_TO_REPLACE}"))
        }
        Err(refusal) => Some(format!("a push will be rejected: {refusal}")),
    })
}
