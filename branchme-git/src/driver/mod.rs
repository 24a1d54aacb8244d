//! The one way in which anything is changed:
//!
//! ```text
//! judge -> lock -> plan -> (unlock, confirm, lock, plan) -> record -> apply -> verify -> receipt
//! ```
//!
//! The plan is made under the locks. Without them it would see another agent's merge half done,
//! and refuse a worktree as dirty that is clean a moment later.

mod network;
mod operation;
mod refs;
mod registry;
mod steps;
mod transaction;

use camino::Utf8Path;

pub use network::{Fetched, RefUpdate};
pub use operation::{Operation, Plan, Preview, Query, Receipt, finished};
pub use transaction::Transaction;

use crate::journal::{self, Journal};
use crate::{Answer, Cancel, Code, Effect, Error, Host, Lock, Policy, Repo, Result, Step, Toolset};

/// How often the locks that an operation needs may change under it.
const ATTEMPTS: usize = 3;

/// Runs operations and queries under one policy, for one host.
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

    /// Names the caller's own worktree in the journal, where it acts on another.
    #[must_use]
    pub fn called_from(self, origin: &'a Utf8Path) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Answers `query`. It takes no lock.
    pub fn read<Q: Query>(&self, repo: &Repo, query: &Q) -> Result<Q::Answer> {
        self.cancel.check()?;
        let _policy = self.judge(repo, Q::NAME, Q::TOOLSET, &query.effects())?;
        repo.read_until_cancelled(self.cancel, |repo| query.read(repo))
    }

    /// Says what `operation` would do, or why it would be refused. It takes no lock.
    pub fn preview<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Preview> {
        let policy = self.judge(repo, O::NAME, O::TOOLSET, &operation.effects())?;
        operation.locks(repo)?;
        let plan = repo.read_until_cancelled(self.cancel, |repo| operation.plan(repo))?;
        policy.judge_moves(&plan.moves)?;
        Ok(plan.preview(operation))
    }

    /// Runs `operation`.
    pub fn run<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Receipt<O::Outcome>> {
        let policy = self.judge(repo, O::NAME, O::TOOLSET, &operation.effects())?;
        self.cancel.check()?;
        let mut confirmed = None;
        let remarks = operation.fetch_first(self, repo);
        loop {
            let mut tx = self.begin(repo, operation, policy.clone())?;
            self.host.progress(O::NAME, Step::Plan);
            let plan = tx.repo().read_until_cancelled(self.cancel, |repo| operation.plan(repo))?;
            policy.judge_moves(&plan.moves)?;

            let question = (plan.preview(operation), plan.basis);
            let is_required = policy.wants_confirmation(&question.0.effects);
            let asks = is_required || plan.asks || plan.unless_confirmed.is_some();
            match &confirmed {
                Some(confirmed) if *confirmed != question => {
                    return Err(Error::new(
                        Code::ConcurrentChange,
                        "the repository changed while the user was being asked, or a script ran",
                    ));
                }
                None if asks || plan.prepares => {
                    drop(tx);
                    if asks {
                        self.confirm(&question.0, is_required, plan.unless_confirmed)?;
                    }
                    operation.prepare(self.host, repo, &plan.work)?;
                    confirmed = Some(question);
                }
                _ => {
                    remarks.iter().for_each(|remark| tx.warn(remark));
                    let result = tx.carry_out(operation, plan);
                    let mut receipt =
                        tx.finish(result).map_err(|error| blame_a_crash(repo, error))?;
                    return match operation.follow_up(self.host, repo, &mut receipt) {
                        Ok(()) => Ok(receipt),
                        Err(error) => Err(error
                            .with_state(crate::State::Partial)
                            .with_fact("operationId", receipt.operation_id)),
                    };
                }
            }
        }
    }

    /// The policy in force, if it allows the request.
    fn judge(
        &self,
        repo: &Repo,
        tool: &str,
        toolset: Toolset,
        effects: &[Effect],
    ) -> Result<Policy> {
        let policy = match repo.settings() {
            Ok(settings) => settings.policy.and(self.policy),
            // A mistyped setting must not blind the one who is to mend it.
            Err(_) if effects == [Effect::Read] => self.policy.clone(),
            Err(error) => return Err(error),
        };
        policy.judge(tool, toolset, effects)?;
        Ok(policy)
    }

    /// Judges and confirms a change for which there is no repository yet.
    pub fn permit(&self, preview: &Preview, is_dry_run: bool) -> Result<()> {
        self.policy.judge(preview.tool, Toolset::Git, &preview.effects)?;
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
        let answer = self.host.confirm(preview);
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

    /// Takes the locks, and settles what killed callers left under them.
    fn begin<O: Operation>(
        &self,
        repo: &Repo,
        operation: &O,
        policy: Policy,
    ) -> Result<Transaction<'a>> {
        let sorted = |mut locks: Vec<Lock>| {
            locks.sort();
            locks.dedup();
            locks
        };
        let mut locks = sorted(operation.locks(repo)?);
        for _ in 0..ATTEMPTS {
            self.cancel.check()?;
            self.host.progress(O::NAME, Step::Lock);
            let mut tx = Transaction::begin(*self, repo, O::NAME, policy.clone(), locks.clone())?;
            let needed = sorted(operation.locks(tx.repo())?);
            if needed.iter().all(|lock| locks.contains(lock)) {
                let interrupted = journal::reconcile(&tx, &locks, operation.undoes())?;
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

/// A killed Git can leave a lock file that stops operations with which it shares nothing else.
fn blame_a_crash(repo: &Repo, error: Error) -> Error {
    if error.code() != Code::GitLocked || error.state() != crate::State::Unchanged {
        return error;
    }
    let has_debris = |entry: &journal::Entry| {
        journal::Debris::of(repo, entry).is_ok_and(|debris| !debris.is_empty())
    };
    Journal::of(repo)
        .abandoned()
        .into_iter()
        .find(has_debris)
        .map_or(error, |entry| entry.interrupted())
}
