use camino::Utf8PathBuf;

use crate::ops::bare::{CreateInLayout, Entered, Layout};
use crate::ops::{BranchStart, Checkout, CreateWorktree, Created, default_path};
use crate::{
    AbsolutePath, Base, BranchName, Code, Error, ObjectId, Receipt, RemoteName, Repo, RepoPath,
    Request, Result, Revision, Session,
};

/// Gives a branch a worktree that is ready to work in, and creates the branch if there is none.
/// If a remote has a branch of that name, the new one follows it.
///
/// The worktree gets the shared env files, what `.worktreeinclude` names and its submodules, and
/// then `branchme.setup` runs there. In a bare layout it follows that layout's settings too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StartWork {
    /// The branch. A name such as `origin/fix` stands for `fix`, following that.
    pub branch: BranchName,
    /// Where a new branch starts; `None` for `HEAD`, or a bare layout's base branch.
    pub from: Option<Revision>,
    /// Where the worktree goes; `None` for its [usual place](default_path).
    pub path: Option<AbsolutePath>,
    /// Whether the uncommitted changes of the caller's worktree move to the new one.
    pub move_changes: bool,
    /// Whether to run no setup command.
    pub skips_setup: bool,
}

/// A worktree that is ready to work in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Started {
    /// Its root.
    pub path: Utf8PathBuf,
    /// Its branch.
    pub branch: BranchName,
    /// What the branch started from; `None` if it existed.
    pub from: Option<StartedFrom>,
    /// The paths whose changes moved there.
    pub moved: Vec<RepoPath>,
    pub(crate) made: Made,
}

/// What a new branch started from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StartedFrom {
    /// This remote's branch of the same name, which it follows.
    Remote(RemoteName),
    /// This commit, and the branch or revision that named it.
    Commit(ObjectId, Base),
}

impl StartedFrom {
    fn of(start: Option<&BranchStart>, repo: &Repo, branch: &BranchName) -> Option<Self> {
        let start = start?;
        Some(match repo.remote_upstream(branch) {
            Some((remote, _)) => Self::Remote(remote),
            None => Self::Commit(start.commit, start.from.clone()),
        })
    }
}

/// The operation that made the worktree, and its outcome.
#[derive(Clone, Debug)]
pub(crate) enum Made {
    Plain(Box<(CreateWorktree, Created)>),
    InLayout(Box<(CreateInLayout, Entered)>),
}

impl StartWork {
    /// Starts work on `branch`, in its usual place.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, from: None, path: None, move_changes: false, skips_setup: false }
    }

    /// The local name, and the remote that the caller has put before it.
    fn names(&self, repo: &Repo) -> Result<(BranchName, Option<RemoteName>)> {
        if repo.find_branch(&self.branch)?.is_none()
            && let Some((remote, branch)) = repo.split_remote(&self.branch)
        {
            if repo.remotes_with(&branch)?.contains(&remote) {
                return Ok((branch, Some(remote)));
            }
            if repo.default_remote() == Some(remote.as_str()) {
                let message =
                    format_args!("{remote} had no branch {branch} when it was last fetched");
                return Err(
                    Error::new(Code::RemoteBranchNotFound, message).with_fact("remote", remote)
                );
            }
        }
        Ok((self.branch.clone(), None))
    }

    /// The remote whose `branch` a new local one is to follow, and its commit there.
    fn followed(
        &self,
        repo: &Repo,
        branch: &BranchName,
        named: Option<RemoteName>,
    ) -> Result<Option<(RemoteName, ObjectId)>> {
        let from =
            self.from.as_ref().and_then(|from| repo.split_remote(&from.as_str().parse().ok()?));
        let remote = match (named, from) {
            (_, Some((remote, name))) if name == *branch => remote,
            _ if self.from.is_some() => return Ok(None),
            (Some(remote), _) => remote,
            (None, _) => return repo.remote_namesake(branch),
        };
        Ok(repo.find_ref(&repo.mirror_of(&remote, branch))?.map(|found| (remote, found.target)))
    }

    fn in_layout(
        &self,
        session: &Session,
        branch: BranchName,
        remote: Option<RemoteName>,
    ) -> Result<Receipt<Started>> {
        let mut request = CreateInLayout::new(branch.clone());
        (request.from, request.remote) = (self.from.clone(), remote);
        (request.move_changes, request.skips_setup) = (self.move_changes, self.skips_setup);
        let receipt = session.run(&request)?;
        let from = StartedFrom::of(receipt.outcome.start.as_ref(), &session.repo()?, &branch);
        Ok(receipt.map(|entered| Started {
            path: entered.worktree.path.clone(),
            branch,
            from,
            moved: entered.moved.clone(),
            made: Made::InLayout(Box::new((request, entered))),
        }))
    }

    fn create(&self, session: &Session, repo: &Repo, is_new: bool) -> Result<Receipt<Started>> {
        let (branch, remote) = self.names(repo)?;
        let path = self.path.clone().map_or_else(|| default_path(repo, &branch), Ok)?;
        let followed = is_new.then(|| self.followed(repo, &branch, remote)).transpose()?.flatten();
        let checkout = match (&followed, self.from.clone()) {
            (Some((_, commit)), _) => Checkout::NewBranch(branch.clone(), Base::Commit(*commit)),
            (None, Some(from)) => Checkout::NewBranch(branch.clone(), from.into()),
            (None, None) if is_new => Checkout::NewBranch(branch.clone(), Base::Head),
            (None, None) => Checkout::ExistingBranch(branch.clone()),
        };
        let mut request = CreateWorktree::new(path, checkout).provision(true);
        request.upstream = followed.map(|(remote, _)| (remote, branch.clone()));
        // A removed `feat/x` leaves the empty folder `feat`.
        request.takes_empty_folder = self.path.is_none();
        (request.move_changes, request.skips_setup) = (self.move_changes, self.skips_setup);
        let receipt = session.run(&request)?;
        let from = StartedFrom::of(receipt.outcome.start.as_ref(), &session.repo()?, &branch);
        Ok(receipt.map(|created| Started {
            path: created.worktree.path.clone(),
            branch,
            from,
            moved: created.moved.clone(),
            made: Made::Plain(Box::new((request, created))),
        }))
    }
}

impl Request for StartWork {
    type Outcome = Started;

    fn run_in(&self, session: &Session) -> Result<Receipt<Started>> {
        let repo = session.repo()?;
        let (branch, remote) = self.names(&repo)?;
        if self.path.is_none() && Layout::of(&repo).is_some() {
            return self.in_layout(session, branch, remote);
        }
        let is_new = repo.find_branch(&branch)?.is_none();
        match self.create(session, &repo, is_new) {
            // The branch belonged to a half-made worktree, which the call has cleared away.
            Err(error) if error.code() == Code::BranchNotFound && !is_new => {
                self.create(session, &repo, true)
            }
            // It helps more to say where the branch is than that its usual folder is taken.
            Err(error) if error.code() == Code::DestinationExists && self.from.is_none() => {
                repo.require_unoccupied(&branch).and(Err(error))
            }
            created => created,
        }
    }
}
