use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde_json::json;

use super::Candidate;
use crate::{Error, Fingerprint, Result};

/// Most removals in one plan.
pub(super) const MOST_REMOVALS: usize = 200;

/// The fingerprint of a plan. It holds the minimum age and a mark for each removal, so that
/// nothing is stored, and one worktree's change of state doesn't void the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanId {
    seconds: u32,
    marks: Vec<[u32; 2]>,
}

fn digest(text: String) -> u32 {
    u32::from_str_radix(&format!("{:.8}", Fingerprint::of([text])), 16).unwrap_or_default()
}

/// Which it is, and what would go with it.
fn mark(Candidate { path, head, ignored, .. }: &Candidate) -> [u32; 2] {
    let name = path.as_ref().map_or(json!(head.branch), |path| json!(path));
    [name, json!([path, head, ignored])].map(|facts| digest(facts.to_string()))
}

impl PlanId {
    pub(super) fn new<'a>(
        min_age: Duration,
        removals: impl Iterator<Item = &'a Candidate>,
    ) -> Self {
        let seconds = min_age.as_secs().try_into().unwrap_or(u32::MAX);
        Self { seconds, marks: removals.map(mark).collect() }
    }

    /// How long its worktrees and branches must have been idle.
    pub fn min_age(&self) -> Duration {
        Duration::from_secs(self.seconds.into())
    }

    pub(super) fn lists(&self, candidate: &Candidate) -> bool {
        candidate
            .path
            .as_ref()
            .map_or_else(|| self.names(&candidate.head.branch), |it| self.names(it))
    }

    /// Whether it lists the worktree at this path, or the branch of this name that has none.
    pub(super) fn names(&self, name: &impl serde::Serialize) -> bool {
        let name = digest(json!(name).to_string());
        self.marks.iter().any(|[listed, _]| *listed == name)
    }

    pub(super) fn lists_as_it_is(&self, candidate: &Candidate) -> bool {
        self.marks.contains(&mark(candidate))
    }

    pub(super) fn removals(&self) -> usize {
        self.marks.len()
    }
}

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.marks.iter().flatten().chain([&self.seconds]);
        let body = String::from_iter(words.map(|word| format!("{word:08x}")));
        write!(f, "{:08x}{body}", digest(body.clone()))
    }
}

impl FromStr for PlanId {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self> {
        let word = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        let words = digits.as_bytes().chunks(8).take(2 * MOST_REMOVALS + 2).map(word);
        let plan = match words.collect::<Option<Vec<_>>>().as_deref() {
            Some([_, marks @ .., seconds]) => {
                Some(Self { seconds: *seconds, marks: marks.as_chunks().0.to_vec() })
            }
            _ => None,
        };
        plan.filter(|plan| plan.to_string() == digits).ok_or_else(|| {
            Error::invalid("that is no plan of prune_worktrees")
                .with_hint("Call it without expectedPlan, and pass its plan back whole.")
        })
    }
}
