//! Finds the branches that can land, with few checks.
//!
//! A batch is merged into a chain of commits, and only its end is checked. If that fails, a
//! bisection finds the first bad link: those before it land, and those after it are the next batch.
//! Whatever was turned down before the last branch landed is then tried again, so that each verdict
//! is about the final target.

use super::candidate::Candidate;
use super::order::Rivals;
use super::worktree::Workplace;
use super::{Fate, Findings, Tried};
use crate::{ObjectId, Result, text};

struct Search<'a, 'b> {
    place: &'a mut Workplace<'b>,
    all: &'a [Candidate],
    squash: bool,
    /// Each candidate's fate so far. One that is turned down has the commit that it was tried on.
    fates: Vec<Option<(Fate, Option<ObjectId>)>>,
    /// The target with all that has landed.
    tip: ObjectId,
    has_tip_passed: bool,
}

/// A candidate's position, and the commit that its merge gave.
type Link = (usize, ObjectId);

pub(super) fn run(place: &mut Workplace<'_>, all: &[Candidate], squash: bool) -> Result<Findings> {
    let (base, rivals) = (place.base, Rivals::forecast(place.repo, all)?);
    let fates = all.iter().map(|it| it.foregone.clone().map(|fate| (fate, None))).collect();
    let mut search = Search { place, all, squash, fates, tip: base, has_tip_passed: false };
    let mut failure = None;
    while failure.is_none()
        && let Some(mut batch) = search.next_batch()
    {
        rivals.order(all, &mut batch);
        let chain = search.merge(&batch)?;
        failure = search.judge(&chain)?;
    }
    let branches = (0..all.len()).map(|at| search.result(at, failure.is_some())).collect();
    Ok(Findings { tip: search.tip, branches, failure, ..Findings::at(search.place.target(), base) })
}

impl Search<'_, '_> {
    fn next_batch(&self) -> Option<Vec<usize>> {
        let untried = Vec::from_iter((0..self.all.len()).filter(|at| self.fates[*at].is_none()));
        if !untried.is_empty() {
            return Some(untried);
        }
        let is_outdated = |fate: &Option<_>| matches!(fate, Some((_, Some(on))) if *on != self.tip);
        self.fates.iter().position(is_outdated).map(|at| vec![at])
    }

    fn has_landed(&self, at: usize) -> bool {
        matches!(self.fates[at], Some((Fate::Merged, _)))
    }

    fn merge(&mut self, batch: &[usize]) -> Result<Vec<Link>> {
        let landed = (0..self.all.len()).filter(|at| self.has_landed(*at));
        let mut merged = Vec::from_iter(landed.map(|at| self.all[at].tip));
        let (mut chain, mut head) = (Vec::new(), self.tip);
        for &at in batch {
            let candidate = &self.all[at];
            match self.place.merge(head, candidate, self.squash.then_some(&merged))? {
                Ok(commit) => {
                    chain.push((at, commit));
                    merged.push(candidate.tip);
                    head = commit;
                }
                Err(fate) => self.fates[at] = Some((fate, Some(head))),
            }
        }
        Ok(chain)
    }

    /// Lands the part of `chain` that passes. Returns the check's output if the target itself fails.
    fn judge(&mut self, chain: &[Link]) -> Result<Option<String>> {
        let Some(mut output) = self.check(chain)? else {
            self.land(chain);
            return Ok(None);
        };
        if !self.has_tip_passed {
            if let failure @ Some(_) = self.place.check(self.tip, "nothing merged")? {
                return Ok(failure);
            }
            self.has_tip_passed = true;
        }
        let (mut passing, mut failing) = (0, chain.len());
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            match self.check(&chain[..middle])? {
                Some(failure) => (failing, output) = (middle, failure),
                None => passing = middle,
            }
        }
        self.land(&chain[..passing]);
        self.fates[chain[passing].0] = Some((Fate::CheckFailed(output), Some(self.tip)));
        // What stood in their way may be gone now, so they join the next batch.
        for fate in &mut self.fates {
            fate.take_if(|(fate, _)| matches!(fate, Fate::Conflict(_)));
        }
        Ok(None)
    }

    /// How the check fails on the end of `chain`, if it does.
    fn check(&mut self, chain: &[Link]) -> Result<Option<String>> {
        let Some((_, commit)) = chain.last().filter(|(_, commit)| *commit != self.tip) else {
            return Ok(None);
        };
        let landed = (0..self.all.len()).filter(|at| self.has_landed(*at));
        let all = Vec::from_iter(landed.chain(chain.iter().map(|(at, _)| *at)));
        let names = all.iter().rev().take(8).rev().map(|at| &self.all[*at].branch);
        self.place.check(*commit, &text::enumerate(names, all.len()))
    }

    fn land(&mut self, chain: &[Link]) {
        for &(at, commit) in chain {
            self.fates[at] = Some((Fate::Merged, None));
            self.has_tip_passed |= commit != self.tip;
            self.tip = commit;
        }
    }

    fn result(&self, at: usize, is_target_failing: bool) -> Tried {
        let Candidate { branch, tip, parents, .. } = &self.all[at];
        let is_left_out =
            |at: &&usize| !self.fates[**at].as_ref().is_some_and(|it| it.0.is_merged());
        let fate = match (&self.fates[at], parents.iter().find(is_left_out)) {
            (Some((fate, None)), _) => fate.clone(),
            (Some((fate, _)), None) if !is_target_failing => fate.clone(),
            (_, Some(parent)) if !is_target_failing => Fate::Skipped(format!(
                "it is stacked on {}, which did not land",
                self.all[*parent].branch
            )),
            _ => Fate::Skipped(format!("{} fails the check by itself", self.place.target())),
        };
        Tried { branch: branch.clone(), head: *tip, fate }
    }
}
