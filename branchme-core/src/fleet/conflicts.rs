//! Predicts conflicts between worktrees, by merging those that have changed the same paths.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use branchme_git::repo::{Scratch, Side};

use super::Standing;
use super::overlap::{self, Work};
use super::replaced::{self, Replaced};
use crate::repo::{BaseBranch, Lineage, Paused};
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

/// The work that is bound for one long-lived branch. Only that can ever be merged together.
struct Group<'a> {
    root: BaseBranch,
    all: Vec<Work<'a>>,
    replaced: Vec<Replaced>,
}

/// Finds the conflicts. Whatever could not be checked is described in `gaps`.
pub(super) fn forecast(
    lineage: &Lineage<'_>,
    standings: &[Standing],
    gaps: &mut Vec<String>,
) -> Result<Vec<Conflict>> {
    let checkouts = Vec::from_iter(standings.iter().filter(|it| !it.worktree.is_bare));
    let mut groups = Vec::<Group<'_>>::new();
    for standing in &checkouts {
        let lack = match join(lineage, standing, &mut groups) {
            Err(error) => Some(error.to_string()),
            Ok(lack) => lack.map(str::to_owned),
        };
        // Alone, and with no base, it has nothing to conflict with.
        let is_alone = checkouts.len() == 1 && groups.is_empty() && standing.history.is_ok();
        let lack = lack.filter(|_| !is_alone);
        gaps.extend(
            lack.map(|why| format!("the forecast lacks work in {}: {why}", standing.worktree.path)),
        );
    }
    let mut conflicts = Vec::new();
    for group in &mut groups {
        conflicts.extend(forecast_group(lineage, group, gaps)?);
    }
    Ok(conflicts)
}

/// Adds the work in `standing` to its group, and says why if some or all of it is left out.
fn join<'a>(
    lineage: &Lineage<'_>,
    standing: &'a Standing,
    groups: &mut Vec<Group<'a>>,
) -> Result<Option<&'static str>> {
    let (worktree, changes) = (&standing.worktree, standing.changes.as_ref());
    let is_merged = standing.history.clone()?.merged.is_some();
    let status = changes.map(|changes| changes.status.clone()).unwrap_or_default();
    if worktree.head.commit.is_none() {
        return Ok((!status.entries.is_empty()).then_some("it has no commit yet"));
    }
    let Some(root) = lineage.root_of(&worktree.head)? else {
        return Ok(Some("there is no default branch"));
    };
    let is_root = worktree.head.branch.as_ref().is_some_and(|branch| root.is_called(branch));
    let Some(work) = Work::of(lineage.repo(), &root, worktree, status, is_merged && !is_root)?
    else {
        return Ok(Some("it shares no history with its base"));
    };
    let replaced = Replaced::of(lineage, standing)?;
    match groups.iter_mut().find(|group| group.root.name == root.name) {
        Some(group) => {
            group.all.push(work);
            group.replaced.extend(replaced);
        }
        None => groups.push(Group { root, all: vec![work], replaced: Vec::from_iter(replaced) }),
    }
    Ok(match changes {
        Ok(changes) if changes.paused.contains(&Paused::Rebase) => {
            Some("a rebase is half way through it")
        }
        Err(_) if worktree.path.exists() => Some("its uncommitted changes can't be read"),
        _ => None,
    })
}

