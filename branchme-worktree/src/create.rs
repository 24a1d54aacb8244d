use branchme_git::journal::Change;
use branchme_git::ops::{BranchStart, with_upstream};
use branchme_git::repo::{Counts, Head, Worktree};
use branchme_git::secrets::ProvisionedFiles;
use branchme_git::{
    AbsolutePath, Base, BranchName, Carry, Host, IoContext, Lock, Operation, Plan, Receipt,
    RemoteName, Repo, RepoPath, Result, Step, Transaction, verify_that,
};
use camino::{Utf8Path, Utf8PathBuf};

use crate::bare::{moved, moving};
use crate::provision::setup::Setup;
use crate::provision::submodules;
use crate::{Provisioned, destination, layout};

/// The name of a section of configuration, and its keys and values.
type Section = (String, Vec<(String, String)>);

/// Adds a linked worktree, and records the base of a new branch. Unless asked, it sets no upstream
/// and copies no ignored file but the hooks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CreateWorktree {
    /// Where it goes. Missing parents are made.
    pub path: AbsolutePath,
    /// What it checks out.
    pub checkout: Checkout,
    /// The upstream to set for its branch.
    pub upstream: Option<(RemoteName, BranchName)>,
    /// Whether to link the shared env files, copy the ignored ones that `.worktreeinclude` names,
    /// fill the submodules and run `branchme.setup`.
    pub provision: bool,
    /// Whether to provision it without running `branchme.setup`.
    pub skips_setup: bool,
    /// Whether the uncommitted changes of the caller's worktree move there.
    pub move_changes: bool,
    /// Whether an empty folder may be at `path`, as a removed `feat/x` leaves at `feat`.
    pub takes_empty_folder: bool,
    /// The name and content of a file that is written to its Git directory before the checkout.
    pub(crate) marker: Option<(&'static str, String)>,
}

/// What a new worktree checks out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Checkout {
    /// A branch that is created at this base.
    NewBranch(BranchName, Base),
    /// A local branch that no worktree has.
    ExistingBranch(BranchName),
    /// This base, with a detached `HEAD`.
    Detached(Base),
}

/// A worktree that is ready to work in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Created {
    /// The worktree, as `git worktree list` shows it. Its `path` is canonical, and can be passed
    /// back as an argument.
    pub worktree: Worktree,
    /// Its changes: none, unless a hook or filter made some.
    pub counts: Counts,
    /// What was linked and copied into it.
    pub provisioned: Provisioned,
    /// Where its branch started, if that is new.
    pub start: Option<BranchStart>,
    /// The paths whose changes moved there.
    pub moved: Vec<RepoPath>,
}

/// A worktree that is about to be made.
#[derive(Debug)]
pub struct Site {
    pub(crate) root: Utf8PathBuf,
    pub(crate) head: Head,
    pub(crate) provisioned: Provisioned,
    pub(crate) start: Option<BranchStart>,
    /// The caller's changes, and whether they have moved.
    carry: Option<(Carry, bool)>,
}

impl Site {
    /// Has `carry` move the caller's changes there.
    pub(crate) fn carrying(self, carry: Option<Carry>) -> Self {
        Self { carry: carry.map(|carry| (carry, false)), ..self }
    }
}

impl CreateWorktree {
    /// A worktree at `path` with `checkout`.
    pub fn new(path: AbsolutePath, checkout: Checkout) -> Self {
        Self {
            path,
            checkout,
            upstream: None,
            provision: false,
            skips_setup: false,
            move_changes: false,
            takes_empty_folder: false,
            marker: None,
        }
    }

    /// A worktree at `path` on a new `branch` that starts at the caller's commit.
    pub fn new_branch(path: AbsolutePath, branch: BranchName) -> Self {
        Self::new(path, Checkout::NewBranch(branch, Base::Head))
    }

    /// Sets [`Self::provision`].
    #[must_use]
    pub fn provision(self, provision: bool) -> Self {
        Self { provision, ..self }
    }

