//! What an operation declares before it acts.

use std::fmt::Display;

use super::{Operation, Preview};
use crate::journal::Change;
use crate::merge_queue::Trial;
use crate::{BranchName, Code, Effect, Error, Fingerprint, ObjectId, Policy, Result, text};

/// What an operation is about to do. The driver judges it, has it confirmed and records it.
///
/// A workflow can build on the plans of other operations in two ways. With [`Self::with_step`]
/// it announces an operation that it will [compose](crate::Transaction::compose). With
/// [`Self::map`] or [`Self::join`] it takes a plan over whole, and then calls that operation's
/// `apply` and `verify` itself.
#[derive(Debug)]
#[must_use]
pub struct Plan<W> {
    pub(super) work: W,
    pub(super) intent: Intent,
}

/// All of a [`Plan`] that the driver reads.
#[derive(Debug, Default)]
pub(super) struct Intent {
    pub summary: String,
    pub changes: Vec<Change>,
    pub pins: Vec<ObjectId>,
    pub warnings: Vec<String>,
    pub prepares: bool,
    pub follows_up: bool,
    pub trial: Option<Trial>,
    pub lacks_reflog_action: bool,
    pub unless_confirmed: Option<Error>,
    moves: Vec<BranchName>,
    asks: bool,
    basis: Option<Fingerprint>,
    /// The plans that it has taken over or announced.
    parts: Vec<Part>,
    /// The effects of the steps that it has announced.
    step_effects: Vec<Effect>,
    /// The moves of `HEAD` that those steps will record. They are only judged here.
    step_heads: Vec<Change>,
}

/// One operation's share of a question.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Part {
    summary: String,
    basis: Option<Fingerprint>,
    /// Whether only a yes lets it go ahead, and not a host that can't ask.
    needs_yes: bool,
}

/// What the user is asked. A yes holds only for a plan that asks the very same.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Question {
    pub preview: Preview,
    parts: Vec<Part>,
}

impl<W> Plan<W> {
    /// `summary` completes "I will …". Name in it all that a user who confirms it must know.
    /// `work` is handed to the operation's `apply`.
    pub fn new(summary: impl Display, work: W) -> Self {
        let summary = text::line(&summary.to_string(), text::SUMMARY_LIMIT);
        Self { work, intent: Intent { summary, ..Intent::default() } }
    }

    /// The same plan as part of a larger one, whose work `extend` makes.
    pub fn map<V>(self, extend: impl FnOnce(W) -> V) -> Plan<V> {
        Plan { work: extend(self.work), intent: self.intent }
    }

    /// Takes over all of `next`: its summary, changes, pins, warnings, questions and scripts.
    /// The workflow then calls the other operation's methods itself, and doesn't compose it.
    pub fn join<V>(self, next: Plan<V>) -> Plan<(W, V)> {
        let Plan { work, mut intent } = self.asking_for(&next.intent);
        intent.changes.extend(next.intent.changes);
        intent.pins.extend(next.intent.pins);
        intent.warnings.extend(next.intent.warnings);
        intent.prepares |= next.intent.prepares;
        intent.follows_up |= next.intent.follows_up;
        intent.trial = intent.trial.or(next.intent.trial);
        intent.lacks_reflog_action |= next.intent.lacks_reflog_action;
        Plan { work: (work, next.work), intent }
    }

    /// Announces that `apply` will [compose](crate::Transaction::compose) `step`, whose plan is
    /// `planned`. This plan takes over its summary, effects and questions, so the policy and the
    /// user judge it before anything changes. The step records its own changes and pins.
    ///
    /// It refuses a step that runs a user's script, since no script may run under the locks.
    pub fn with_step<O: Operation>(self, step: &O, planned: &Plan<O::Work>) -> Result<Self> {
        planned.intent.require_no_script(O::NAME)?;
        let mut plan = self.asking_for(&planned.intent);
        let is_head = |change: &&Change| matches!(change, Change::Head { .. });
        plan.intent.step_heads.extend(planned.intent.changes.iter().filter(is_head).cloned());
        plan.intent.step_effects.extend(step.effects());
        Ok(plan)
    }

    /// Adds what the policy and the user must see of `other`.
    fn asking_for(self, other: &Intent) -> Self {
        let mut plan = self.and([&other.summary]);
        let intent = &mut plan.intent;
        intent.moves.extend_from_slice(&other.moves);
        intent.asks |= other.asks;
        intent.parts.extend(other.all_parts());
        intent.step_effects.extend_from_slice(&other.step_effects);
        intent.step_heads.extend_from_slice(&other.step_heads);
        plan.unless_confirmed(other.unless_confirmed.clone())
    }

    /// Adds further steps to the summary.
    pub fn and(mut self, steps: impl IntoIterator<Item = impl Display>) -> Self {
        let join = |all: String, step| match all.as_str() {
            "" => format!("{step}"),
            _ => format!("{all}, and {step}"),
        };
        let summary = steps.into_iter().fold(self.intent.summary, join);
        self.intent.summary = text::line(&summary, text::SUMMARY_LIMIT);
        self
    }

    /// What it would do, such as "delete branch x".
    pub fn summary(&self) -> &str {
        &self.intent.summary
    }

    /// What it hands to `apply`.
    pub fn work(&self) -> &W {
        &self.work
    }

