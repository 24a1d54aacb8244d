//! Finds the worktrees of a bare layout whose upstream or folder is gone.

use serde::Serialize;

use crate::ops::FetchRemote;
use crate::ops::bare::{LayoutWorktree, Probe, RemoveFromLayout};
use crate::{Code, Error, Result, Session, Toolbox};

/// What could be cleaned out of a bare layout. Nothing is removed yet.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LayoutCleanup {
    /// Why the remote could not be asked first.
    pub not_fetched: Option<Error>,
    /// The worktrees that are not protected, and whose upstream or folder is gone.
    pub stale: Vec<StaleWorktree>,
    /// The caller's own worktree, if it is one of those. It can't be removed from inside.
    pub own: Option<LayoutWorktree>,
}

/// A worktree that can go.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StaleWorktree {
    /// The worktree.
    pub worktree: LayoutWorktree,
    /// Why it can go.
    pub cause: StaleCause,
    /// What speaks against that. Without any, it can go unasked.
    pub risks: Vec<String>,
    /// The request that removes it.
    pub removal: RemoveFromLayout,
    /// What that request drops by force. The user must agree to it first.
    pub loss: Option<String>,
}

/// What a stale worktree has lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StaleCause {
    /// Its folder is gone.
    Folder,
    /// Its branch was deleted on the remote.
    Upstream,
}

impl Session {
    /// See [`Toolbox::plan_layout_cleanup`].
    pub fn plan_layout_cleanup(&self) -> Result<LayoutCleanup> {
        self.contain(|| self.find_stale_worktrees())
    }

    fn find_stale_worktrees(&self) -> Result<LayoutCleanup> {
        let not_fetched = match self.run(&FetchRemote::new(None, true)) {
            Err(error) if error.code() == Code::Cancelled => return Err(error),
            fetched => fetched.err(),
        };
        let mut cleanup = LayoutCleanup { not_fetched, stale: Vec::new(), own: None };
        for worktree in self.layout(Probe::All)?.into_iter().flat_map(|layout| layout.worktrees) {
            let cause = match worktree.live {
                _ if worktree.protected => continue,
                _ if worktree.missing => StaleCause::Folder,
                Some(live) if live.gone => StaleCause::Upstream,
                _ => continue,
            };
            if worktree.active {
                cleanup.own = Some(worktree);
            } else {
                cleanup.stale.push(self.assess_stale(worktree, cause)?);
            }
        }
        Ok(cleanup)
    }

    fn assess_stale(&self, worktree: LayoutWorktree, cause: StaleCause) -> Result<StaleWorktree> {
        let mut removal = RemoveFromLayout::new(worktree.path.as_str());
        removal.delete_branch = true;
        let (risks, loss) = match self.layout_place().and_then(|it| self.preview_at(&it, &removal))
        {
            Ok(plan) => (plan.warnings, None),
            Err(refusal) => {
                let loss = match refusal.code() {
                    Code::Cancelled => return Err(refusal),
                    Code::NotMerged => Some(format!("{refusal}, and those commits go with it")),
                    // Force would also drop unmerged commits, of which this refusal says nothing.
                    Code::DirtyWorktree => {
                        removal.delete_branch = false;
                        Some("uncommitted changes are dropped".to_owned())
                    }
                    _ => None,
                };
                (vec![refusal.to_string()], loss)
            }
        };
        removal.force = loss.is_some();
        Ok(StaleWorktree { worktree, cause, risks, removal, loss })
    }
}

impl Toolbox {
    /// Fetches, and lists the worktrees of the bare layout whose upstream or folder is gone, each
    /// with the request that removes it.
    pub async fn plan_layout_cleanup(&self) -> Result<LayoutCleanup> {
        self.spawn(Session::plan_layout_cleanup).await
    }
}
