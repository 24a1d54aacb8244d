use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use super::{Driver, Operation, Plan, Receipt};
use crate::journal::{
    self, Change, Dirt, Ending, Entry, FileState, Journal, OpenEntry, OperationId, Undoable,
};
use crate::lock::{ANCESTORS_VARIABLE, Held, Locker};
use crate::process::{Command, Output};
use crate::{Cancel, Code, Error, Host, Lock, Policy, Repo, Result, Settings, State, Step, text};

/// How long one of Git's own lock files may stay in the way.
const GIT_LOCK_WAIT: Duration = Duration::from_secs(10);

/// An operation's right to change things: its locks and its journal entry.
pub struct Transaction<'a> {
    driver: Driver<'a>,
    tool: &'static str,
    repo: Repo,
    policy: Policy,
    settings: Settings,
    locker: Locker,
    open: OpenEntry,
    /// The killed operation that this one rolls back.
    interrupted: Option<OpenEntry>,
    /// Whether each recorded change has been read back.
    is_settled: bool,
    is_cancellable: Cell<bool>,
    saved_bytes: u64,
    warnings: RefCell<Vec<String>>,
    /// Last, so that the entry is let go of first.
    _held: Vec<Held>,
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(
        driver: Driver<'a>,
        repo: &Repo,
        tool: &'static str,
        policy: Policy,
        locks: Vec<Lock>,
    ) -> Result<Self> {
        let settings = repo.settings()?;
        let locker = Locker::new(&repo.state_dir(), tool, repo.environment(), settings.lock_wait);
        let held =
            locks.iter().map(|lock| locker.acquire(lock, driver.cancel)).collect::<Result<_>>()?;
        // The worktree may have been removed during the wait, and a folder above it is another's.
        let repo = repo.root().map_or_else(|_| repo.reopen(), |root| repo.open_worktree(root))?;
        let entry =
            Entry::new(tool, driver.origin.unwrap_or(repo.location()), locks, repo.environment());
        let open = Journal::of(&repo).claim(&entry).map_err(journal::unavailable)?;
        Ok(Self {
            open: open
                .ok_or_else(|| Error::new(Code::Busy, "another operation drew the same id"))?,
            driver,
            tool,
            repo,
            policy,
            settings,
            locker,
            interrupted: None,
            is_settled: true,
            is_cancellable: Cell::new(true),
            saved_bytes: 0,
            warnings: RefCell::default(),
            _held: held,
        })
    }

    /// The repository.
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// The id of the journal entry.
    pub fn id(&self) -> &OperationId {
        &self.open.entry.id
    }

    /// The user's settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The call's cancel token.
    pub fn cancel(&self) -> &'a Cancel {
        self.driver.cancel
    }

    /// The host. Don't ask it a question: locks are held.
    pub fn host(&self) -> &'a dyn Host {
        self.driver.host
    }

    /// Adds a warning to the receipt.
    pub fn warn(&self, warning: impl std::fmt::Display) {
        self.warnings.borrow_mut().push(text::block(&warning.to_string(), text::SUMMARY_LIMIT));
    }

    /// Runs a changing command, which must succeed.
    pub fn run(&self, command: Command) -> Result<Output> {
        self.attempt(command)?.success()
    }

    /// Runs a changing command, whatever its exit code.
    pub fn attempt(&self, command: Command) -> Result<Output> {
        self.driver.host.progress(self.tool, Step::Apply);
        self.tidy(if self.is_cancellable.get() {
            command.cancel(self.driver.cancel)
        } else {
            command
        })
    }

    /// [`Self::attempt`] for cleaning up, which goes ahead after a cancellation too.
    pub fn tidy(&self, command: Command) -> Result<Output> {
        let lineage = format!("{} {}", self.locker.lineage(), self.id());
        let command = command
            .deadline(self.settings.timeout)
            .env(ANCESTORS_VARIABLE, lineage)
            .patient(GIT_LOCK_WAIT);
        let started = Instant::now();
        loop {
            let output = command.run_to_the_end(Some(&self.open.leash.0));
            self.repo.forget();
            let output = output?;
            // Git meets both of these before it changes anything.
            let is_passing = !output.is_success()
                && (output.met_an_impatient_lock() || output.met_a_half_made_worktree());
            if !is_passing || started.elapsed() > GIT_LOCK_WAIT {
                return Ok(output);
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(20..120)));
        }
    }

    /// Has `command` name this operation in the reflog, after `action`, so that recovery can tell
    /// its commit from another's.
    pub fn signed(&self, action: &str, command: Command) -> Command {
        command.env("GIT_REFLOG_ACTION", format!("{action} (branchme {})", self.id()))
    }

    /// Holds the worktree registry and the configuration until the guard is dropped. Keep it short.
    pub fn lock_repository(&self) -> Result<impl Drop + use<>> {
        self.locker.acquire(&Lock::Repository, &Cancel::default())
    }

    /// Runs another operation as a step of this one, under its locks and in its journal entry.
    pub fn compose<O: Operation>(&mut self, operation: &O) -> Result<O::Outcome> {
        self.policy.judge(O::NAME, O::TOOLSET, &operation.effects())?;
        self.repo = self.repo.reopen()?;
        if let Some(lock) =
            operation.locks(&self.repo)?.iter().find(|lock| !self.open.entry.locks.contains(lock))
        {
            return Err(Error::new(
                Code::ConcurrentChange,
                format_args!("{lock} became involved meanwhile"),
            ));
        }
        let plan = operation.plan(&self.repo)?;
        self.policy.judge_moves(&plan.moves)?;
        self.carry_out(operation, plan)
    }

    pub(super) fn tool(&self) -> &'static str {
        self.tool
    }

    pub(crate) fn locker(&self) -> &Locker {
        &self.locker
    }

    pub(super) fn set_undoing(&mut self, id: Option<&OperationId>, interrupted: Option<OpenEntry>) {
        self.open.entry.undoes = id.cloned();
        self.interrupted = interrupted;
    }

    pub(super) fn carry_out<O: Operation>(
        &mut self,
        operation: &O,
        plan: Plan<O::Work>,
    ) -> Result<O::Outcome> {
        let Plan { summary, mut work, changes, pins, warnings, .. } = plan;
        self.cancel().check()?;
        self.driver.host.progress(self.tool, Step::Record);
        if self.open.entry.summary.is_empty() {
            self.open.entry.summary = summary;
        }
        let first = self.open.entry.changes.len();
        let found = Change::configuration_found_by(&changes, &self.repo)?;
        self.record([changes, found].concat())?;
        let applied = self.pin(&pins).and_then(|()| operation.apply(self, &mut work));

        self.driver.host.progress(self.tool, Step::Verify);
        self.is_settled = false;
        let uncertain = |error: Error| error.with_state(State::Uncertain);
        // Undoing `init_repository` leaves nothing to open.
        if self.repo.common_dir().exists() {
            self.repo = self
                .repo
                .reopen()
                .map_err(|error| uncertain(applied.clone().err().unwrap_or(error)))?;
        }
        let verified = operation.verify(&self.repo, &work);
        let has_changed = self
            .settle(first, applied.is_ok())
            .map_err(|error| uncertain(applied.clone().err().unwrap_or(error)))?;
        let outcome = match (applied, verified) {
            (Ok(()), Ok(outcome)) => outcome,
            (Err(failure), Ok(outcome)) if has_changed => {
                self.warn(format_args!("the change is complete, although {failure}"));
                outcome
            }
            (Ok(()), Err(error)) => return Err(uncertain(error)),
            (Err(failure), _) if has_changed && failure.state() == State::Unchanged => {
                return Err(failure.with_state(State::Partial));
            }
            (Err(failure), _) => return Err(failure),
        };
        warnings.iter().for_each(|warning| self.warn(warning));
        Ok(outcome)
    }

    /// Saves what `changes` could destroy, then writes them down. Use it in `apply` for what
    /// the plan could not know; they are read back with the rest.
    pub fn record(&mut self, changes: Vec<Change>) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let vault = Journal::of(&self.repo).vault(self.id());
        for change in &changes {
            self.wait_for_index(change)?;
            self.saved_bytes += vault.save(&self.repo, change).map_err(journal::unavailable)?;
        }
        let recorded = self.open.entry.changes.len();
        self.open.entry.changes.extend(changes);
        self.open.write().map(drop).map_err(|error| {
            self.open.entry.changes.truncate(recorded);
            journal::unavailable(error)
        })
    }

    /// Takes back what a stopped Git wrote to the checkout that was declared last, unless its
    /// `HEAD` has moved. Files that differ from the index may be someone's edits; then it does nothing.
    pub fn roll_back_checkout(&self) -> Result<()> {
        let declared = self
            .open
            .entry
            .changes
            .iter()
            .rfind(|change| matches!(change, Change::Checkout { .. }));
        let Some(declared) = declared else { return Ok(()) };
        let Change::Checkout { worktree, span, .. } = declared.reread(&self.repo)?.reversed()
        else {
            return Ok(());
        };
        let is_only_staged =
            |dirt: &Dirt| matches!(dirt.file, FileState::Indexed | FileState::Missing);
        if span.before.commit != span.after.commit || !span.before.dirt.values().all(is_only_staged)
        {
            return Ok(());
        }
        self.see_through();
        let vault = Journal::of(&self.repo).vault(self.id());
        self.repo.within(&worktree, |there| self.restore_contents(there, &span, &vault))
    }

    /// Lets the rest of the operation run on after a cancellation, since it is cleaning up or
    /// has passed the point where stopping would help.
    pub fn see_through(&self) {
        self.is_cancellable.set(false);
    }

    /// Some commands take a locked index for a failure of their own, half way through.
    fn wait_for_index(&self, change: &Change) -> Result<()> {
        let (Change::Checkout { worktree, .. } | Change::Index { worktree, .. }) = change else {
            return Ok(());
        };
        let lock = self.repo.within(worktree, |there| Ok(there.git_dir().join("index.lock")))?;
        let started = Instant::now();
        while self.interrupted.is_none() && lock.exists() {
            self.cancel().check()?;
            if started.elapsed() > GIT_LOCK_WAIT {
                return Err(Error::new(Code::GitLocked, format_args!("{lock} is in the way"))
                    .with_fact("lockFile", lock));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Reads back the changes from `first` on, and says whether any of them happened.
    fn settle(&mut self, first: usize, was_applied: bool) -> Result<bool> {
        let mut settled = Vec::new();
        for planned in &self.open.entry.changes[first..] {
            let now = planned.reread(&self.repo)?;
            let is_ours = match (planned, &now) {
                // A ref that is neither where it was nor where we put it was moved by another.
                (Change::Ref { span, .. }, Change::Ref { span: now, .. }) => {
                    planned.is_still() || now.after == span.after
                }
                (Change::External { .. }, _) => was_applied,
                _ => true,
            };
            settled.extend(is_ours.then_some(now));
        }
        let has_changed = settled.iter().any(|change| !change.is_still());
        self.open.entry.changes.splice(first.., settled);
        self.is_settled = true;
        Ok(has_changed)
    }

    /// Closes the journal entry, and completes the result with what it says.
    pub(super) fn finish<T>(mut self, result: Result<T>) -> Result<Receipt<T>> {
        self.driver.host.progress(self.tool, Step::Finish);
        let id = self.id().clone();
        if !self.is_settled && self.open.is_open() {
            // The entry stays open, for the next call to reconcile.
            return result
                .and(Err(Error::new(Code::Internal, "a step could not be read back")))
                .map_err(|error| error.with_state(State::Uncertain).with_fact("operationId", id));
        }
        if let Some(mut interrupted) = self.interrupted.take().filter(|_| result.is_ok()) {
            interrupted.close(Ending::RolledBack).unwrap_or_default();
        }
        let has_changed = self.open.entry.changes.iter().any(|change| !change.is_still());
        if has_changed {
            match self.open.close(if result.is_ok() { Ending::Done } else { Ending::Failed }) {
                Ok(bytes) => self.expire_in_passing(bytes + self.saved_bytes),
                Err(error) => self.warn(format_args!(
                    "the journal entry is left for the next call to close: {error}"
                )),
            }
        } else {
            self.open.discard();
        }

        let undo = if has_changed { self.open.entry.undoable() } else { Undoable::None };
        match result {
            Ok(outcome) => {
                let warnings = [self.warnings.take(), self.repo.take_warnings()].concat();
                Ok(Receipt { outcome, operation_id: has_changed.then_some(id), undo, warnings })
            }
            Err(error) if has_changed => Err(describe_remains(error, &self.open.entry, undo)),
            Err(error) => Err(error),
        }
    }
}

fn describe_remains(error: Error, entry: &Entry, undo: Undoable) -> Error {
    let id = &entry.id;
    let paths: Vec<_> = entry.changes.iter().flat_map(Change::paths).take(100).collect();
    let state = if error.state() == State::Uncertain { State::Uncertain } else { State::Partial };
    let hint = match undo {
        Undoable::None => error.hint().to_owned(),
        _ => format!(
            "{} To take back what was done: undo_operation {{\"operationId\": \"{id}\"}}.",
            error.hint()
        ),
    };
    let done: Vec<_> =
        entry.changes.iter().filter(|change| !change.is_still()).map(ToString::to_string).collect();
    error
        .with_state(state)
        .with_hint(hint)
        .with_fact("operationId", id)
        .with_fact("done", done)
        .with_fact("changedPaths", paths)
}
