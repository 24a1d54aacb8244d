use branchme_git::{
    AbsolutePath, BranchName, Code, Error, Fingerprint, Host, Lock, ObjectId, Operation, Plan,
    Receipt, RemoteName, Repo, Result, Revision, Step, Toolset, Transaction, verify_that,
};
use camino::Utf8PathBuf;

use super::marker::{self, Marker};
use super::{ManagedName, SetupScript};
use crate::create::Site;
use crate::{Checkout, CreateWorktree, Created, agent_dir, destination};

/// Makes a worktree under the managed root, and runs the project's setup script before and after.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CreateManaged {
    /// Its folder's name.
    pub name: ManagedName,
    /// What it checks out.
    pub mode: Mode,
    /// The blob id of the setup script that the user has reviewed. If the host can ask, the user
    /// must confirm it too.
    pub approved_script: Option<ObjectId>,
}

/// What a managed worktree checks out. `HEAD` is the caller's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Mode {
    /// A branch that is created at this revision, and follows it if it is a remote's branch.
    NewBranch(BranchName, Revision),
    /// A local branch that no worktree has.
    ExistingBranch(BranchName),
    /// This revision, with a detached `HEAD`.
    Detached(Revision),
}

/// A managed worktree that is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ManagedCreated {
    /// The repository's main worktree.
    pub main: Utf8PathBuf,
    /// The new one.
    pub created: Created,
    /// The script that ran.
    pub script: Option<SetupScript>,
}

#[derive(Debug)]
pub struct Work {
    create: CreateWorktree,
    site: Site,
    script: Option<SetupScript>,
}

impl Mode {
    /// Returns the mode's name, as the tool and the script see it, then the branch, and then the
    /// base as the caller gave it.
    pub fn parts(&self) -> (&'static str, Option<&BranchName>, &str) {
        match self {
            Self::NewBranch(branch, base) => ("new-branch", Some(branch), base.as_str()),
            Self::ExistingBranch(branch) => ("existing-branch", Some(branch), branch.as_str()),
            Self::Detached(base) => ("detached", None, base.as_str()),
        }
    }
}

impl CreateManaged {
    /// A worktree called `name`. It is refused if there is a setup script, until that is approved.
    pub fn new(name: ManagedName, mode: Mode) -> Self {
        Self { name, mode, approved_script: None }
    }

    fn path(&self, repo: &Repo) -> Result<AbsolutePath> {
        AbsolutePath::new(super::root(repo.environment())?.join(self.name.to_string()))
    }

    fn request(&self, repo: &Repo) -> Result<CreateWorktree> {
        let (checkout, created) = match self.mode.clone() {
            Mode::NewBranch(branch, from) => {
                (Checkout::NewBranch(branch.clone(), from.into()), Some(branch))
            }
            Mode::ExistingBranch(branch) => (Checkout::ExistingBranch(branch), None),
            Mode::Detached(at) => (Checkout::Detached(at.into()), None),
        };
        let mut create = CreateWorktree::new(self.path(repo)?, checkout);
        create.marker =
            Some((marker::FILE, Marker::text(repo.environment().now(), created.as_ref())));
        Ok(create)
    }

    /// The upstream that `git branch` would set.
    fn upstream(&self, repo: &Repo) -> Option<(RemoteName, BranchName)> {
        let Mode::NewBranch(branch, base) = &self.mode else { return None };
        let found = repo.find_local_or_tracking(&base.as_str().parse().ok()?).ok()??;
        let tracking = found.alias_of.unwrap_or(found.name);
        let (remote, name) = repo.remotes().into_iter().find_map(|remote| {
            Some((remote, tracking.strip_prefix(&format!("refs/remotes/{remote}/"))?))
        })?;
        let is_wanted = match repo.config().get("branch.autoSetupMerge") {
            None | Some("always") => true,
            Some("simple") => name == branch.as_str(),
            Some(_) => repo.config().is_true("branch.autoSetupMerge"),
        };
        remote.parse().ok().zip(name.parse().ok()).filter(|_| is_wanted)
    }