    /// The section of configuration that gives an existing branch its upstream.
    fn tracking(&self, repo: &Repo) -> Result<Option<Section>> {
        let existing = self.branch().filter(|_| self.created_branch().is_none());
        let wanted = existing.zip(self.upstream.as_ref());
        wanted
            .map(|(branch, (remote, name))| with_upstream(repo, branch, Some((remote, name))))
            .transpose()
    }

    fn complete(&self, tx: &Transaction<'_>, there: &Repo, site: &Site) -> Result<()> {
        tx.fill_worktree(there)?;
        if let Some((name, content)) = &self.marker {
            let file = there.git_dir().join(name);
            std::fs::write(&file, content).doing("write", &file)?;
        }
        site.start.iter().try_for_each(|start| start.configure(tx))?;
        self.tracking(tx.repo())?
            .map_or(Ok(()), |(section, values)| tx.set_config(&section, &values))
    }

    fn setup(&self, repo: &Repo) -> Result<Setup> {
        if self.provision && !self.skips_setup {
            Setup::configured(repo)
        } else {
            Ok(Setup::default())
        }
    }

    fn branch(&self) -> Option<&BranchName> {
        match &self.checkout {
            Checkout::NewBranch(branch, _) | Checkout::ExistingBranch(branch) => Some(branch),
            Checkout::Detached(_) => None,
        }
    }

    fn created_branch(&self) -> Option<&BranchName> {
        self.branch().filter(|_| matches!(self.checkout, Checkout::NewBranch(..)))
    }

    fn roll_back(
        &self,
        tx: &Transaction<'_>,
        Site { root, head, start, .. }: &Site,
        new_folders: &[&Utf8Path],
    ) -> Result<()> {
        tx.ignore_cancellation();
        tx.abandon_worktree(root)?;
        let _ =
            new_folders.iter().filter(|folder| folder.exists()).try_for_each(std::fs::remove_dir);
        match self.created_branch() {
            Some(branch)
                if tx.repo().find_branch(branch)? == head.commit
                    && tx.repo().worktree_with(branch)?.is_none() =>
            {
                tx.set_refs(&[(&branch.full_ref(), head.commit, None)])?;
                start.iter().try_for_each(|start| start.abandon(tx))
            }
            _ => Ok(()),
        }
    }
}

impl Operation for CreateWorktree {
    const NAME: &'static str = "create_worktree";
    type Work = Site;
    type Outcome = Created;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let root = self.path.resolved()?;
        // A linked worktree around it must not be removed meanwhile.
        let around = destination::enclosing(repo, &root)?
            .filter(|around| !around.is_main)
            .map(|around| around.path);
        Ok([root]
            .into_iter()
            .chain(around)
            .map(Lock::Worktree)
            .chain(self.branch().map(Lock::branch))
            .chain(Lock::worktree(repo).ok().filter(|_| self.move_changes))
            .collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let root = self.path.resolved()?;
        if self.takes_empty_folder {
            destination::require_vacant(repo, &root)?;
        } else {
            destination::require_free(repo, &root)?;
        }
        let mut start = None;
        let head = match &self.checkout {
            Checkout::NewBranch(branch, base) => {
                repo.require_new_branch_name(branch)?;
                let upstream = self.upstream.as_ref().map(|(remote, name)| (remote, name));
                Head::on(
                    branch,
                    start.insert(BranchStart::new(repo, branch, base, upstream)?).commit,
                )
            }
            Checkout::ExistingBranch(branch) => {
                let commit = repo.require_branch(branch)?;
                repo.require_unoccupied(branch)?;
                Head::on(branch, commit)
            }
            Checkout::Detached(base) => Head::detached(repo.resolve_base(base)?),
        };
        let new = if self.created_branch().is_some() { "new " } else { "" };
        let tracking =
            self.tracking(repo)?.map(|(section, values)| Change::config(repo, section, values));
        let (provisioned, summary) =
            (Provisioned::default(), format!("create worktree {root} on {new}{head}"));
        let mut carry = None;
        if self.move_changes && repo.root().is_ok() {
            let given = ProvisionedFiles::of(repo)?;
            carry = Carry::plan(repo, head.commit, |path| given.contains(path))?;
        }
        let (moving, departure) =
            (moving(repo, carry.as_ref()), carry.as_ref().map(Carry::departure));
        let carry = carry.map(|carry| (carry, false));
        let site = Site {
            root: root.clone(),
            head: head.clone(),
            provisioned,
            start: start.clone(),
            carry,
        };
        let plan = Plan::new(summary, site)
            .and(moving)
            .touching(
                self.created_branch()
                    .map(|branch| Change::set_ref(branch.full_ref(), None, head.commit)),
            )
            .touching([Change::add_worktree(root, head)])
            .touching(tracking.transpose()?)
            .touching(departure);
        let plan = self.setup(repo)?.declare(repo, self.branch(), plan)?;
        start.iter().try_fold(plan, |plan, start| start.declare(repo, plan))
    }

