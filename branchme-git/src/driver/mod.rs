//! The one way in which anything is changed:
//!
//! ```text
//! judge -> lock -> plan -> (unlock, confirm or try, lock, plan) -> record -> apply -> verify -> receipt
//! ```
//!
//! The plan is made under the locks. Without them it would see another agent's merge half done,
//! and refuse a worktree as dirty that is clean a moment later.

mod carry;
mod edits;
mod expiry;
mod fetch;
mod network;
mod operation;
mod pins;
mod plan;
mod recovery;
mod refresh;
mod refs;
mod registry;
mod removal;
mod restore;
mod steps;
mod transaction;

use camino::Utf8Path;

pub use carry::Carry;
pub use fetch::{Fetched, RefUpdate};
pub use operation::{Operation, Preview, Query, Receipt, finished};
pub use plan::Plan;
pub use transaction::Transaction;

use crate::journal::{self, Journal};
use crate::merge_queue::{Findings, Provision, Trial, Turn};
use crate::{Answer, Cancel, Code, Effect, Error, Host, Lock, Policy, Repo, Result, Step, Toolset};

/// How often the locks that an operation needs may change under it.
const ATTEMPTS: usize = 3;
/// How often a trial is run, if its target keeps moving under it.
const TRIALS: usize = 5;

/// Runs operations and queries under one policy, for one host.
///
/// It enforces exactly the policy that it is given. To honour the user's Git configuration as
/// well, add [`Settings::policy`](crate::Settings::policy) to it.
///
/// Each call is a `tracing` span named `read`, `preview` or `run`, with the field `tool`. In a
/// run, each [`Step`] is a debug event with the field `step`, and each composed operation is a
/// child span named `compose`.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    policy: &'a Policy,
    host: &'a dyn Host,
    cancel: &'a Cancel,
    origin: Option<&'a Utf8Path>,
    provision: Option<Provision>,
}

impl<'a> Driver<'a> {
    /// A driver whose calls stop when `cancel` is raised.
    pub fn new(policy: &'a Policy, host: &'a dyn Host, cancel: &'a Cancel) -> Self {
        Self { policy, host, cancel, origin: None, provision: None }
    }

    /// Has `provision` make the merge queue's worktree ready. Otherwise that has only tracked files.
    #[must_use]
    pub fn provisioning_with(self, provision: Provision) -> Self {
        Self { provision: Some(provision), ..self }
    }

