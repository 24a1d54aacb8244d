use crate::journal::Change;
use crate::process::Command;
use crate::repo::Head;
use crate::{
    BranchName, Code, Error, Lock, Operation, Plan, Repo, Result, Transaction, verify_that,
};

/// Switches a checkout without uncommitted changes to an existing local branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChangeBranch {
    /// The branch to switch to.
    pub branch: BranchName,
}

/// A checkout that is on another branch now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Switched {
    /// Where it was.
    pub from: Head,
    /// Where it is.
    pub to: Head,
}

impl ChangeBranch {
    /// Switches to `branch`.
    pub fn new(branch: BranchName) -> Self {
        Self { branch }
    }
}

impl Operation for ChangeBranch {
    const NAME: &'static str = "change_branch";
    type Work = Switched;
    type Outcome = Switched;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?, Lock::branch(&self.branch)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Switched>> {
        let (branch, root, from) = (&self.branch, repo.root()?, repo.head()?);
        if from.branch.as_ref() == Some(branch) {
            let message = format_args!("{root} is on branch {branch} already");
            return Err(Error::new(Code::AlreadyOnBranch, message).with_fact("branch", branch));
        }
        let to = Head::on(branch, repo.require_branch(branch)?);
        repo.require_idle()?;
        repo.require_unoccupied(branch)?;
        let switch = Switched { from, to };
        let changes = switch.plan_checkout(repo)?;

        let detached_at = switch.from.commit.filter(|_| switch.from.branch.is_none());
        let stranded = match detached_at {
            Some(commit) if !repo.is_reachable(commit)? => Some(commit),
            _ => None,
        };
        let warning = stranded.map(|commit| {
            format!("commit {commit} is on no branch; it is kept until this operation expires")
        });
        Ok(Plan::new(format_args!("switch {root} to branch {branch}"), switch)
            .touching(changes)
            .pinning(detached_at)
            .warning(warning))
    }

    fn apply(&self, tx: &mut Transaction<'_>, _: &mut Switched) -> Result<()> {
        // `git switch` takes only the short name, and prefers the branch to a tag of that name.
        tx.run(git_switch(tx.repo()).args(["--", self.branch.as_str()])).map(drop)
    }

    fn verify(&self, repo: &Repo, switch: &Switched) -> Result<Switched> {
        switch.verify(repo)
    }
}

impl Switched {
    /// Checks that the files can follow `HEAD`, and declares both.
    pub(crate) fn plan_checkout(&self, repo: &Repo) -> Result<[Change; 2]> {
        repo.require_tracked_clean()?;
        let incoming = repo.tree_changes(self.from.commit, self.to.commit)?;
        repo.require_clear_way(&incoming)?;
        let scope = incoming.into_iter().map(|change| change.path);
        Ok([Change::head(repo, Some(self.to.clone()))?, Change::checkout(repo, scope)?])
    }

    pub(crate) fn verify(&self, repo: &Repo) -> Result<Self> {
        verify_that(
            repo.head()? == self.to,
            format_args!("{} is on {} at the planned commit", repo.location(), self.to),
        )?;
        Ok(self.clone())
    }
}

pub(crate) fn git_switch(repo: &Repo) -> Command {
    repo.git([
        "switch",
        "--quiet",
        "--no-guess",
        "--no-overwrite-ignore",
        "--no-recurse-submodules",
    ])
}
