//! Lands several branches at once, through the merge queue.

mod lineup;
mod removal;

use branchme_git::journal::Change;
use branchme_git::merge_queue::{Findings, Trial, Tried};
use branchme_git::repo::Mark;
use branchme_git::{Lock, Plan, Transaction, finished, verify_that};

pub use lineup::{FinishedBranches, Lineup};

use crate::ops::{Fate, IntegrateBranch, MergeFetched, RemoveWorktreeAndBranch, RemovedWithBranch};
use crate::repo::Head;
use crate::{BranchName, Effect, Error, ObjectId, Operation, Repo, Result, State, text};

/// Far more than any fleet has.
const MOST_BRANCHES: usize = 200;

/// Merges as many of the branches as conflict with nothing and pass the check together. The others
/// are left as they were.
///
/// The merges are made and checked in the queue's own worktree, and the target then moves once.
/// One undo takes all of it back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IntegrateBranches {
    /// The branches. Of two that can't both land, the earlier one does, unless the later one lets
    /// more land.
    pub sources: Vec<BranchName>,
    /// The branch to merge into; `None` for their base, which must be the same for all.
    pub target: Option<BranchName>,
    /// Whether each branch becomes one commit.
    pub squash: bool,
    /// Whether each branch that has landed goes, with its worktree, if that loses nothing.
    pub remove: bool,
    /// The shell command to use instead of `branchme.check`. It must be the user's, never a model's.
    pub check: Option<String>,
}

/// A run of the merge queue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IntegratedBranches {
    /// The branch that was merged into.
    pub target: BranchName,
    /// Its commit before.
    pub target_before: ObjectId,
    /// Its commit now.
    pub target_after: ObjectId,
    /// What became of each source, in the order given.
    pub branches: Vec<IntegratedBranch>,
    /// The end of the check's output, if the target fails by itself.
    pub target_failure: Option<String>,
    /// How often the check ran.
    pub checks: usize,
}

/// One source of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IntegratedBranch {
    /// The branch.
    pub branch: BranchName,
    /// Its commit, as it was tried.
    pub head: ObjectId,
    /// Whether it has landed.
    pub fate: Fate,
    /// Its removal, or why it is still there, if that was asked for and it has landed.
    pub removal: Option<Result<RemovedWithBranch>>,
}

/// What is to be done once the trial is over.
#[derive(Debug, Default)]
pub struct Landing {
    outcome: Option<IntegratedBranches>,
    /// Each removal, with the position of its branch.
    removals: Vec<(usize, RemoveWorktreeAndBranch)>,
}

impl IntegratedBranch {
    /// Why it has not been removed, although that was asked for.
    pub fn reason_to_stay(&self) -> Option<&Error> {
        match self.removal.as_ref()? {
            Ok(removed) => removed.branch.as_ref()?.as_ref().err(),
            Err(refusal) => Some(refusal),
        }
    }
}

impl IntegrateBranches {
    /// Merges `sources` into their base.
    pub fn new(sources: Vec<BranchName>) -> Self {
        Self { sources, target: None, squash: false, remove: false, check: None }
    }

    /// The sources, each once.
    fn distinct_sources(&self) -> Result<Vec<BranchName>> {
        if !(1..=MOST_BRANCHES).contains(&self.sources.len()) {
            return Err(Error::invalid(format_args!(
                "name 1 to {MOST_BRANCHES} branches to merge"
            )));
        }
        let is_first = |(at, branch): &(usize, &BranchName)| !self.sources[..*at].contains(branch);
        Ok(self.sources.iter().enumerate().filter(is_first).map(|(_, it)| it.clone()).collect())
    }

    /// The target, with a warning if it is only a guess.
    fn find_target(&self, repo: &Repo) -> Result<(BranchName, Option<String>)> {
        if let Some(named) = &self.target {
            return Ok((named.clone(), None));
        }
        let (lineage, mut found) = (repo.lineage()?, None::<(BranchName, crate::ops::Trunk)>);
        for source in self.distinct_sources()? {
            let bases = lineage.bases(&Head::on(&source, repo.require_branch(&source)?))?;
            let base = bases.into_iter().find(|base| !self.sources.contains(base.local_name()));
            let base = base.map_or_else(|| lineage.require_trunk().cloned(), Ok)?;
            let (first, target) = found.get_or_insert((source.clone(), base.clone()));
            let [one, other] = [target.local_name(), base.local_name()];
            if one != other {
                return Err(Error::invalid(format_args!("{first} is based on {one}, but {source} on {other}"))
                    .with_hint("Merge them in separate calls, add the parent of a stacked one, or name the target.")
                    .with_fact("target", one));
            }
        }
        let (_, base) = finished(&found)?;
        Ok((base.local_name().clone(), base.warning().filter(|_| base.is_guess)))
    }
}

impl Operation for IntegrateBranches {
    const NAME: &'static str = "integrate_branches";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Landing;
    type Outcome = IntegratedBranches;

