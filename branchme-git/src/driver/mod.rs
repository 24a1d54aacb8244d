//! The one way in which anything is changed:
//!
//! ```text
//! judge -> lock -> plan -> (unlock, confirm, lock, plan) -> record -> apply -> verify -> receipt
//! ```
//!
//! The plan is made under the locks. Without them it would see another agent's merge half done,
//! and refuse a worktree as dirty that is clean a moment later.

mod carry;
mod edits;
mod expiry;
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
pub use network::{Fetched, RefUpdate};
pub use operation::{Operation, Preview, Query, Receipt, finished};
pub use plan::Plan;
pub use transaction::Transaction;

use crate::journal::{self, Journal};
use crate::{Answer, Cancel, Code, Effect, Error, Host, Lock, Policy, Repo, Result, Step, Toolset};

/// How often the locks that an operation needs may change under it.
const ATTEMPTS: usize = 3;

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
}

impl<'a> Driver<'a> {
    /// A driver whose calls stop when `cancel` is raised.
    pub fn new(policy: &'a Policy, host: &'a dyn Host, cancel: &'a Cancel) -> Self {
        Self { policy, host, cancel, origin: None }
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
        repo.under(self.policy, |repo| repo.read_until_cancelled(self.cancel, |it| query.read(it)))
    }

    /// Says what `operation` would do, or why it would be refused. It takes no lock.
    pub fn preview<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Preview> {
        let _span = tracing::info_span!("preview", tool = O::NAME).entered();
        self.judge(repo, O::NAME, O::TOOLSET, &operation.effects())?;
        repo.under(self.policy, |repo| {
            operation.locks(repo)?;
            Ok(self.plan(repo, operation)?.intent.question(operation).preview)
        })
    }

    /// Runs `operation`.
    pub fn run<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Receipt<O::Outcome>> {
        let _span = tracing::info_span!("run", tool = O::NAME).entered();
        self.judge(repo, O::NAME, O::TOOLSET, &operation.effects())?;
        self.cancel.check()?;
        repo.under(self.policy, |repo| self.run_judged(repo, operation))
    }

    fn run_judged<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Receipt<O::Outcome>> {
        let mut confirmed = None;
        let remarks = operation.fetch_first(self, repo);
        loop {
            let mut tx = self.begin(repo, operation)?;
            self.report(O::NAME, Step::Plan);
            let plan = self.plan(tx.repo(), operation)?;

            let question = plan.intent.question(operation);
            let is_required = self.policy.wants_confirmation(&question.preview.effects);
            let asks = is_required || plan.intent.has_question();
            match &confirmed {
                Some(confirmed) if *confirmed != question => {
                    return Err(Error::new(
                        Code::ConcurrentChange,
                        "the repository changed while the user was being asked, or a script ran",
                    ));
                }
                None if asks || plan.intent.prepares => {
                    drop(tx);
                    if asks {
                        self.confirm(&question.preview, is_required, plan.intent.unless_confirmed)?;
                    }
                    if plan.intent.prepares {
                        tracing::debug_span!("prepare")
                            .in_scope(|| operation.prepare(self.host, repo, &plan.work))?;
                    }
                    confirmed = Some(question);
                }
                _ => {
                    remarks.iter().for_each(|remark| tx.warn(remark));
                    tx.asked = confirmed.filter(|_| asks);
                    let follows_up = plan.intent.follows_up;
                    let result = tx.carry_out(operation, plan);
                    let mut receipt =
                        tx.finish(result).map_err(|error| blame_a_crash(repo, error))?;
                    if follows_up
                        && let Err(error) = tracing::debug_span!("follow_up")
                            .in_scope(|| operation.follow_up(self.host, repo, &mut receipt))
                    {
                        return Err(error
                            .with_state(crate::State::Partial)
                            .with_fact("operationId", receipt.operation_id));
                    }
                    return Ok(receipt);
                }
            }
        }
    }

    /// Makes `operation`'s plan, and holds it against the policy.
    fn plan<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Plan<O::Work>> {
        let plan = repo.read_until_cancelled(self.cancel, |repo| operation.plan(repo))?;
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
