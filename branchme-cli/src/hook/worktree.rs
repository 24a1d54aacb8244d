//! Claude Code's own worktrees, made and removed through our operations.

use branchme_core::ops::{self, Checkout, CreateWorktree, RemoveWorktree, RetireBranch};
use branchme_core::{AbsolutePath, Base, BranchName, Code, Result, Session};
use camino::Utf8PathBuf;

use crate::ui;

/// As Claude Code names the branches itself.
const PREFIX: &str = "worktree-";

/// A name that was used before gets its worktree, or at least its branch, again.
pub(super) fn create(session: &Session, name: &str) -> Result<Utf8PathBuf> {
    let (repo, branch) = (session.repo()?, format!("{PREFIX}{name}").parse::<BranchName>()?);
    if let Some(worktree) =
        repo.worktree_with(&branch)?.filter(|found| !found.is_missing && !found.is_half_made())
    {
        return Ok(worktree.path);
    }
    let path = ops::default_path(&repo, &branch)?;
    let create =
        |checkout| session.run(&CreateWorktree::new(path.clone(), checkout).provision(true));
    let created = match create(Checkout::NewBranch(branch.clone(), Base::Head)) {
        Err(error) if error.code() == Code::BranchExists => {
            create(Checkout::ExistingBranch(branch))?
        }
        created => created?,
    };
    created.warnings.iter().for_each(ui::warn);
    Ok(created.outcome.worktree.path)
}

/// Nobody is there to consent, so a worktree that holds anything of its own stays.
pub(super) fn remove(session: &Session, path: AbsolutePath) -> Result<()> {
    let main = session.moved_to(path.clone()).repo().or_else(|_| session.repo())?.main_worktree();
    let outside = session.moved_to(AbsolutePath::new(main.path)?);
    let head = outside.run(&RemoveWorktree::new(path))?.outcome.worktree.head;
    let ours = head.branch.filter(|branch| branch.as_str().starts_with(PREFIX)).zip(head.commit);
    let Some(((branch, commit), target)) = ours.zip(outside.repo()?.default_branch()?) else {
        return Ok(());
    };
    match outside.run(&RetireBranch::new(branch, commit, target)) {
        Err(kept) if RetireBranch::is_kept(&kept) => Ok(()),
        retired => retired.map(drop),
    }
}
