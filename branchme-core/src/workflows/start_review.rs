use crate::ops::{FetchBranch, FetchForReview, StartWork, Started, StartedFrom};
use crate::{AbsolutePath, Base, BranchName, Receipt, RemoteName, Repo, Request, Result, Session};

/// [`StartWork`] on a pull request.
///
/// If GitHub says that its branch is in the same repository, the worktree is on that branch.
/// Otherwise it is on `pr-<number>`, which follows `refs/pull/<number>/head` and needs no token.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StartReview {
    /// The pull request.
    pub number: u64,
    /// Where the worktree goes; `None` for its usual place.
    pub path: Option<AbsolutePath>,
    /// Whether to run no setup command, and so none of the pull request's code.
    pub skips_setup: bool,
}

impl StartReview {
    /// Checks out pull request `number`.
    pub fn new(number: u64) -> Self {
        Self { number, path: None, skips_setup: false }
    }

    /// The pull request's branch, if it is open and no fork's.
    #[cfg(feature = "github")]
    fn own_branch(&self, session: &Session) -> Option<BranchName> {
        use crate::github::{PullRequestStatus, Which};

        let pull = session.read(&PullRequestStatus(Which::Number(self.number))).ok()??;
        (pull.is_open() && pull.head.repo() == pull.base.repo())
            .then(|| pull.head.branch.parse().ok())?
    }

    #[cfg(not(feature = "github"))]
    fn own_branch(&self, _: &Session) -> Option<BranchName> {
        None
    }
}

/// The remote that pull requests go to.
fn base_remote(repo: &Repo) -> Result<RemoteName> {
    #[cfg(feature = "github")]
    if let Some(remote) = crate::github::Site::of(repo).ok().and_then(|site| site.remote_in(repo)) {
        return Ok(remote);
    }
    repo.require_remote(Some(&"upstream".parse()?)).or_else(|_| repo.require_remote(None))
}

impl Request for StartReview {
    type Outcome = Started;

    fn run_in(&self, session: &Session) -> Result<Receipt<Started>> {
        let (repo, number) = (session.repo()?, self.number);
        let remote = base_remote(&repo)?;
        let is_known = repo.find_branch(&format!("pr-{number}").parse()?)?.is_some();
        // A local branch of that name may be other work.
        let is_usable = |branch: &BranchName| {
            repo.find_branch(branch).is_ok_and(|found| found.is_none())
                || repo.remote_upstream(branch) == Some((remote.clone(), branch.clone()))
        };
        let (branch, mut warnings) = match self.own_branch(session).filter(is_usable) {
            Some(branch) => {
                let fetch = FetchBranch::Named(Some(remote.clone()), branch.clone());
                let mut fetched = session.run(&fetch)?;
                let head = repo.mirror_of(&remote, &branch);
                let head = session.repo()?.find_ref(&head)?.map(|found| found.target);
                let is_elsewhere = repo.find_branch(&branch)?.is_some_and(|own| Some(own) != head);
                fetched.warnings.extend(
                    is_elsewhere
                        .then(|| format!("{branch} differs from the pull request; sync it")),
                );
                (format!("{remote}/{branch}").parse()?, fetched.warnings)
            }
            None => {
                let branch: BranchName = format!("pr-{number}").parse()?;
                let fetch =
                    FetchForReview::new(remote, format!("refs/pull/{number}/head"), branch.clone());
                (branch, session.run(&fetch)?.warnings)
            }
        };
        let start = StartWork {
            path: self.path.clone(),
            skips_setup: self.skips_setup,
            ..StartWork::new(branch)
        };
        let mut receipt = session.run(&start)?;
        if !is_known && repo.reopen()?.review_ref_of(&receipt.outcome.branch)?.is_some() {
            let head = session.repo()?.require_branch(&receipt.outcome.branch)?;
            receipt.outcome.from.get_or_insert(StartedFrom::Commit(head, Base::Commit(head)));
        }
        receipt.warnings.append(&mut warnings);
        Ok(receipt)
    }
}