    fn apply(&self, tx: &mut Transaction<'_>, site: &mut Site) -> Result<()> {
        let Site { root, head, .. } = &*site;
        let new_folders: Vec<_> = root.ancestors().take_while(|folder| !folder.exists()).collect();
        let filled =
            tx.register_worktree(root, head, self.created_branch().is_some()).and_then(|_| {
                let there = tx.repo().open_worktree(root)?;
                self.complete(tx, &there, site).map(|()| there)
            });
        match filled {
            Ok(there) => {
                let (provisioner, warn) =
                    (layout::provisioner(tx.repo())?, |warning| tx.warn(warning));
                provisioner.copy_hooks(&there, &warn);
                let hooked = run_post_checkout(tx, &there, head);
                tx.release_worktree(there.git_dir())?;
                site.carry.iter().try_for_each(|(carry, _)| carry.arrive(tx, &there))?;
                if self.provision {
                    site.provisioned = provisioner.provision(&there, &warn);
                }
                let source = provisioner.source_for(there.location()).filter(|_| self.provision);
                submodules::fill(&there, source, &|git| tx.run(git), &warn);
                if let Some((carry, has_moved)) = &mut site.carry {
                    carry.depart(tx)?;
                    *has_moved = true;
                }
                hooked
            }
            Err(failure) => {
                // If this fails too, the driver reports what remains.
                let _ = self.roll_back(tx, site, &new_folders);
                Err(failure)
            }
        }
    }

    fn verify(
        &self,
        repo: &Repo,
        Site { root, head, provisioned, start, carry }: &Site,
    ) -> Result<Created> {
        let worktree = repo.worktree_at(root)?;
        verify_that(
            worktree.head == *head && !worktree.is_half_made(),
            format_args!("{root} is on {head} at the planned commit"),
        )?;
        verify_that(carry.iter().all(|(_, has_moved)| *has_moved), "the changes have moved")?;
        let moved = moved(carry.as_ref().map(|(carry, _)| carry));
        let counts = repo.open_worktree(root)?.status()?.counts();
        Ok(Created {
            worktree,
            counts,
            provisioned: provisioned.clone(),
            start: start.clone(),
            moved,
        })
    }

    fn follow_up(
        &self,
        host: &dyn Host,
        repo: &Repo,
        receipt: &mut Receipt<Created>,
    ) -> Result<()> {
        host.progress(Self::NAME, Step::Script);
        let there = repo.open_worktree(&receipt.outcome.worktree.path)?;
        self.setup(repo)?.run(&there, host, &mut receipt.warnings)
    }
}

/// Runs the hook as `git worktree add` would: found from the caller's worktree, run in the new one.
fn run_post_checkout(tx: &Transaction<'_>, there: &Repo, head: &Head) -> Result<()> {
    let here = tx.repo();
    if !here.may_run_hook(Some("post-checkout")) {
        return Ok(());
    }
    let folder = here.hooks_folder();
    let arguments = [here.null_id().to_string(), head.require_commit()?.to_string(), "1".into()];
    let hook =
        there.git(["hook", "run", "--ignore-missing", "post-checkout", "--"]).args(arguments);
    let hook =
        folder.iter().fold(hook, |hook, folder| hook.config(format!("core.hooksPath={folder}")));
    tx.run(hook.labelled("the post-checkout hook")).map(drop)
}
