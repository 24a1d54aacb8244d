use branchme_git::journal::Change;
use branchme_git::{
    AbsolutePath, Code, Error, Lock, Operation, Plan, Query, Repo, Result, Toolset, Transaction,
    finished, verify_that,
};
use camino::Utf8PathBuf;

use crate::client;
use crate::reply::unexpected;
use crate::{ListWorkspaces, Opened, Reply, Request, Target, View};

/// Has Herdr open a worktree as a workspace, unless it has one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenWorkspace {
    /// The worktree.
    pub target: Target,
    /// How the user sees it. A label renames a workspace that is open already.
    pub view: View,
}

#[derive(Debug)]
pub struct Work {
    request: Request,
    root: Utf8PathBuf,
    opened: Option<Opened>,
}

impl OpenWorkspace {
    /// Opens `target`.
    pub fn new(target: Target, view: View) -> Self {
        Self { target, view }
    }

    fn root(&self, repo: &Repo) -> Result<Utf8PathBuf> {
        client::require_pane(repo.environment())?;
        let worktree = match &self.target {
            Target::Path(path) => repo.worktree_at(&path.resolved()?)?,
            Target::Branch(branch) => repo.worktree_with(branch)?.ok_or_else(|| {
                Error::new(Code::WorktreeNotFound, format_args!("no worktree has branch {branch}"))
                    .with_hint("Give it one with create_worktree, then open that.")
            })?,
        };
        Ok(repo.select(&AbsolutePath::new(worktree.path)?)?.location().to_owned())
    }
}

impl Operation for OpenWorkspace {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Herdr;
    type Work = Work;
    type Outcome = Opened;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::Worktree(self.root(repo)?)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let (root, listing) = (self.root(repo)?, ListWorkspaces.read(repo)?);
        if !listing.worktrees.iter().any(|listed| {
            AbsolutePath::resolve_or_keep(&listed.path) == root && !listed.is_prunable
        }) {
            return Err(Error::new(
                Code::WorktreeNotFound,
                format_args!("Herdr doesn't list {root}"),
            ));
        }
        let Self { target, view } = self.clone();
        let request =
            Request::Open { cwd: AbsolutePath::new(listing.source.repo_root)?, target, view };
        let change = Change::External { what: format!("the Herdr workspace of {root}") };
        let summary = format!("have Herdr open {root}");
        Ok(Plan::new(summary, Work { request, root, opened: None }).touching([change]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let Reply::Opened(opened) = client::send(tx, &work.request)? else {
            return Err(unexpected("no opened worktree"));
        };
        work.opened = Some(opened);
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Work) -> Result<Opened> {
        let mut opened = finished(&work.opened)?;
        opened.worktree.path = AbsolutePath::resolve_or_keep(&opened.worktree.path);
        verify_that(opened.worktree.path == work.root, format_args!("Herdr opened {}", work.root))?;
        Ok(opened)
    }
}
