use std::time::Duration;

use branchme_git::Carry;
use branchme_git::ops::FetchRemote;
use branchme_git::process::Command;
use branchme_git::{
    AbsolutePath, Base, BranchName, Code, Driver, Error, Host, Lock, Operation, Plan, Receipt,
    RemoteName, Repo, Result, Revision, Step, Toolset, Transaction, finished, text,
};
use serde_json::json;

use super::enter::{Entered, moved, moving, plan_carry};
use super::state::LayoutWorktree;
use crate::create::Site;
use crate::layout::{self, Layout};
use crate::{Checkout, CreateWorktree, Provisioned};

const POST_CREATE_DEADLINE: Duration = Duration::from_secs(600);

/// Makes the worktree `<root>/<branch>`, links and copies into it, and runs `postCreate`.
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
}

#[derive(Debug)]
pub struct Work {
    layout: Layout,
    create: CreateWorktree,
    site: Site,
    carry: Option<Carry>,
    provisioned: Option<Provisioned>,
}

impl CreateInLayout {
    /// A worktree for `branch`.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, from: None, move_changes: false, remote: None }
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
        create.takes_empty_folder = true;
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
        let commands = layout.settings.post_create.iter();
        let plan = if commands.len() > 0 { plan.following_up() } else { plan };
        Ok(plan
            .and(moving(repo, carry.as_ref()))
            .and(commands.map(|command| format!("run {}", text::quoted(command))))
            .warning(unused.map(|from| {
                format!("{} exists already, so it did not start from {from}", self.branch)
            }))
            .warning(layout.unknown_keys.clone())
            .touching(carry.as_ref().map(Carry::departure))
            .map(|site| Work { layout, create, site, carry, provisioned: None }))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        // If the post-checkout hook fails, the worktree is complete and is still provisioned.
        let made = work.create.apply(tx, &mut work.site);
        let there = match tx.repo().open_worktree(&work.site.root) {
            Ok(there) => there,
            Err(missing) => return made.and(Err(missing)),
        };
        work.carry.as_ref().map_or(Ok(()), |carry| carry.arrive(tx, &there))?;
        let provisioned = layout::provisioner(tx.repo())?.provision(tx, &there);
        work.carry.as_ref().map_or(Ok(()), |carry| carry.depart(tx))?;
        work.provisioned = Some(provisioned);
        made
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Entered> {
        Ok(Entered {
            provisioned: finished(&work.provisioned)?,
            worktree: LayoutWorktree::of(
                &work.layout,
                repo,
                &work.create.verify(repo, &work.site)?.worktree,
            ),
            moved: moved(work.carry.as_ref()),
            start: work.site.start.clone(),
        })
    }

    /// A command that fails stops neither the others nor the call.
    fn follow_up(
        &self,
        host: &dyn Host,
        repo: &Repo,
        receipt: &mut Receipt<Entered>,
    ) -> Result<()> {
        let (root, environment) = (&receipt.outcome.worktree.path, repo.environment());
        let deadline = repo.settings()?.timeout.max(POST_CREATE_DEADLINE);
        for command in Layout::require(repo)?.settings.post_create {
            host.progress(Self::NAME, Step::Script);
            let label = format!("postCreate {}", text::quoted(&command));
            let shell = Command::new("sh", root, environment).args(["-c", &command]);
            match shell
                .labelled(&label)
                .deadline(deadline)
                .cancel(environment.cancel())
                .run_unlocked()
            {
                Ok(output) if output.is_success() => {}
                Ok(output) => receipt.warnings.push(output.last_words()),
                Err(error) => receipt.warnings.push(format!("{label} did not finish: {error}")),
            }
        }
        Ok(())
    }
}
