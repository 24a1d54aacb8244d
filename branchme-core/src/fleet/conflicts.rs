//! Predicts conflicts between worktrees, by merging those that have changed the same paths.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use branchme_git::repo::Scratch;

use super::Trunk;
use super::overlap::{self, Work};
use crate::{ObjectId, Repo, RepoPath, Result};

const MOST_MERGES: usize = 5000;

/// Two branches that Git could not merge, with their uncommitted changes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The two branches. A detached worktree is named by its path.
    pub branches: [String; 2],
    /// The paths that would be unmerged. It can be empty for a conflict between folders.
    pub paths: Vec<RepoPath>,
}

/// Finds the conflicts. Whatever could not be checked is described in `gaps`.
pub(super) fn forecast(
    repo: &Repo,
    trunk: &Trunk,
    all: &[Work<'_>],
    gaps: &mut Vec<String>,
) -> Result<Vec<Conflict>> {
    if let Some(remote) = trunk.diverged_copy(repo)? {
        gaps.push(format!("the forecast lacks {remote}, from which {} has diverged", trunk.name));
    }
    // If the trunk is checked out, its worktree represents it, uncommitted edits included.
    // Otherwise the index `all.len()` does.
    let is_trunk = |work: &Work<'_>| work.worktree.head.branch.as_ref() == Some(&trunk.name);
    let holder = all.iter().position(is_trunk).unwrap_or(all.len());
    let against_trunk = behind_on_own_paths(repo, trunk, all)?.into_iter().map(|one| [one, holder]);
    let with_holder_last = |[a, b]: [usize; 2]| if a == holder { [b, a] } else { [a, b] };
    let pairs = overlap::pairs(all).into_iter().map(with_holder_last).chain(against_trunk);
    let mut pairs = Vec::from_iter(BTreeSet::from_iter(pairs));
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    if pairs.len() > MOST_MERGES {
        gaps.push(format!("of {} overlapping pairs, the forecast has merged 5,000", pairs.len()));
        pairs.sort_by_key(|pair| !pair.contains(&holder));
        pairs.truncate(MOST_MERGES);
    }

    let scratch = Scratch::new(repo)?;
    let involved = BTreeSet::from_iter(pairs.iter().flatten().copied());
    let commits = snapshots(
        repo,
        &scratch,
        involved.iter().filter_map(|at| Some((*at, all.get(*at)?))),
        gaps,
    );
    let commit = |at| commits.get(&at).copied().unwrap_or(trunk.tip);
    let name = |at| all.get(at).map_or_else(|| trunk.name.to_string(), Work::name);
    let commits = Vec::from_iter(pairs.iter().map(|pair| pair.map(commit)));
    let merges = scratch.conflicts(repo, &commits).unwrap_or_else(|_| {
        // If Git can't merge one pair at all, say for a missing object, the whole batch fails. Each
        // pair is then tried alone.
        let alone = |(pair, commits): (&[usize; 2], &[ObjectId; 2])| {
            let [a, b] = pair.map(name);
            let merged = scratch.conflicts(repo, &[*commits]);
            let merged = merged
                .map_err(|error| gaps.push(format!("the forecast lacks {a} and {b}: {error}")));
            merged.ok()?.pop()?
        };
        pairs.iter().zip(&commits).map(alone).collect()
    });
    let conflict = |(pair, paths): ([usize; 2], Option<_>)| {
        Some(Conflict { paths: paths?, branches: pair.map(name) })
    };
    Ok(pairs.into_iter().zip(merges).filter_map(conflict).collect())
}

/// The indices of the worktrees whose paths the trunk has also changed since their merge base.
fn behind_on_own_paths(repo: &Repo, trunk: &Trunk, all: &[Work<'_>]) -> Result<Vec<usize>> {
    let (mut since, mut found) = (HashMap::new(), Vec::new());
    for (position, work) in
        all.iter().enumerate().filter(|(_, work)| !work.changed_paths.is_empty())
    {
        let base = repo.merge_base(work.head, trunk.tip)?;
        if let Entry::Vacant(unread) = since.entry(base) {
            let changes = repo.tree_changes(base, Some(trunk.tip))?;
            unread.insert(overlap::changed_paths(repo, trunk.tip, changes)?);
        }
        if !overlap::shared(&work.changed_paths, &since[&base]).is_empty() {
            found.push(position);
        }
    }
    Ok(found)
}

/// A commit for each worktree, which includes its uncommitted changes if they can be read.
fn snapshots<'a>(
    repo: &Repo,
    scratch: &Scratch,
    involved: impl Iterator<Item = (usize, &'a Work<'a>)>,
    gaps: &mut Vec<String>,
) -> HashMap<usize, ObjectId> {
    let (clean, dirty): (Vec<_>, Vec<_>) =
        involved.partition(|(_, work)| work.status.entries.is_empty());
    let taken = repo.within_each(
        &dirty,
        |(_, work)| &work.worktree.path,
        |there, (_, work)| scratch.snapshot(there, work.head, &work.status),
    );
    let taken = dirty.iter().zip(taken).map(|((at, work), snapshot)| {
        let commit = snapshot.unwrap_or_else(|error| {
            gaps.push(format!(
                "the forecast lacks what is uncommitted in {}: {error}",
                work.worktree.path
            ));
            work.head
        });
        (*at, commit)
    });
    taken.chain(clean.iter().map(|(at, work)| (*at, work.head))).collect()
}
