//! The order in which the most branches land: first a largest set without a conflict in it.

use std::collections::BTreeSet;

use super::candidate::Candidate;
use crate::repo::Scratch;
use crate::{Repo, Result};

/// With more rivals than this, the first good choice is taken without a search for the best.
const MOST_SEARCHED: usize = 24;

/// The pairs of candidates, by position, of which only one can land.
pub(super) struct Rivals(BTreeSet<[usize; 2]>);

impl Rivals {
    /// Merges the pairs that change the same paths, all in one process.
    pub(super) fn forecast(repo: &Repo, all: &[Candidate]) -> Result<Self> {
        let may_conflict = |&[one, other]: &[usize; 2]| {
            let (first, second) = (&all[one], &all[other]);
            !first.paths.is_disjoint(&second.paths)
                && !first.parents.contains(&other)
                && !second.parents.contains(&one)
        };
        let pairs = (0..all.len()).flat_map(|one| (0..one).map(move |other| [other, one]));
        let pairs = Vec::from_iter(pairs.filter(may_conflict));
        if pairs.is_empty() {
            return Ok(Self(BTreeSet::new()));
        }
        let tips = Vec::from_iter(pairs.iter().map(|pair| pair.map(|at| all[at].tip)));
        // The order is only a matter of thrift, and the real merges have the last word.
        let merges = Scratch::new(repo)?.conflicts(repo, &tips).unwrap_or_default();
        Ok(Self(pairs.into_iter().zip(merges).filter_map(|(pair, it)| it.map(|_| pair)).collect()))
    }

    /// Sorts `batch`. Parents go before their children, and equals keep the caller's order.
    pub(super) fn order(&self, all: &[Candidate], batch: &mut [usize]) {
        batch.sort_unstable();
        let hopeful = batch.iter().copied().filter(|at| !all[*at].conflicts_with_target);
        let chosen = self.largest_peaceful_set(hopeful.collect());
        let waiting = BTreeSet::from_iter(batch.iter().copied().filter(|at| !chosen.contains(at)));
        batch.sort_by_key(|at| {
            let parents = &all[*at].parents;
            (parents.iter().chain([at]).any(|it| waiting.contains(it)), parents.len())
        });
    }

    fn are_rivals(&self, one: usize, other: usize) -> bool {
        self.0.contains(&[one.min(other), one.max(other)])
    }

    /// Any member or one of its rivals is in a largest set, so only those of the member with the
    /// fewest rivals need trying.
    fn largest_peaceful_set(&self, mut members: Vec<usize>) -> Vec<usize> {
        let all = members.clone();
        let rivals_of =
            |one| Vec::from_iter(all.iter().copied().filter(|it| self.are_rivals(one, *it)));
        let mut chosen = Vec::from_iter(members.extract_if(.., |it| rivals_of(*it).is_empty()));
        let Some(&calmest) = members.iter().min_by_key(|it| rivals_of(**it).len()) else {
            return chosen;
        };
        let others = if members.len() <= MOST_SEARCHED { rivals_of(calmest) } else { Vec::new() };
        let with = |pick: usize| {
            let rest =
                members.iter().copied().filter(|it| *it != pick && !self.are_rivals(pick, *it));
            [vec![pick], self.largest_peaceful_set(rest.collect())].concat()
        };
        let sets = [calmest].into_iter().chain(others).map(with);
        chosen.extend(sets.min_by_key(|set| std::cmp::Reverse(set.len())).unwrap_or_default());
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_set_is_as_large_as_any_without_a_conflict() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let pairs = (0..8).flat_map(|one| (0..one).map(move |other| [other, one]));
            let rivals = Rivals(pairs.filter(|_| random.u8(..3) == 0).collect());
            let is_peaceful = |set: &Vec<usize>| {
                !rivals.0.iter().any(|pair| pair.iter().all(|one| set.contains(one)))
            };
            let sets = (0..256).map(|bits| Vec::from_iter((0..8).filter(|at| bits >> at & 1 == 1)));
            let found = rivals.largest_peaceful_set((0..8).collect());
            assert!(is_peaceful(&found));
            assert_eq!(Some(found.len()), sets.filter(is_peaceful).map(|set| set.len()).max());
        }
    }
}
