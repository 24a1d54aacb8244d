//! Whether a branch that lands may go, with its worktree.

use branchme_git::merge_queue::Tried;
use branchme_git::{RunningProcess, processes_in};

use super::IntegrateBranches;
use crate::ops::{RemoveWorktree, RemoveWorktreeAndBranch, Removed, RetireBranch};
use crate::{AbsolutePath, BranchName, Code, Error, Operation, Repo, Result, text};

impl IntegrateBranches {
    /// Refuses if the branch has moved on since it was tried, or its removal would lose something.
    pub(super) fn removal(
        &self,
        repo: &Repo,
        tried: &Tried,
        target: &BranchName,
    ) -> Result<RemoveWorktreeAndBranch> {
        let Tried { branch, head, .. } = tried;
        if repo.require_branch(branch)? != *head {
            return Err(Error::new(
                Code::NotMerged,
                format_args!("{branch} has changed since it was merged"),
            ));
        }
        if let Some(why) = repo.lineage()?.long_lived(branch)? {
            return Err(why.refusal(branch));
        }
        repo.policy().judge_moves(std::slice::from_ref(branch))?;
        let holder = repo.worktree_with(branch)?.map(|holder| AbsolutePath::new(holder.path));
        let holder = holder.transpose()?;
        holder.iter().try_for_each(require_unused)?;
        // As in a landing, ignored files go too and are kept for undo. Any setup makes some.
        let worktree = holder.map(|root| RemoveWorktree::new(root).delete_ignored(true));
        worktree.as_ref().map(|it| it.plan(repo)).transpose()?;
        // We have just squashed it ourselves, which is better proof than a search could find.
        let retirement = RetireBranch::new(branch.clone(), *head, target.clone());
        Ok(RemoveWorktreeAndBranch::new(
            worktree,
            if self.squash { retirement.landed() } else { retirement },
        ))
    }
}

/// An agent that has committed may still be at work. The caller's own shell doesn't count.
fn require_unused(root: &AbsolutePath) -> Result<()> {
    let is_callers = std::env::current_dir().is_ok_and(|folder| folder.starts_with(root.as_str()));
    match processes_in(root.as_std_path()).first().filter(|_| !is_callers) {
        Some(RunningProcess { name, pid, .. }) => Err(Error::new(
            Code::BranchOccupied,
            format_args!("{name} (process {pid}) works in {root}"),
        )),
        None => Ok(()),
    }
}

/// A warning that names the ignored files which only an undo still has.
pub(super) fn kept_files(
    Removed { worktree, ignored, unsaved, kept, .. }: &Removed,
) -> Option<String> {
    let files = Vec::from_iter(ignored.iter().filter(|it| !unsaved.contains(&it.to_string())));
    let listed = text::enumerate(files.iter().take(5), files.len());
    (kept.is_some() && !files.is_empty()).then(|| {
        format!("the ignored {listed} went with {}; an undo brings that back", worktree.path)
    })
}
