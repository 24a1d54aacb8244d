use crate::fleet::survey;
use crate::ops::Standing;
use crate::repo::Lineage;
use crate::{BranchName, Query, Repo, Result, text};

/// Finds the branches that are ready to land: each has work of its own, and a clean, idle worktree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FinishedBranches {
    /// The branch that they are bound for; `None` for the trunk.
    pub target: Option<BranchName>,
}

/// The branches with work for a target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lineup {
    /// The target.
    pub target: BranchName,
    /// Those that are ready.
    pub ready: Vec<BranchName>,
    /// The others, each with the reason.
    pub waiting: Vec<(BranchName, String)>,
}

impl Query for FinishedBranches {
    const NAME: &'static str = "worktree_overview";
    type Answer = Lineup;

    fn read(&self, repo: &Repo) -> Result<Lineup> {
        let lineage = repo.lineage()?;
        let trunk = || Result::<_>::Ok(lineage.require_trunk()?.local_name().clone());
        let target = self.target.clone().map_or_else(trunk, Ok)?;
        let mut working = Vec::new();
        for standing in survey(&lineage, repo.worktrees()?)? {
            if let Some(branch) = standing
                .worktree
                .head
                .branch
                .clone()
                .filter(|it| *it != target && has_own_work(&standing))
            {
                working.push((parents_above(&lineage, &standing, &target)?, branch, standing));
            }
        }
        working.sort_by_key(|(parents, ..)| parents.as_ref().map(Vec::len).ok());

        let mut lineup = Lineup { target, ready: Vec::new(), waiting: Vec::new() };
        for (parents, branch, standing) in working {
            let lacking =
                |parents: Vec<_>| parents.into_iter().find(|it| !lineup.ready.contains(it));
            let reason = match parents.map(lacking) {
                _ if let Some(review) = repo.review_ref_of(&branch)? => {
                    Some(format!("it is a checkout of {review}; name it to merge it"))
                }
                Err(root) => Some(format!("it is bound for {root}")),
                Ok(Some(parent)) => Some(format!("it is stacked on {parent}, which is not ready")),
                Ok(None) => unfinished(&standing),
            };
            match reason {
                Some(reason) => lineup.waiting.push((branch, reason)),
                None => lineup.ready.push(branch),
            }
        }
        Ok(lineup)
    }
}

fn has_own_work(standing: &Standing) -> bool {
    standing.history.as_ref().is_ok_and(|history| {
        history.merged.is_none()
            && history.long_lived.is_none()
            && history.from_base.is_some_and(|by| by.ahead > 0)
    })
}

/// The branches between it and `target`, or else the one that it is bound for instead.
fn parents_above(
    lineage: &Lineage<'_>,
    standing: &Standing,
    target: &BranchName,
) -> Result<Result<Vec<BranchName>, BranchName>> {
    let mut parents = Vec::new();
    for base in lineage.bases(&standing.worktree.head)? {
        if base.is_called(target) {
            return Ok(Ok(parents));
        }
        if lineage.long_lived_by_name(&base.branch).is_some() {
            return Ok(Err(base.local_name().clone()));
        }
        parents.push(base.local_name().clone());
    }
    Ok(parents.pop().map_or(Ok(Vec::new()), Err))
}

fn unfinished(Standing { changes, processes, is_current, .. }: &Standing) -> Option<String> {
    let changes = match changes {
        Ok(changes) => changes,
        Err(error) => return Some(error.to_string()),
    };
    // The caller's own shell is in the caller's worktree.
    let process = processes.iter().flatten().next().filter(|_| !is_current);
    // A build often leaves files in a submodule, which are no work of the branch's.
    let entries = changes.status.entries.iter();
    let entries = entries.filter(|it| it.index != '.' || it.submodule != Some(*b"S..U"));
    match (changes.paused.first(), entries.count()) {
        (Some(paused), _) => Some(format!("a {paused} is in progress")),
        (_, 0) => process.map(|it| format!("{} (process {}) works in it", it.name, it.pid)),
        (_, count) => Some(format!("it has {}", text::count(count, "uncommitted change"))),
    }
}
