use branchme_git::Carry;
use branchme_git::ops::FetchRemote;
use branchme_git::{
    AbsolutePath, Base, BranchName, Code, Driver, Error, Host, Lock, Operation, Plan, Receipt,
    RemoteName, Repo, Result, Revision, Step, Toolset, Transaction,
};
use serde_json::json;

use super::enter::{Entered, moving, plan_carry};
use super::state::LayoutWorktree;
use crate::create::Site;
use crate::layout::Layout;
use crate::provision::setup::Setup;
use crate::{Checkout, CreateWorktree, Created};

/// Makes the worktree `<root>/<branch>`, links and copies into it, and runs `postCreate` and
/// `branchme.setup`.
///
/// It checks out the local branch if there is one. Otherwise it tracks the remote's branch of that
/// name, or starts a new branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CreateInLayout {
    /// The branch.
    pub branch: BranchName,
    /// Where a new branch starts; `None` for the base branch.
    pub from: Option<Revision>,
    /// Whether the uncommitted changes of the caller's worktree move there.
    pub move_changes: bool,
    /// The remote whose branch of that name it follows; `None` for whichever has one.
    pub remote: Option<RemoteName>,
    /// Whether to run neither `postCreate` nor `branchme.setup`.
    pub skips_setup: bool,
}

#[derive(Debug)]
pub struct Work {
    layout: Layout,
    create: CreateWorktree,
    site: Site,
}

impl CreateInLayout {
    /// A worktree for `branch`.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, from: None, move_changes: false, remote: None, skips_setup: false }
    }

    fn path(&self, layout: &Layout) -> Result<AbsolutePath> {
        let path = AbsolutePath::new(layout.root.join(self.branch.as_str()))?;
        if path.resolved()? == *path {
            return Ok(path);
        }
        Err(Error::new(Code::InvalidDestination, format_args!("{path} goes through a link"))
            .with_hint("Choose another branch name."))
    }

    fn request(&self, repo: &Repo, layout: &Layout) -> Result<CreateWorktree> {
        let branch = self.branch.clone();
        let mut create =
            CreateWorktree::new(self.path(layout)?, Checkout::ExistingBranch(branch.clone()));
        (create.takes_empty_folder, create.provision, create.skips_setup) = (true, true, true);
        let exists = repo.find_branch(&branch)?.is_some();
        let remote = match &self.remote {
            None if exists => repo.require_remote(None).ok(),
            None => repo.remote_namesake(&branch)?.map(|(remote, _)| remote),
            named => named.clone(),
        };
        let published =
            remote.as_ref().map(|remote| repo.find_ref(&repo.mirror_of(remote, &branch)));
        let published = published.transpose()?.flatten();
        // `git clone --bare` makes local branches that have no upstream.
        if published.is_some() && repo.upstream(&branch).is_none() {
            create.upstream = remote.zip(Some(branch.clone()));
        }
        if !exists {
            let base = match (published, &self.from) {
                (Some(found), _) => Base::Commit(found.target),
                (None, Some(from)) => from.clone().into(),
                (None, None) => layout.settings.base_branch.parse()?,
            };
            create.checkout = Checkout::NewBranch(branch, base);
        }
        Ok(create)
    }
}

impl Operation for CreateInLayout {
    const NAME: &'static str = super::TOOL;
    const TOOLSET: Toolset = Toolset::Bare;
    type Work = Work;
    type Outcome = Entered;

    fn fetch_first(&self, driver: &Driver<'_>, repo: &Repo) -> Vec<String> {
        let is_wanted = Layout::of(repo).is_some_and(|layout| layout.settings.fetch_before_create);
        let fetched = is_wanted.then(|| driver.run(repo, &FetchRemote::new(None, true)));
        Vec::from_iter(fetched.and_then(Result::err).map(|error| format!("not fetched: {error}")))
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let path = self.path(&Layout::require_valid(repo)?)?;
        let mut locks = CreateWorktree::new_branch(path, self.branch.clone()).locks(repo)?;
        locks.extend(Lock::worktree(repo).ok().filter(|_| self.move_changes));
        Ok(locks)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let layout = Layout::require_valid(repo)?;
        repo.require_unoccupied(&self.branch).map_err(|error| {
            let call = json!({ "action": "use", "branch": self.branch });
            error.with_hint(format_args!("Call worktree {call}."))
        })?;
        let create = self.request(repo, &layout)?;
        let plan = create.plan(repo)?;
        let carry = if self.move_changes {
            plan_carry(&layout, repo, plan.work().head.commit)?
        } else {
            None
        };
        let exists =
            matches!(create.checkout, Checkout::ExistingBranch(_)) || create.upstream.is_some();
        let unused = self.from.as_ref().filter(|_| exists);
        let setup = if self.skips_setup { Setup::default() } else { Setup::of(repo)? };
        Ok(setup
            .declare(repo, Some(&self.branch), plan.and(moving(repo, carry.as_ref())))?
            .warning(unused.map(|from| {
                format!("{} exists already, so it did not start from {from}", self.branch)
            }))
            .warning(layout.unknown_keys.clone())
            .touching(carry.as_ref().map(Carry::departure))
            .map(|site| Work { layout, create, site: site.carrying(carry) }))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        work.create.apply(tx, &mut work.site)
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Entered> {
        let Created { worktree, provisioned, moved, start, .. } =
            work.create.verify(repo, &work.site)?;
        Ok(Entered {
            worktree: LayoutWorktree::of(&work.layout, repo, &worktree),
            provisioned,
            moved,
            start,
        })
    }

    fn follow_up(
        &self,
        host: &dyn Host,
        repo: &Repo,
        receipt: &mut Receipt<Entered>,
    ) -> Result<()> {
        host.progress(Self::NAME, Step::Script);
        let there = repo.open_worktree(&receipt.outcome.worktree.path)?;
        Setup::of(repo)?.run(&there, host, &mut receipt.warnings)
    }
}