    fn effects(&self) -> Vec<Effect> {
        [Effect::Change].into_iter().chain(self.remove.then_some(Effect::Destroy)).collect()
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        // A killed run may have removed a source. With the locks, it is found before the plan fails.
        let target = self.find_target(repo).ok().map(|(target, _)| target);
        let (worktrees, mut locks) = (repo.worktrees()?, Vec::new());
        for branch in self.distinct_sources()?.iter().filter(|_| self.remove).chain(&target) {
            let holder = worktrees.iter().find(|worktree| worktree.occupies(branch));
            locks.extend(holder.map(|holder| Lock::Worktree(holder.path.clone())));
            locks.push(Lock::branch(branch));
        }
        Ok(locks)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Landing>> {
        let (sources, (target, doubt)) = (self.distinct_sources()?, self.find_target(repo)?);
        if sources.contains(&target) {
            return Err(Error::invalid(format_args!(
                "branch {target} can't be merged into itself"
            )));
        }
        for branch in sources.iter().chain([&target]) {
            repo.require_branch(branch)?;
        }
        if let Some(holder) = repo.worktree_with(&target)? {
            repo.within(&holder.path, Repo::require_idle)?;
        }
        let check = self.check.clone().or(repo.settings()?.check);
        let summary = format!(
            "{} {} into {target}{}",
            if self.squash { "squash" } else { "merge" },
            text::enumerate(sources.iter().take(30), sources.len()),
            check
                .iter()
                .map(|it| format!(", as far as {} passes", text::quoted(it)))
                .collect::<String>()
        );
        Ok(Plan::new(summary, Landing::default())
            .and(self.remove.then_some("remove those that land, with their worktrees"))
            .warning(doubt)
            .moving([target.clone()])
            .after(Trial::of_branches(target, sources, self.squash, check)))
    }

    fn plan_after(&self, repo: &Repo, findings: &Findings) -> Result<Plan<Landing>> {
        let Findings { target, base, tip, .. } = findings;
        let (mut branches, mut removals, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (position, tried) in findings.branches.iter().enumerate() {
            let Tried { branch, head, fate, .. } = tried.clone();
            let removal =
                (self.remove && fate.is_merged()).then(|| self.removal(repo, tried, target));
            let refusal = removal.and_then(|it| it.map(|it| removals.push((position, it))).err());
            if fate == Fate::Merged && !self.remove {
                warnings.extend(repo.left_uncommitted(&branch)?);
            }
            branches.push(IntegratedBranch { branch, head, fate, removal: refusal.map(Err) });
        }
        let landed =
            Vec::from_iter(branches.iter().filter(|it| it.fate.is_merged()).map(|it| &it.branch));
        let verb = if self.squash { "squash" } else { "merge" };
        let summary = format!(
            "{verb} {} into {target}",
            text::enumerate(landed.iter().take(30), landed.len())
        );
        // They are declared now, so that recovery doesn't take the merge for the whole.
        let deletions = Vec::from_iter(removals.iter().map(|(position, _)| {
            let IntegratedBranch { branch, head, .. } = &branches[*position];
            Change::set_ref(branch.full_ref(), Some(*head), None)
        }));
        let outcome = IntegratedBranches {
            target: target.clone(),
            target_before: *base,
            target_after: *tip,
            branches,
            target_failure: findings.failure.clone(),
            checks: findings.checks,
        };
        Ok(Plan::new(summary, Landing { outcome: Some(outcome), removals })
            .and((!deletions.is_empty()).then(|| format!("remove {} of them", deletions.len())))
            .warning(self.find_target(repo)?.1.into_iter().chain(warnings))
            .touching(deletions)
            .moving([target.clone()]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Landing) -> Result<()> {
        let Some(IntegratedBranches { target, target_before, target_after, branches, .. }) =
            &mut work.outcome
        else {
            return Ok(());
        };
        let (old, new) = (Some(*target_before), Some(*target_after));
        match (tx.repo().worktree_with(target)?, branches.iter().find(|it| it.fate == Fate::Merged))
        {
            (Some(holder), Some(first)) => {
                let request = IntegrateBranch::new(first.branch.clone(), target.clone());
                tx.compose_in(
                    &holder.path,
                    &MergeFetched::new(request, *target_after).fast_forward_only(),
                )?;
            }
            (None, Some(_)) => {
                tx.record(vec![Change::set_ref(target.full_ref(), old, new)])?;
                tx.set_refs(&[(&target.full_ref(), old, new)])?;
            }
            (_, None) => {}
        }
        for (position, request) in &work.removals {
            let removal = match tx.compose(request) {
                Err(error) if error.state() != State::Unchanged => return Err(error),
                removal => removal,
            };
            let removed = removal.as_ref().ok().and_then(|it| it.worktree.as_ref());
            removed.and_then(removal::kept_files).into_iter().for_each(|warning| tx.warn(warning));
            branches[*position].removal = Some(removal);
        }
        for IntegratedBranch { branch, head, fate, .. } in &*branches {
            if self.squash && *fate == Fate::Merged && tx.repo().find_branch(branch)?.is_some() {
                Mark::Squashed.set(tx, branch, *head)?;
            }
        }
        Ok(())
    }

    fn verify(&self, repo: &Repo, work: &Landing) -> Result<IntegratedBranches> {
        let outcome = finished(&work.outcome)?;
        let IntegratedBranches { target, target_after, .. } = &outcome;
        let has_it = repo.is_ancestor(*target_after, repo.require_branch(target)?)?;
        verify_that(has_it, format_args!("{target} has the commit that was checked"))?;
        Ok(outcome)
    }
}
