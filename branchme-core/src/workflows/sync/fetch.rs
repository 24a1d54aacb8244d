//! The one fetch from each remote that a sync needs.

use std::collections::{BTreeMap, BTreeSet};

use branchme_git::Transaction;

use super::{SyncBranches, SyncedBranch};
use crate::repo::Head;
use crate::{BranchName, RemoteName, Result};

/// Branches of remotes.
pub(super) type Published = BTreeSet<(RemoteName, BranchName)>;

/// Fetches the own copies and the bases of `queue`, and returns those that their remote lacks.
pub(super) fn for_branches(
    request: &SyncBranches,
    tx: &mut Transaction<'_>,
    queue: &[SyncedBranch],
) -> Result<Published> {
    let lineage = tx.repo().lineage()?;
    let (mut own, mut bases) = (Published::new(), Published::new());
    let named = request.named(&lineage)?.and_then(|(remote, branch)| Some((remote?, branch)));
    bases.extend(named);
    for SyncedBranch { branch, before, .. } in queue.iter().filter(|it| it.skip.is_none()) {
        let Some(branch) = branch else { continue };
        own.extend(lineage.own_copies(branch)?);
        own.extend(request.remote.clone().map(|remote| (remote, branch.clone())));
        // The bases further down show whether a parent has been merged.
        for (depth, base) in lineage.ancestors(&Head::on(branch, *before))?.into_iter().enumerate()
        {
            let asked = request.remote.clone().filter(|_| depth == 0);
            bases.extend(asked.into_iter().chain(base.remote).map(|at| (at, base.branch.clone())));
        }
    }

    let mut by_remote = BTreeMap::<_, BTreeSet<_>>::new();
    for (remote, branch) in own.iter().chain(&bases).cloned() {
        by_remote.entry(remote).or_default().insert(branch);
    }
    let mut gone = Published::new();
    for (remote, branches) in by_remote {
        gone.extend(tx.refresh(&remote, &branches)?.into_iter().map(|it| (remote.clone(), it)));
    }
    // A base that was merged and deleted must not go on being the base. A branch's own copy stays,
    // since it may be the proof that the branch was merged.
    for (remote, branch) in gone.intersection(&bases).filter(|it| !own.contains(it)) {
        tx.prune_if_merged(remote, branch)?;
    }
    Ok(gone)
}
