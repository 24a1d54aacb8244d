use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use super::Driver;
use super::plan::Question;
use crate::journal::{
    self, Change, Entry, FileState, Journal, OpenEntry, OperationId, Uncommitted,
};
use crate::lock::{ANCESTORS_VARIABLE, Held, Locker};
use crate::process::{Command, Output};
use crate::{Cancel, Code, Error, Host, Lock, RemoteName, Repo, Result, Settings, Step, text};

/// How long one of Git's own lock files may stay in the way.
pub(super) const GIT_LOCK_WAIT: Duration = Duration::from_secs(10);

/// The locks and the open journal entry of a running operation. Every change goes through it.
pub struct Transaction<'a> {
    pub(super) driver: Driver<'a>,
    pub(super) tool: &'static str,
    pub(super) repo: Repo,
    /// What the user has confirmed, which may cover the questions of composed steps.
    pub(super) asked: Option<Question>,
    settings: Settings,
    locker: Locker,
    pub(super) open: OpenEntry,
    /// The killed operation that this one rolls back.
    pub(super) interrupted: Option<OpenEntry>,
    /// Whether each recorded change has been read back.
    pub(super) is_settled: bool,
    is_cancellable: Cell<bool>,
    /// Whether a child ended by a signal, and so may have left lock files.
    pub(super) has_lost_a_child: Cell<bool>,
    pub(super) saved_bytes: u64,
    /// The files that a hook could delete, and that were too much to save.
    pub(crate) unsaved: Vec<std::path::PathBuf>,
    pub(super) warnings: RefCell<Vec<String>>,
    /// Last, so that the entry is let go of first.
    _held: Vec<Held>,
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(
        driver: Driver<'a>,
        repo: &Repo,
        tool: &'static str,
        locks: Vec<Lock>,
    ) -> Result<Self> {
        let settings = repo.settings()?;
        let locker = Locker::new(repo, tool, settings.lock_wait);
        let held =
            locks.iter().map(|lock| locker.acquire(lock, driver.cancel)).collect::<Result<_>>()?;
        // The worktree may have been removed during the wait, and a folder above it is another's.
        let repo = repo.root().map_or_else(|_| repo.reopen(), |root| repo.open_worktree(root))?;
        let entry = Entry::new(tool, driver.origin.unwrap_or(repo.location()), locks, &repo);
        let open = Journal::of(&repo).claim(&entry).map_err(journal::unavailable)?;
        Ok(Self {
            open: open
                .ok_or_else(|| Error::new(Code::Busy, "another operation drew the same id"))?,
            driver,
            tool,
            repo,
            asked: None,
            settings,
            locker,
            interrupted: None,
            is_settled: true,
            is_cancellable: Cell::new(true),
            has_lost_a_child: Cell::new(false),
            saved_bytes: 0,
            unsaved: Vec::new(),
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

    /// Runs a command that changes something, and fails unless it succeeds.
    pub fn run(&self, command: Command) -> Result<Output> {
        self.attempt(command)?.success()
    }

    /// Runs a command that changes something, and leaves its exit code to the caller.
    pub fn attempt(&self, command: Command) -> Result<Output> {
        self.report(Step::Apply);
        self.attempt_uncancellable(if self.is_cancellable.get() {
            command.cancel(self.driver.cancel)
        } else {
            command
        })
    }

    /// [`Self::attempt`] for cleaning up, which goes ahead after a cancellation too.
    pub fn attempt_uncancellable(&self, command: Command) -> Result<Output> {
        let ancestors = format!("{} {}", self.locker.ancestors(), self.id());
        let command = command
            .deadline(self.settings.timeout)
            .env(ANCESTORS_VARIABLE, ancestors)
            .waiting_for_locks(GIT_LOCK_WAIT);
        let started = Instant::now();
        loop {
            let output = command.run_to_the_end(Some(&self.open.running_lock.0));
            self.repo.forget();
            if !output.as_ref().is_ok_and(|output| output.code.is_some()) {
                self.has_lost_a_child.set(true);
            }
            let output = output?;
            // Git meets both of these before it changes anything.
            let is_passing = !output.is_success()
                && (output.met_an_impatient_lock() || output.met_a_half_made_worktree());
            if !is_passing || self.has_lost_a_child.get() || started.elapsed() > GIT_LOCK_WAIT {
                return Ok(output);
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(20..120)));
        }
    }

    /// Has `command` name this operation in the reflog, after `action`, so that recovery can tell
    /// its commit from another's.
    pub fn with_reflog_action(&self, action: &str, command: Command) -> Command {
        command.env("GIT_REFLOG_ACTION", format!("{action} (branchme {})", self.id()))
    }

    /// Locks the list of worktrees and the configuration until the guard is dropped. Every other
    /// operation may need them, so drop it after one command.
    pub fn lock_repository(&self) -> Result<impl Sized + use<>> {
        self.lock_repository_until(&self.cancellation())
    }

    pub(super) fn lock_repository_until(&self, cancel: &Cancel) -> Result<Option<Held>> {
        let is_held = self.holds(&Lock::Repository);
        (!is_held).then(|| self.locker.acquire(&Lock::Repository, cancel)).transpose()
    }

    /// Holds `remote`'s tracking refs for `fetch` alone, so that what follows it delays no other
    /// worktree. Meanwhile the entry names the lock, for recovery to find what a killed Git left.
    pub(super) fn with_remote_lock<T>(
        &mut self,
        remote: &RemoteName,
        fetch: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let lock = Lock::remote(remote);
        let is_held = self.holds(&lock);
        let held = (!is_held).then(|| self.locker.acquire(&lock, self.cancel())).transpose()?;
        self.open.entry.locks.extend(held.as_ref().map(|_| lock));
        let fetched = self.open.write().map_err(journal::unavailable).and_then(|_| fetch(self));
        if held.is_some() && !self.has_lost_a_child.get() {
            self.open.entry.locks.pop();
            self.open.write().map_err(journal::unavailable)?;
        }
        fetched
    }

    pub(crate) fn holds(&self, lock: &Lock) -> bool {
        self.open.entry.locks.contains(lock)
    }

    /// The call's cancel token, or one that is never raised once the call must
    /// [run on](Self::ignore_cancellation).
    pub(crate) fn cancellation(&self) -> Cancel {
        if self.is_cancellable.get() { self.cancel().clone() } else { Cancel::default() }
    }

    /// The checkout that was declared last.
    pub(crate) fn last_checkout(&self) -> Option<&Change> {
        self.open.entry.changes.iter().rfind(|change| matches!(change, Change::Checkout { .. }))
    }

    pub(super) fn report(&self, step: Step) {
        self.driver.report(self.tool, step);
    }

    pub(crate) fn locker(&self) -> &Locker {
        &self.locker
    }

    pub(super) fn set_undoing(&mut self, id: Option<&OperationId>, interrupted: Option<OpenEntry>) {
        self.open.entry.undoes = id.cloned();
        self.interrupted = interrupted;
    }

    /// Takes back what a stopped Git wrote to the checkout that was declared last, unless its
    /// `HEAD` has moved. Files that differ from the index may be someone's edits; then it does nothing.
    pub(crate) fn roll_back_checkout(&self) -> Result<()> {
        let Some(declared) = self.last_checkout() else { return Ok(()) };
        let Change::Checkout { worktree, span, .. } = declared.reread(&self.repo)?.reversed()
        else {
            return Ok(());
        };
        let is_only_staged = |uncommitted: &Uncommitted| {
            matches!(uncommitted.file_for_git(), FileState::Indexed | FileState::Missing)
        };
        if span.before.commit != span.after.commit
            || !span.before.uncommitted.values().all(is_only_staged)
        {
            return Ok(());
        }
        self.ignore_cancellation();
        let saved_files = Journal::of(&self.repo).saved_files_of(&self.open.entry);
        self.repo.within(&worktree, |there| self.restore_contents(there, &span, &saved_files))
    }

    /// Adds to the declared checkout the paths that Git has paused with. It makes up new names for
    /// the files of some conflicts, which no plan can list.
    pub(crate) fn cover_paused_paths(&mut self) -> Result<()> {
        let status = self.repo.status()?;
        let written = status.tracked_changes().filter(|entry| entry.index != '.');
        let checkout = self.open.entry.changes.iter_mut().rev().find_map(|change| match change {
            Change::Checkout { scope, .. } => Some(scope),
            _ => None,
        });
        if let Some(scope) = checkout {
            scope.extend(written.flat_map(|entry| entry.paths()).cloned());
        }
        Ok(())
    }

    /// Has the entry cover a whole sequence that has just finished, back to its `origin`, so that
    /// one undo takes all of it back.
    pub(crate) fn cover_sequence_from(&mut self, origin: &crate::repo::Head) {
        self.open.entry.changes.iter_mut().for_each(|change| change.begin_at_origin(origin));
    }

    /// Lets the rest of the operation run on after a cancellation, since it is cleaning up or
    /// has passed the point where stopping would help.
    pub fn ignore_cancellation(&self) {
        self.is_cancellable.set(false);
    }
}