fn forecast_group(
    lineage: &Lineage<'_>,
    Group { root, all, replaced }: &mut Group<'_>,
    gaps: &mut Vec<String>,
) -> Result<Vec<Conflict>> {
    let repo = lineage.repo();
    if let [local, remote] = root.newest() {
        gaps.push(format!(
            "the forecast lacks {}, from which {} has diverged",
            remote.name, local.name
        ));
    }
    // If the root is checked out, its worktree represents it, uncommitted edits included.
    // Otherwise the index `all.len()` does.
    let is_root = |work: &Work<'_>| work.worktree.head.branch.as_ref() == Some(&root.name);
    let holder = all.iter().position(is_root).unwrap_or(all.len());
    let against_root = behind_on_own_paths(repo, root, all)?.into_iter().map(|one| [one, holder]);
    let with_holder_last = |[a, b]: [usize; 2]| if a == holder { [b, a] } else { [a, b] };
    let pairs = overlap::pairs(all).into_iter().map(with_holder_last).chain(against_root);
    let mut pairs = Vec::from_iter(BTreeSet::from_iter(pairs));
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    if pairs.len() > MOST_MERGES {
        gaps.push(format!("of {} overlapping pairs, the forecast has merged 5,000", pairs.len()));
        pairs.sort_by_key(|pair| !pair.contains(&holder));
        pairs.truncate(MOST_MERGES);
    }

    let name = |at| all.get(at).map_or_else(|| root.name.to_string(), Work::name);
    let head = |at| all.get(at).map_or(root.tip, |work: &Work<'_>| work.head);
    let mut merge = |pairs: Vec<[usize; 2]>, replaced: &[Replaced]| {
        // Rewritten commits need a merge base of their own, which only Git can be given.
        let (mut found, pairs) = match replaced {
            [] => merge_in_process(repo, root, all, pairs),
            _ => (Vec::new(), pairs),
        };
        if pairs.is_empty() {
            return Ok(found);
        }
        let scratch = Scratch::new(repo)?;
        let involved = BTreeSet::from_iter(pairs.iter().flatten().copied());
        let involved = involved.iter().filter_map(|at| Some((*at, all.get(*at)?)));
        let commits = snapshots(repo, &scratch, involved, gaps);
        let commit = |at| commits.get(&at).copied().unwrap_or(root.tip);
        let side = |own, other| {
            replaced::bridge(repo, &scratch, replaced, [head(own), head(other)], commit(own))
        };
        let commits = pairs.iter().map(|&[a, b]| Ok([side(a, b)?, side(b, a)?]));
        let commits = commits.collect::<Result<Vec<_>>>()?;
        let merges = scratch.conflicts(repo, &commits).unwrap_or_else(|_| {
            // If Git can't merge one pair at all, say for a missing object, the whole batch fails.
            // Each pair is then tried alone.
            let alone = |(pair, commits): (&[usize; 2], &[ObjectId; 2])| {
                let [a, b] = pair.map(name);
                let merged = scratch.conflicts(repo, &[*commits]);
                let merged = merged
                    .map_err(|error| gaps.push(format!("the forecast lacks {a} and {b}: {error}")));
                merged.ok()?.pop()?
            };
            pairs.iter().zip(&commits).map(alone).collect()
        });
        found.extend(pairs.into_iter().zip(merges).filter_map(|(pair, it)| Some((pair, it?))));
        found.sort();
        Result::<_>::Ok(found)
    };
    let mut found = merge(pairs, replaced)?;

    // A branch that went on after it was squashed conflicts with its own first part.
    let known = replaced.len();
    for ([one, _], _) in found.iter().filter(|([_, other], _)| *other == holder) {
        let part = lineage.merged_part(head(*one), root.tip)?;
        replaced.extend(part.map(|old| Replaced { old, by: root.tip }));
    }
    if replaced.len() > known {
        found = merge(found.into_iter().map(|(pair, _)| pair).collect(), replaced)?;
    }
    Ok(found
        .into_iter()
        .map(|(pair, paths)| Conflict { paths, branches: pair.map(name) })
        .collect())
}

/// Two positions among the work, with the paths in which they conflict.
type Clash = ([usize; 2], Vec<RepoPath>);

/// The conflicts that are plain to see, and the pairs that only Git can merge.
fn merge_in_process(
    repo: &Repo,
    root: &BaseBranch,
    all: &[Work<'_>],
    pairs: Vec<[usize; 2]>,
) -> (Vec<Clash>, Vec<[usize; 2]>) {
    let sides = all.iter().map(|it| Side::new(it.head, Some((&it.worktree.path, &it.status))));
    let sides = Vec::from_iter(sides.chain([Side::new(root.tip, None)]));
    let (mut found, mut rest) = (Vec::new(), Vec::new());
    for (verdict, pair) in repo.plain_conflicts(&sides, &pairs).into_iter().zip(pairs) {
        match verdict {
            Some(paths) => found.extend((!paths.is_empty()).then_some((pair, paths))),
            None => rest.push(pair),
        }
    }
    (found, rest)
}

/// The indices of the worktrees whose paths the root has also changed since their merge base.
fn behind_on_own_paths(repo: &Repo, root: &BaseBranch, all: &[Work<'_>]) -> Result<Vec<usize>> {
    let (mut since, mut found) = (HashMap::new(), Vec::new());
    for (position, work) in
        all.iter().enumerate().filter(|(_, work)| !work.changed_paths.is_empty())
    {
        let base = repo.merge_base(work.head, root.tip)?;
        if let Entry::Vacant(unread) = since.entry(base) {
            let changes = repo.tree_changes(base, Some(root.tip))?;
            unread.insert(overlap::changed_paths(repo, root.tip, changes)?);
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
