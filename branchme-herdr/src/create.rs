use branchme_git::journal::Change;
use branchme_git::ops::BranchStart;
use branchme_git::repo::Head;
use branchme_git::{
    AbsolutePath, BranchName, Error, Lock, Operation, Plan, Query, Repo, Result, Revision, State,
    Toolset, Transaction, finished, verify_that,
};

use crate::client;
use crate::reply::unexpected;
use crate::{ListWorkspaces, Opened, Reply, Request, View};

/// Has Herdr add a worktree on a new branch, and open it as a workspace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CreateWorkspace {
    /// The new branch. It must not exist, or Herdr would check it out and ignore the base.
    pub branch: BranchName,
    /// Where it starts, as seen from the caller's worktree.
    pub base: Revision,
    /// Where the worktree goes; `None` for Herdr's own place. A path is confirmed with the user.
    pub path: Option<AbsolutePath>,
    /// How the user sees it.
    pub view: View,
}

#[derive(Debug)]
pub struct Work {
    request: Request,
    start: BranchStart,
    opened: Option<Opened>,
}

impl CreateWorkspace {
    /// A workspace in the background, on `branch` from the caller's commit.
    pub fn new(branch: BranchName) -> Self {
        Self { branch, base: Revision::head(), path: None, view: View::default() }
    }
}

impl Operation for CreateWorkspace {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Herdr;
    type Work = Work;
    type Outcome = Opened;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        client::require_short(Some(&self.branch), self.path.as_ref())?;
        if self.base.to_string().chars().count() > 255 {
            return Err(Error::invalid("a base has at most 255 characters"));
        }
        client::require_pane(repo.environment())?;
        let root = self.path.as_ref().map(AbsolutePath::resolved).transpose()?;
        Ok(root.map(Lock::Worktree).into_iter().chain([Lock::branch(&self.branch)]).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let Self { branch, path, view, .. } = self.clone();
        repo.require_new_branch_name(&branch).map_err(|error| {
            error.with_hint(
                "Choose another name, or call open with the branch if a worktree has it.",
            )
        })?;
        if let Some(path) = &path {
            branchme_worktree::require_vacant(repo, &path.resolved()?)?;
        }
        let start = BranchStart::new(repo, &branch, &self.base.clone().into(), None)?;
        let base = start.commit;
        let cwd = AbsolutePath::new(ListWorkspaces.read(repo)?.source.repo_root)?;

        let place = path.as_ref().map(|path| format!(" at {path}")).unwrap_or_default();
        let summary = format!(
            "have Herdr create a worktree{place} on new branch {branch} from {}",
            base.short()
        );
        let changes = [
            Change::set_ref(branch.full_ref(), None, Some(base)),
            Change::WorktreeFor { head: Head::on(&branch, base) },
            Change::External { what: format!("the Herdr workspace of {branch}") },
        ];
        let request = Request::Create { cwd, branch, base, path, view };
        let plan = Plan::new(summary, Work { request, start: start.clone(), opened: None });
        let plan = start.declare(repo, plan.touching(changes))?;
        Ok(if self.path.is_some() { plan.asking() } else { plan })
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        work.start.configure(tx)?;
        let reply = client::send(tx, &work.request);
        // Herdr's error doesn't say whether it left the new branch behind, so Git is asked.
        let (repo, branch, base) = (tx.repo().reopen()?, &self.branch, Some(work.start.commit));
        if reply.as_ref().is_err_and(|error| error.state() == State::Unchanged)
            && repo.worktree_with(branch)?.is_none()
            && repo.find_branch(branch)? == base
        {
            tx.set_refs(&[(&branch.full_ref(), base, None)])?;
        }
        if reply.is_err() && repo.find_branch(branch)?.is_none() {
            work.start.abandon(tx)?;
        }
        let Reply::Created(opened) = reply? else { return Err(unexpected("no new worktree")) };
        work.opened = Some(opened);
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Opened> {
        let mut opened = finished(&work.opened)?;
        let (root, head) = (
            AbsolutePath::resolve_or_keep(&opened.worktree.path),
            Head::on(&self.branch, work.start.commit),
        );
        verify_that(
            self.path.as_ref().is_none_or(|asked| AbsolutePath::resolve_or_keep(asked) == root)
                && repo
                    .find_worktree(&root)?
                    .is_some_and(|found| found.head == head && !found.is_missing),
            format_args!("Git lists the new worktree on {head} at {}", work.start.commit.short()),
        )?;
        opened.worktree.path = root;
        Ok(opened)
    }
}
