use std::sync::OnceLock;

use branchme_git::journal::{Change, Entry, Journal};
use branchme_git::{
    AbsolutePath, Code, Effect, Error, Lock, Operation, Plan, Query, Repo, Result, Toolset,
    Transaction, verify_that,
};
use branchme_worktree::{RemoveWorktree, Removed};

use crate::client;
use crate::reply::unexpected;
use crate::{ListWorkspaces, Reply, Request, WorkspaceId};

/// Has Herdr delete a workspace's worktree and end its panes. The branch stays.
///
/// It goes through the same loss check as any removal. Ignored files are named to the user, and
/// kept for undo: the folder is moved aside before Herdr can delete it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoveWorkspace {
    /// The workspace, which must be on a linked worktree of this repository.
    pub workspace: WorkspaceId,
    /// Whether uncommitted changes may go.
    pub force: bool,
    /// The workspace's worktree, as it was looked up when the locks were chosen.
    root: OnceLock<AbsolutePath>,
}

#[derive(Debug)]
pub struct Work {
    removal: <RemoveWorktree as Operation>::Work,
    closed: Option<String>,
}

impl RemoveWorkspace {
    /// Removes `workspace`.
    pub fn new(workspace: WorkspaceId, force: bool) -> Self {
        Self { workspace, force, root: OnceLock::new() }
    }

    fn look_up(&self, repo: &Repo) -> Result<AbsolutePath> {
        let (id, listing) = (self.workspace.to_string(), ListWorkspaces.read(repo)?);
        if repo.environment().get("HERDR_WORKSPACE_ID") == Some(&id) {
            let message = format_args!("{id} is the workspace that this call comes from");
            return Err(Error::new(Code::CurrentWorktree, message)
                .with_hint("Call from another workspace."));
        }
        match listing
            .worktrees
            .into_iter()
            .find(|listed| listed.open_workspace_id.as_ref() == Some(&id))
        {
            Some(listed) => AbsolutePath::new(listed.path),
            None => Err(Error::new(
                Code::WorkspaceNotFound,
                format_args!("no worktree of this repository has workspace {id}"),
            )),
        }
    }

    fn closing(&self) -> Change {
        Change::External { what: format!("Herdr workspace {}", self.workspace) }
    }

    fn removal(&self, repo: &Repo) -> Result<RemoveWorktree> {
        let root = match self.root.get() {
            Some(root) => root,
            None => self.look_up(repo).map(|root| self.root.get_or_init(|| root))?,
        };
        Ok(RemoveWorktree::new(root.clone())
            .delete_ignored(true)
            .drop_missing(true)
            .discard_changes(self.force))
    }
}

impl Operation for RemoveWorkspace {
    const NAME: &'static str = crate::TOOL;
    const TOOLSET: Toolset = Toolset::Herdr;
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Work;
    type Outcome = Removed;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        self.removal(repo).and_then(|removal| removal.locks(repo)).or_else(|error| {
            // A killed call may have closed the workspace already. Recovering it needs the locks
            // that it held.
            let is_it = |entry: &Entry| entry.changes.contains(&self.closing());
            Journal::of(repo).open_entries().find(is_it).map(|entry| entry.locks).ok_or(error)
        })
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let (removal, id) = (self.removal(repo)?, &self.workspace);
        if self.look_up(repo)? != removal.path {
            return Err(Error::new(
                Code::ConcurrentChange,
                format_args!("workspace {id} has moved"),
            ));
        }
        let plan = removal.plan(repo).map_err(|error| match error.code() {
            Code::DirtyWorktree => error.with_hint("Commit them, or pass force: true if the user wants them gone. They are saved for undo."),
            _ => error,
        })?;
        Ok(plan
            .and([format_args!("close Herdr workspace {id}, ending all that runs in it")])
            .touching([self.closing()])
            .asking()
            .map(|removal| Work { removal, closed: None }))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let (removed, inventory) = &mut work.removal;
        let force = self.force && (!removed.counts.is_clean() || removed.worktree.is_missing);
        let request = Request::Remove { workspace: self.workspace.clone(), force };
        removed.kept = tx.remove_worktree_through(inventory, || {
            let Reply::Removed { workspace_id } = client::send(tx, &request)? else {
                return Err(unexpected("no removed worktree"));
            };
            work.closed = Some(workspace_id);
            Ok(())
        })?;
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Work) -> Result<Removed> {
        let id = self.workspace.to_string();
        verify_that(work.closed.as_ref() == Some(&id), format_args!("Herdr closed {id}"))?;
        self.removal(repo)?.verify(repo, &work.removal)
    }
}
