//! Which worktrees have changed the same paths.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::repo::{BaseBranch, Status, TreeChange, Worktree};
use crate::{ObjectId, Repo, RepoPath, Result};

/// Paths that another worktree has changed too. The changes may still merge cleanly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overlap {
    /// The other worktree's branch, or its path if it is detached.
    pub with: String,
    /// The paths that both have changed.
    pub paths: Vec<RepoPath>,
}

/// What a worktree has that a base lacks.
pub(super) struct Work<'a> {
    pub worktree: &'a Worktree,
    pub head: ObjectId,
    /// Empty if it can't be read.
    pub status: Arc<Status>,
    pub changed_paths: ChangedPaths,
}

/// The changed files, and the folders that were deleted with them. Git may treat such a folder as
/// renamed, and then reports a new file in it as a conflict.
pub(super) type ChangedPaths = BTreeSet<RepoPath>;

impl<'a> Work<'a> {
    /// `None` for a worktree that has no history in common with `base`.
    pub(super) fn of(
        repo: &Repo,
        base: &BaseBranch,
        worktree: &'a Worktree,
        status: Arc<Status>,
        is_merged: bool,
    ) -> Result<Option<Self>> {
        let Some(head) = worktree.head.commit else { return Ok(None) };
        let Some(committed) = repo.all_own_changes(head, base.tip)? else { return Ok(None) };
        let mut changed_paths =
            if is_merged { ChangedPaths::new() } else { changed_paths(repo, head, committed)? };
        let uncommitted =
            ChangedPaths::from_iter(status.entries.iter().flat_map(|it| it.paths()).cloned());
        let gone = uncommitted
            .iter()
            .filter(|path| path.under(&worktree.path).symlink_metadata().is_err());
        let mut emptied = ChangedPaths::new();
        // The innermost folders come first. A folder that still exists may hold only ignored files.
        for folder in ChangedPaths::from_iter(gone.flat_map(RepoPath::folders)).into_iter().rev() {
            let rest = folder.under(&worktree.path).read_dir().into_iter().flatten().flatten();
            let mut rest = rest.filter_map(|item| RepoPath::below(&worktree.path, &item.path()));
            if rest
                .all(|path| emptied.contains(&path) || !repo.has_path(head, &path).unwrap_or(false))
            {
                emptied.insert(folder);
            }
        }
        changed_paths.extend(uncommitted.into_iter().chain(emptied));
        Ok(Some(Self { worktree, head, status, changed_paths }))
    }

    pub(super) fn name(&self) -> String {
        self.worktree.name()
    }
}

/// The paths that `changes` touch, with the folders that no longer exist at `head`.
pub(super) fn changed_paths(
    repo: &Repo,
    head: ObjectId,
    changes: Vec<TreeChange>,
) -> Result<ChangedPaths> {
    let deleted = changes.iter().filter(|change| change.incoming.is_none());
    let mut changed_paths = ChangedPaths::new();
    for folder in BTreeSet::from_iter(deleted.flat_map(|change| change.path.folders())) {
        if !repo.has_path(head, &folder)? {
            changed_paths.insert(folder);
        }
    }
    changed_paths.extend(changes.into_iter().map(|change| change.path));
    Ok(changed_paths)
}

/// The paths of each set that equal, or lie below, a path of the other set.
pub(super) fn shared(ours: &ChangedPaths, theirs: &ChangedPaths) -> ChangedPaths {
    let within = |inner: &ChangedPaths, outer: &ChangedPaths| {
        let is_claimed = |path: &&RepoPath| {
            outer.contains(path) || path.folders().any(|folder| outer.contains(&folder))
        };
        Vec::from_iter(inner.iter().filter(is_claimed).cloned())
    };
    within(ours, theirs).into_iter().chain(within(theirs, ours)).collect()
}

/// The indices of every two worktrees that have [`shared`] paths. It does not try every pair.
pub(super) fn pairs(all: &[Work<'_>]) -> BTreeSet<[usize; 2]> {
    let mut changed_by = HashMap::<&RepoPath, Vec<usize>>::new();
    for (position, work) in all.iter().enumerate() {
        work.changed_paths
            .iter()
            .for_each(|path| changed_by.entry(path).or_default().push(position));
    }
    let mut groups = BTreeMap::<&[usize], BTreeSet<usize>>::new();
    for (path, inner) in &changed_by {
        let outer = path.folders().filter_map(|folder| changed_by.get(&folder)).flatten();
        groups.entry(inner).or_default().extend(outer.chain(inner));
    }
    let each = groups.iter().flat_map(|(inner, rivals)| {
        inner.iter().flat_map(|&a| rivals.iter().map(move |&b| [a.min(b), a.max(b)]))
    });
    each.filter(|[a, b]| a != b).collect()
}

/// The other worktrees that have changed what this one has. One that can't be read is passed over.
pub(crate) fn overlaps_here(repo: &Repo, status: Arc<Status>) -> Result<Vec<Overlap>> {
    let (here, mut others): (Vec<_>, Vec<_>) =
        repo.worktrees()?.into_iter().partition(|worktree| worktree.git_dir == repo.git_dir());
    others.retain(|worktree| !worktree.is_bare && !worktree.is_missing);
    let (Some(here), [_, ..]) = (here.first(), &others[..]) else { return Ok(Vec::new()) };
    let lineage = repo.lineage()?;
    let Some(root) = lineage.root_of(&here.head)? else { return Ok(Vec::new()) };
    let work = |worktree: &Worktree, status| {
        // Work that is bound for another long-lived branch never meets ours.
        if lineage.root_of(&worktree.head)?.is_none_or(|its| its.branch != root.branch) {
            return Ok(None);
        }
        let (base, merged) = (lineage.base_of(&worktree.head)?, lineage.merged(&worktree.head)?);
        let work =
            Work::of(repo, base.as_ref().unwrap_or(&root), worktree, status, merged.is_some())?;
        Result::<_>::Ok(work.map(|work| (work.name(), work.changed_paths)))
    };
    let Some((_, ours)) =
        work(here, status)?.filter(|(_, changed_paths)| !changed_paths.is_empty())
    else {
        return Ok(Vec::new());
    };

    let statuses =
        repo.within_each(&others, |worktree| &worktree.path, |there, _| there.quick_status());
    let overlap = |(worktree, status): (_, Result<_>)| {
        let (with, theirs) = work(worktree, status.ok()?).ok()??;
        let paths = Vec::from_iter(shared(&ours, &theirs));
        (!paths.is_empty()).then_some(Overlap { with, paths })
    };
    Ok(others.iter().zip(statuses).filter_map(overlap).collect())
}
