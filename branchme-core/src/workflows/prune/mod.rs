//! Removes the worktrees and branches whose work is merged: first a plan, then what it listed.

mod plan_id;
mod remove;
mod verdict;

use std::time::Duration;

pub use plan_id::PlanId;
pub use verdict::{Candidate, Reason, Verdict};

use crate::fleet::survey;
use crate::journal::Journal;
use crate::ops::Kept;
use crate::repo::Head;
use crate::{BranchName, Code, Query, Receipt, Repo, Result, Session, Toolbox};
use plan_id::MOST_REMOVALS;
use remove::PruneOne;
use verdict::Judge;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const TOOL: &str = "prune_worktrees";

/// What a prune would do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PrunePlan {
    /// What [`Session::prune`] takes to carry it out.
    pub id: PlanId,
    /// Every worktree, then each merged branch that has none. At most 200 are to go.
    pub candidates: Vec<Candidate>,
}

impl PrunePlan {
    /// How long a worktree must have been idle, given a number of `hours`. It is a day without one.
    pub fn min_age(hours: Option<f64>) -> Result<Duration> {
        match hours {
            None => Ok(DAY),
            Some(hours @ 0.0..=1e6) => Ok(Duration::from_secs((hours * 3600.0).round() as u64)),
            Some(_) => Err(crate::Error::invalid("minAgeHours must be from 0 to 1,000,000")),
        }
    }
}

/// What a prune did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pruned {
    /// What the plan listed, each with its own journal entry or its refusal.
    pub outcomes: Vec<(Candidate, Result<Receipt<Option<Kept>>>)>,
    /// How many others it listed, which are gone, or are branches that are no longer merged.
    pub changed: usize,
}

/// Judges every worktree, and every merged branch that has none.
struct Candidates<'a> {
    min_age: Duration,
    /// The plan that is being carried out, of which only what it lists is judged. Without one,
    /// those that are to go also get the removal's own, costlier check.
    plan: Option<&'a PlanId>,
}

impl Query for Candidates<'_> {
    const NAME: &'static str = TOOL;
    type Answer = Vec<Candidate>;

    fn read(&self, repo: &Repo) -> Result<Vec<Candidate>> {
        let (judge, mut worktrees) = (Judge::new(repo, self.min_age)?, repo.worktrees()?);
        let mut spoken_for = std::collections::HashSet::from([judge.trunk.local_name().clone()]);
        spoken_for.extend(worktrees.iter().flat_map(|worktree| worktree.branches()));
        worktrees.retain(|it| self.plan.is_none_or(|plan| plan.names(&it.path)));
        let standings = survey(&judge.lineage, worktrees)?;
        let mut all = Vec::from_iter(standings.iter().map(|standing| judge.worktree(standing)));
        for found in repo.refs("refs/heads/")?.iter().filter(|found| found.alias_of.is_none()) {
            repo.environment().cancel().check()?;
            let branch =
                BranchName::from_ref(&found.name).filter(|name| !spoken_for.contains(name));
            let branch = branch.filter(|name| self.plan.is_none_or(|plan| plan.names(name)));
            let judged = branch.map(|branch| judge.branch(Head::on(&branch, found.target)));
            // A branch whose history can't be read is not known to be merged.
            all.extend(judged.and_then(|judged| judged.ok().flatten()));
        }
        let mut room = MOST_REMOVALS;
        for candidate in all.iter_mut().filter(|it| self.plan.is_none() && it.is_removable()) {
            repo.environment().cancel().check()?;
            if room == 0 {
                candidate.keep(Reason::Deferred, "it is merged, and left for the next plan");
                continue;
            }
            judge.examine(repo, candidate)?;
            room -= usize::from(candidate.is_removable());
        }
        Ok(all)
    }
}

impl Session {
    /// See [`Toolbox::plan_prune`].
    pub fn plan_prune(&self, min_age: Duration) -> Result<PrunePlan> {
        let candidates = self.read(&Candidates { min_age, plan: None })?;
        let id = PlanId::new(min_age, candidates.iter().filter(|it| it.is_removable()));
        Ok(PrunePlan { id, candidates })
    }

    /// See [`Toolbox::prune`].
    pub fn prune(&self, plan: &PlanId) -> Result<Pruned> {
        self.contain(|| self.remove_listed(plan))
    }

    fn remove_listed(&self, plan: &PlanId) -> Result<Pruned> {
        let place = self.place(None)?;
        let mut listed = self.read(&Candidates { min_age: plan.min_age(), plan: Some(plan) })?;
        // What a killed prune had begun to remove is in no survey, yet its entry must be settled.
        // Its Git may still be running, and the locks then wait for that.
        for entry in Journal::of(&place).open_entries().filter(|entry| entry.tool == TOOL) {
            let begun = Candidate::begun_by(&entry);
            if plan.lists(&begun)
                && !listed
                    .iter()
                    .any(|it| (&it.path, &it.head.branch) == (&begun.path, &begun.head.branch))
            {
                listed.insert(0, begun);
            }
        }
        let mut pruned =
            Pruned { changed: plan.removals().saturating_sub(listed.len()), ..Pruned::default() };
        for candidate in listed {
            match self.run(&PruneOne { candidate: &candidate, plan }) {
                Err(error) if error.code() == Code::PolicyDenied => return Err(error),
                Err(error)
                    if candidate.head.commit.is_none() && error.code() != Code::Interrupted =>
                {
                    pruned.changed += 1;
                }
                outcome => pruned.outcomes.push((candidate, outcome)),
            }
        }
        Ok(pruned)
    }
}

impl Toolbox {
    /// Says which worktrees and branches are merged and can go. It spares what is unmerged, dirty,
    /// locked, protected or in use, and what was active within `min_age`. It changes nothing.
    pub async fn plan_prune(&self, min_age: Duration) -> Result<PrunePlan> {
        self.spawn(move |session| session.plan_prune(min_age)).await
    }

    /// Removes what `plan` listed, judging each again. Each removal is its own journal entry.
    pub async fn prune(&self, plan: PlanId) -> Result<Pruned> {
        self.spawn(move |session| session.prune(&plan)).await
    }
}