    /// Records `origin` in the journal as the worktree that the caller is in, for a call that
    /// acts on another worktree.
    #[must_use]
    pub fn called_from(self, origin: &'a Utf8Path) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Answers `query`. It takes no lock.
    pub fn read<Q: Query>(&self, repo: &Repo, query: &Q) -> Result<Q::Answer> {
        let _span = tracing::info_span!("read", tool = Q::NAME).entered();
        self.cancel.check()?;
        self.judge(repo, Q::NAME, Q::TOOLSET, &query.effects())?;
        repo.under(self.policy, |repo| {
            let answer = repo.read_until_cancelled(self.cancel, |repo| query.read(repo));
            answer.map_err(|error| repo.blame_missing_objects(error))
        })
    }

    /// Says what `operation` would do, or why it would be refused. It takes no lock.
    pub fn preview<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Preview> {
        let _span = tracing::info_span!("preview", tool = O::NAME).entered();
        self.judge(repo, O::NAME, O::TOOLSET, &operation.effects())?;
        repo.under(self.policy, |repo| {
            operation.locks(repo)?;
            Ok(self.plan(repo, operation, None)?.intent.question(operation).preview)
        })
    }

    /// Runs `operation`.
    pub fn run<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Receipt<O::Outcome>> {
        let _span = tracing::info_span!("run", tool = O::NAME).entered();
        self.judge(repo, O::NAME, O::TOOLSET, &operation.effects())?;
        self.cancel.check()?;
        repo.under(self.policy, |repo| {
            self.run_judged(repo, operation).map_err(|error| repo.blame_missing_objects(error))
        })
    }

    fn run_judged<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Receipt<O::Outcome>> {
        let (mut confirmed, mut is_prepared) = (None, false);
        // The turn is kept until the target has moved, so that the next caller starts from there.
        let (mut turn, mut tried) = (None, None::<(Trial, Findings)>);
        let mut remarks = operation.fetch_first(self, repo);
        for _ in 0..=TRIALS {
            let mut tx = self.begin(repo, operation)?;
            self.report(O::NAME, Step::Plan);
            let findings = match tried.take() {
                Some((trial, findings)) if trial.is_answered_by(tx.repo(), &findings)? => {
                    Some(findings)
                }
                _ => None,
            };
            let mut plan = self.plan(tx.repo(), operation, findings.as_ref())?;

            let question = plan.intent.question(operation);
            let is_required = self.policy.wants_confirmation(&question.preview.effects);
            let asks = is_required || plan.intent.has_question();
            // A yes to a trial covers what the trial finds, but no further question.
            let is_covered = findings.is_some() && !plan.intent.has_question();
            if !is_covered && confirmed.as_ref().is_some_and(|confirmed| *confirmed != question) {
                return Err(Error::new(
                    Code::ConcurrentChange,
                    "the repository changed while the user was being asked, or a script ran",
                ));
            }
            let must_ask = asks && confirmed.is_none();
            let must_prepare = plan.intent.prepares && !is_prepared;
            let trial = plan.intent.trial.take();
            if !must_ask && !must_prepare && trial.is_none() {
                remarks.extend(findings.into_iter().flat_map(|findings| findings.warnings));
                remarks.iter().for_each(|remark| tx.warn(remark));
                tx.asked = confirmed.filter(|_| asks);
                return self.carry_out(repo, tx, operation, plan);
            }

            drop(tx);
            if must_ask {
                self.confirm(&question.preview, is_required, plan.intent.unless_confirmed)?;
            }
            if must_ask || must_prepare {
                confirmed = Some(question);
            }
            if must_prepare {
                tracing::debug_span!("prepare")
                    .in_scope(|| operation.prepare(self.host, repo, &plan.work))?;
                is_prepared = true;
            }
            if let Some(trial) = trial {
                let findings = self.try_out(repo, O::NAME, &trial, &mut turn)?;
                tried = Some((trial, findings));
            }
        }
        Err(Error::new(Code::ConcurrentChange, "the target kept moving while the check ran"))
    }

    fn try_out(
        &self,
        repo: &Repo,
        tool: &str,
        trial: &Trial,
        turn: &mut Option<Turn>,
    ) -> Result<Findings> {
        let _span = tracing::debug_span!("trial").entered();
        let turn = match turn {
            Some(turn) => turn,
            None => {
                self.report(tool, Step::Lock);
                turn.insert(Turn::take(repo, tool, self.cancel)?)
            }
        };
        repo.reopen()?.read_until_cancelled(self.cancel, |repo| {
            trial.run(repo, turn, self.host, self.provision)
        })
    }

    fn carry_out<O: Operation>(
        &self,
        repo: &Repo,
        mut tx: Transaction<'_>,
        operation: &O,
        plan: Plan<O::Work>,
    ) -> Result<Receipt<O::Outcome>> {
        let follows_up = plan.intent.follows_up;
        let result = tx.carry_out(operation, plan);
        let mut receipt = tx.finish(result).map_err(|error| blame_a_crash(repo, error))?;
        if follows_up
            && let Err(error) = tracing::debug_span!("follow_up")
                .in_scope(|| operation.follow_up(self.host, repo, &mut receipt))
        {
            return Err(error
                .with_state(crate::State::Partial)
                .with_fact("operationId", receipt.operation_id));
        }
        Ok(receipt)
    }

    /// Makes `operation`'s plan, and holds it against the policy.
    fn plan<O: Operation>(
        &self,
        repo: &Repo,
        operation: &O,
        findings: Option<&Findings>,
    ) -> Result<Plan<O::Work>> {
        let plan = repo.read_until_cancelled(self.cancel, |repo| match findings {
            Some(findings) => operation.plan_after(repo, findings),
            None => operation.plan(repo),
        })?;
        plan.intent.judge(O::NAME, self.policy, operation.undoes().is_some())?;
        Ok(plan)
    }

    /// Tells the host and the trace that `tool` begins `step`.
    fn report(&self, tool: &str, step: Step) {
        tracing::debug!(?step);
        self.host.progress(tool, step);
    }

    fn judge(&self, repo: &Repo, tool: &str, toolset: Toolset, effects: &[Effect]) -> Result<()> {
        // A mistyped setting may have been meant to forbid this. Reads go on, so that the caller
        // can find the mistake.
        if effects != [Effect::Read] {
            repo.settings()?;
        }
        self.policy.judge(tool, toolset, effects)
    }

    /// Checks a change that has no repository yet, such as a clone, against the policy. Unless it
    /// is a dry run, this also asks the user if the policy says so.
    pub fn permit(&self, preview: &Preview, toolset: Toolset, is_dry_run: bool) -> Result<()> {
        self.policy.judge(preview.tool, toolset, &preview.effects)?;
        if !is_dry_run && self.policy.wants_confirmation(&preview.effects) {
            self.confirm(preview, true, None)?;
        }
        self.cancel.check()
    }

    /// Runs the rest of a change that [`Self::permit`] has let through.
    pub(crate) fn run_permitted<O: Operation>(
        &self,
        repo: &Repo,
        operation: &O,
    ) -> Result<Receipt<O::Outcome>> {
        Driver { policy: &Policy::default(), cancel: &Cancel::default(), ..*self }
            .run(repo, operation)
    }

    fn confirm(&self, preview: &Preview, is_required: bool, refusal: Option<Error>) -> Result<()> {
        let answer = tracing::debug_span!("confirm").in_scope(|| self.host.confirm(preview));
        self.cancel.check()?;
        let refuse = |why: &str| {
            Error::new(Code::NotConfirmed, format_args!("{why} to {}", preview.summary))
        };
        match answer {
            Answer::Yes => Ok(()),
            Answer::No => Err(refuse("the user declined the plan")),
            Answer::CannotAsk if let Some(refusal) = refusal => Err(refusal),
            Answer::CannotAsk if !is_required => Ok(()),
            Answer::CannotAsk => Err(refuse("there is no user to confirm the plan")),
            Answer::Unanswered(why) => {
                let hint = "Tell the user. If they saw no question, they can let this client ask, \
                            or run branchme in a terminal.";
                Err(refuse(&format!("{why}, so nobody confirmed the plan")).with_hint(hint))
            }
        }
    }

    /// Takes the locks, and recovers the operations that were killed while holding them.
    fn begin<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Transaction<'a>> {
        let sorted = |mut locks: Vec<Lock>| {
            locks.sort();
            locks.dedup();
            locks
        };
        let mut locks = sorted(operation.locks(repo)?);
        for _ in 0..ATTEMPTS {
            self.cancel.check()?;
            self.report(O::NAME, Step::Lock);
            let mut tx = Transaction::begin(*self, repo, O::NAME, locks.clone())?;
            let needed = sorted(operation.locks(tx.repo())?);
            if needed.iter().all(|lock| locks.contains(lock)) {
                let interrupted = recovery::reconcile(&tx, &locks, operation.undoes())?;
                tx.set_undoing(operation.undoes(), interrupted);
                return Ok(tx);
            }
            locks = needed;
        }
        Err(Error::new(
            Code::ConcurrentChange,
            "the repository kept changing while its locks were being taken",
        ))
    }
}

/// Names the killed operation whose stale lock file caused `error`, if there is one. It may have
/// none of our locks in common with the call that failed.
fn blame_a_crash(repo: &Repo, error: Error) -> Error {
    if error.code() != Code::GitLocked || error.state() != crate::State::Unchanged {
        return error;
    }
    let has_stale_locks = |entry: &journal::Entry| {
        journal::StaleLocks::of(repo, entry).is_ok_and(|stale_locks| !stale_locks.is_empty())
    };
    Journal::of(repo)
        .abandoned()
        .into_iter()
        .find(has_stale_locks)
        .map_or(error, |entry| entry.interrupted())
}