    /// Declares what it touches, which is all that undo and recovery need.
    pub fn touching(mut self, changes: impl IntoIterator<Item = Change>) -> Self {
        self.intent.changes.extend(changes);
        self
    }

    /// Declares branches that it moves or deletes, which must not be protected.
    pub fn moving(mut self, branches: impl IntoIterator<Item = BranchName>) -> Self {
        self.intent.moves.extend(branches);
        self
    }

    /// Says that the branches declared so far only catch up with a remote, which even a protected
    /// branch may do.
    pub fn catching_up(mut self) -> Self {
        self.intent.moves.clear();
        self
    }

    /// Declares commits that may lose their last ref. They are kept until the entry expires.
    pub fn pinning(mut self, commits: impl IntoIterator<Item = ObjectId>) -> Self {
        self.intent.pins.extend(commits);
        self
    }

    /// Adds warnings to the preview and the receipt.
    pub fn warning(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.intent.warnings.extend(warnings);
        self
    }

    /// Has the user confirm the plan wherever the host can ask. Elsewhere it goes ahead.
    pub fn asking(mut self) -> Self {
        self.intent.asks = true;
        self
    }

    /// With a `refusal`, has the user confirm the plan, and fails with that error where nobody can
    /// be asked. Of several refusals the first is kept.
    pub fn unless_confirmed(mut self, refusal: Option<Error>) -> Self {
        self.intent.unless_confirmed = self.intent.unless_confirmed.or(refusal);
        self
    }

    /// Ties a confirmation to state that the summary doesn't spell out, such as files' content.
    pub fn resting_on(mut self, basis: Fingerprint) -> Self {
        self.intent.basis = Some(basis);
        self
    }

    /// Says that another program moves the refs and `HEAD`, so recovery must not expect the
    /// operation's id in their reflogs.
    pub fn without_reflog_action(mut self) -> Self {
        self.intent.lacks_reflog_action = true;
        self
    }

    /// Has [`Operation::prepare`] run before the change.
    pub fn preparing(mut self) -> Self {
        self.intent.prepares = true;
        self
    }

    /// Has `trial` run in the merge queue instead of this plan. What is carried out is the plan that
    /// [`Operation::plan_after`] makes of its findings.
    pub fn after(mut self, trial: Trial) -> Self {
        self.intent.trial = Some(trial);
        self
    }

    /// Has [`Operation::follow_up`] run after the change.
    pub fn following_up(mut self) -> Self {
        self.intent.follows_up = true;
        self
    }
}

impl Intent {
    /// Refuses what `policy` forbids of this plan.
    pub(super) fn judge(&self, tool: &str, policy: &Policy, is_undo: bool) -> Result<()> {
        policy.judge_effects(tool, &self.step_effects)?;
        policy.judge_moves(&self.moves)?;
        for change in self.changes.iter().chain(&self.step_heads).filter(|_| !is_undo) {
            if let Change::Head { worktree, span, .. } = change {
                let [from, to] = [&span.before, &span.after].map(|at| at.head.branch.as_ref());
                policy.judge_switch(worktree, from, to)?;
            }
        }
        Ok(())
    }

    pub(super) fn question<O: Operation>(&self, operation: &O) -> Question {
        let mut effects = operation.effects();
        for effect in &self.step_effects {
            if !effects.contains(effect) {
                effects.push(*effect);
            }
        }
        let (summary, warnings) = (self.summary.clone(), self.warnings.clone());
        let preview = Preview { tool: O::NAME, summary, effects, warnings };
        Question { preview, parts: self.all_parts().collect() }
    }

    /// Whether the plan itself wants the user to be asked, whatever the policy says.
    pub(super) fn has_question(&self) -> bool {
        self.asks || self.unless_confirmed.is_some()
    }

    /// Refuses this plan as a step of a call in which the user was `asked` something else, or nothing.
    pub(super) fn require_answered<O: Operation>(
        &self,
        step: &O,
        policy: &Policy,
        asked: Option<&Question>,
    ) -> Result<()> {
        let own = self.question(step);
        let is_new = |effect: &Effect| asked.is_none_or(|it| !it.preview.effects.contains(effect));
        let new_effects = Vec::from_iter(own.preview.effects.into_iter().filter(is_new));
        let was_included =
            asked.is_some_and(|it| own.parts.iter().all(|part| it.parts.contains(part)));
        if !policy.wants_confirmation(&new_effects) && (was_included || !self.has_question()) {
            return Ok(());
        }
        Err(self.unless_confirmed.clone().unwrap_or_else(|| {
            let message = format_args!("the user has not confirmed the step to {}", self.summary);
            as_own_call(Error::new(Code::NotConfirmed, message), O::NAME)
        }))
    }

    pub(super) fn require_no_script(&self, tool: &str) -> Result<()> {
        if !self.prepares && !self.follows_up && self.trial.is_none() {
            return Ok(());
        }
        let message =
            format_args!("{tool} runs a script here, so it can't be a step of another operation");
        Err(as_own_call(Error::new(Code::UnsupportedConfiguration, message), tool))
    }

    fn all_parts(&self) -> impl Iterator<Item = Part> {
        let own = Part {
            summary: self.summary.clone(),
            basis: self.basis,
            needs_yes: self.unless_confirmed.is_some(),
        };
        self.parts.iter().cloned().chain([own])
    }
}

fn as_own_call(error: Error, tool: &str) -> Error {
    error.with_hint(format_args!("Call {tool} by itself.")).with_fact("step", tool)
}