    fn variables(&self, repo: &Repo) -> Result<Vec<(&'static str, String)>> {
        let (mode, branch, base) = self.mode.parts();
        Ok(vec![
            (agent_dir::VARIABLE, agent_dir::find(repo.environment())?.into()),
            ("PI_WORKTREE_SOURCE_ROOT", super::main_worktree(repo)?.into()),
            ("PI_WORKTREE_TARGET", self.path(repo)?.to_string()),
            ("PI_WORKTREE_BASE", base.into()),
            ("PI_WORKTREE_BRANCH", branch.map(ToString::to_string).unwrap_or_default()),
            ("PI_WORKTREE_NAME", self.name.to_string()),
            ("PI_WORKTREE_MODE", mode.into()),
        ])
    }
}

impl Operation for CreateManaged {
    const NAME: &'static str = "worktree_create";
    const TOOLSET: Toolset = Toolset::Managed;
    type Work = Work;
    type Outcome = ManagedCreated;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        super::main_worktree(repo)?;
        // This is checked before the path is resolved, so that a symlink in its place is never
        // followed.
        if self.path(repo)?.is_symlink() {
            destination::require_nothing_at(&self.path(repo)?)?;
        }
        self.request(repo)?.locks(repo)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let script = SetupScript::find(repo, &super::main_worktree(repo)?)?;
        let mut create = self.request(repo)?;
        create.upstream = self.upstream(repo);
        let plan = create.plan(repo).map_err(|error| match error.code() {
            Code::DestinationExists => {
                error.with_hint("Choose another name: all repositories share this folder.")
            }
            _ => error,
        })?;
        let plan = plan.map(|site| Work { create, site, script: script.clone() });
        let Some(script) = script else { return Ok(plan) };
        script.require_approval(self.approved_script)?;
        // A model can copy the blob id from the refusal, so the id alone is enough only if the user
        // can't be asked.
        Ok(plan
            .and([format_args!("run {script} before and after, with your rights")])
            .asking()
            .resting_on(Fingerprint::of([script.resolved_path.as_str()]))
            .preparing()
            .following_up())
    }

    fn prepare(&self, host: &dyn Host, repo: &Repo, work: &Work) -> Result<()> {
        let Some(script) = &work.script else { return Ok(()) };
        host.progress(Self::NAME, Step::Script);
        script.run(
            repo,
            host,
            "before-create",
            &super::main_worktree(repo)?,
            &self.variables(repo)?,
        )
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        work.create.apply(tx, &mut work.site)
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<ManagedCreated> {
        let created = work.create.verify(repo, &work.site)?;
        verify_that(Marker::read(&created.worktree.git_dir).is_some(), "the worktree is marked")?;
        Ok(ManagedCreated {
            main: super::main_worktree(repo)?,
            created,
            script: work.script.clone(),
        })
    }

    fn follow_up(
        &self,
        host: &dyn Host,
        repo: &Repo,
        receipt: &mut Receipt<ManagedCreated>,
    ) -> Result<()> {
        let ManagedCreated { created: Created { worktree, .. }, script: Some(script), .. } =
            &mut receipt.outcome
        else {
            return Ok(());
        };
        host.progress(Self::NAME, Step::Script);
        let root = worktree.path.clone();
        let mut set_up = || {
            script.run(repo, host, "after-create", &root, &self.variables(repo)?)?;
            let now = repo.reopen()?.worktree_at(&root)?;
            verify_that(
                now.head.branch == worktree.head.branch && Marker::read(&now.git_dir).is_some(),
                format_args!("the setup script left {root} marked and on {}", worktree.head),
            )?;
            *worktree = now;
            Ok(())
        };
        set_up().map_err(|error: Error| {
            error.with_fact("worktreePath", &root).with_hint(format_args!(
                "The worktree {root} is there, but not set up. Finish that by hand, or remove it with worktree_remove."
            ))
        })
    }
}
