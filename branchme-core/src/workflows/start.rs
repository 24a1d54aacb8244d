use camino::Utf8PathBuf;

use crate::ops::bare::{CreateInLayout, Entered, Layout};
use crate::ops::{Checkout, CreateWorktree, Created, default_path};
use crate::{
    AbsolutePath, Base, BranchName, Code, Receipt, Repo, Request, Result, Revision, Session,
};

/// Gives a branch a worktree that is ready to work in, and creates the branch if there is none.
///
/// The worktree gets the shared env files and what `.worktreeinclude` names. In a bare layout it
/// follows that layout's settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StartWork {
    /// The branch.
    pub branch: BranchName,
    /// Where a new branch starts; `None` for `HEAD`, or a bare layout's base branch.
    pub from: Option<Revision>,
    /// Where the worktree goes; `None` for its [usual place](default_path).
    pub path: Option<AbsolutePath>,
    /// Whether a worktree that has the branch already will do. Otherwise that is a refusal.
    pub resume: bool,
}

/// A worktree that is ready to work in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Started {
    /// Its root.
    pub path: Utf8PathBuf,
    /// Whether its branch was created.
    pub is_new_branch: bool,
    pub(crate) made: Made,
}

/// The operation that made the worktree, and its outcome.
#[derive(Clone, Debug)]
pub(crate) enum Made {
    Plain(Box<(CreateWorktree, Created)>),
    InLayout(Box<(CreateInLayout, Entered)>),
    Earlier,
}

impl StartWork {
    /// Starts work on `branch`, in its usual place.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, from: None, path: None, resume: false }
    }

    fn in_layout(&self, session: &Session, is_new_branch: bool) -> Result<Receipt<Started>> {
        let mut request = CreateInLayout::new(self.branch.clone());
        request.from = self.from.clone();
        Ok(session.run(&request)?.map(|entered| Started {
            path: entered.worktree.path.clone(),
            is_new_branch,
            made: Made::InLayout(Box::new((request, entered))),
        }))
    }

    fn create(&self, session: &Session, repo: &Repo, is_new: bool) -> Result<Receipt<Started>> {
        let branch = self.branch.clone();
        let path = self.path.clone().map_or_else(|| default_path(repo, &branch), Ok)?;
        let checkout = match &self.from {
            Some(from) => Checkout::NewBranch(branch, from.as_str().parse()?),
            None if is_new => Checkout::NewBranch(branch, Base::Head),
            None => Checkout::ExistingBranch(branch),
        };
        let mut request = CreateWorktree::new(path, checkout).provision(true);
        // A removed `feat/x` leaves the empty folder `feat`.
        request.takes_empty_folder = self.path.is_none();
        Ok(session.run(&request)?.map(|created| Started {
            path: created.worktree.path.clone(),
            is_new_branch: is_new,
            made: Made::Plain(Box::new((request, created))),
        }))
    }
}

impl Request for StartWork {
    type Outcome = Started;

    fn run_in(&self, session: &Session) -> Result<Receipt<Started>> {
        let (repo, branch) = (session.repo()?, &self.branch);
        let holder = self.resume.then(|| repo.worktree_with(branch)).transpose()?.flatten();
        if let Some(holder) = holder.filter(|it| !it.is_missing && !it.is_half_made()) {
            let started = Started { path: holder.path, is_new_branch: false, made: Made::Earlier };
            return Ok(Receipt::unchanged(started));
        }
        let is_new = repo.find_branch(branch)?.is_none();
        if self.path.is_none() && Layout::of(&repo).is_some() {
            return self.in_layout(session, is_new);
        }
        match self.create(session, &repo, is_new) {
            // The branch belonged to a half-made worktree, which the call has cleared away.
            Err(error) if error.code() == Code::BranchNotFound && !is_new => {
                self.create(session, &repo, true)
            }
            // It helps more to say where the branch is than that its usual folder is taken.
            Err(error) if error.code() == Code::DestinationExists && self.from.is_none() => {
                repo.require_unoccupied(branch).and(Err(error))
            }
            created => created,
        }
    }
}
