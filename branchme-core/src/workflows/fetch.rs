use std::collections::BTreeSet;

use crate::ops::FetchRemote;
use crate::{Receipt, Request, Result, Session};

/// Fetches each remote that the trunk is on or a worktree's branch follows, so that an overview is
/// current. A remote that fails is a warning.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FetchBases;

impl Request for FetchBases {
    type Outcome = ();

    fn run_in(&self, session: &Session) -> Result<Receipt<()>> {
        let repo = session.repo()?;
        let branches = repo.worktrees()?.into_iter().filter_map(|worktree| worktree.head.branch);
        let mut remotes =
            BTreeSet::from_iter(branches.filter_map(|it| Some(repo.remote_upstream(&it)?.0)));
        remotes.retain(|remote| !remote.is_url());
        remotes.extend(repo.lineage()?.trunk().and_then(|trunk| trunk.remote.clone()));
        remotes.extend(repo.require_remote(None).ok());
        let mut receipt = Receipt::unchanged(());
        for remote in remotes {
            match session.run(&FetchRemote::new(Some(remote.clone()), true)) {
                Ok(fetched) => receipt.warnings.extend(fetched.warnings),
                Err(error) => receipt.warnings.push(format!("{remote} was not fetched: {error}")),
            }
        }
        session.cancel.check().map(|()| receipt)
    }
}
