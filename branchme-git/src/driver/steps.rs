//! The steps that follow a plan: record, apply, verify, and the receipt.

use std::time::{Duration, Instant};

use camino::Utf8Path;

use super::plan::Intent;
use super::transaction::GIT_LOCK_WAIT;
use super::{Operation, Plan, Receipt, Transaction};
use crate::journal::{self, Change, Ending, Entry, Journal, StaleLocks, Undoable, Writer};
use crate::{BranchName, Code, Error, NextStep, Result, State, Step, text};

impl Transaction<'_> {
    /// Runs another operation as a step of this one, under its locks and in its journal entry.
    ///
    /// Nobody can be asked and no script can run while the locks are held. So a step that needs
    /// a confirmation is refused unless the outer plan [announced it](Plan::with_step), and a step
    /// that has a script is always refused.
    pub fn compose<O: Operation>(&mut self, operation: &O) -> Result<O::Outcome> {
        let _span = tracing::info_span!("compose", tool = O::NAME).entered();
        self.driver.policy.judge_effects(O::NAME, &operation.effects())?;
        self.repo = self.repo.reopen()?;
        if let Some(lock) = operation.locks(&self.repo)?.iter().find(|lock| !self.holds(lock)) {
            return Err(Error::new(
                Code::ConcurrentChange,
                format_args!("{lock} became involved meanwhile"),
            ));
        }
        let plan = self.repo.read_until_cancelled(&self.cancellation(), |it| operation.plan(it))?;
        let is_undo = self.open.entry.undoes.is_some() || operation.undoes().is_some();
        plan.intent.judge(O::NAME, self.driver.policy, is_undo)?;
        plan.intent.require_no_script(O::NAME)?;
        plan.intent.require_answered(operation, self.driver.policy, self.asked.as_ref())?;
        self.carry_out(operation, plan)
    }

    /// Refuses a step that belongs to a toolset which the policy leaves out.
    pub fn require_toolset(&self, toolset: crate::Toolset) -> Result<()> {
        self.driver.policy.judge(self.tool, toolset, &[])
    }

    /// [`Self::compose`] in the worktree at `root`.
    pub fn compose_in<O: Operation>(
        &mut self,
        root: &Utf8Path,
        operation: &O,
    ) -> Result<O::Outcome> {
        let there = self.repo.open_worktree(root)?;
        let here = std::mem::replace(&mut self.repo, there);
        let outcome = self.compose(operation);
        self.repo = here.reopen()?;
        outcome
    }

    pub(super) fn carry_out<O: Operation>(
        &mut self,
        operation: &O,
        plan: Plan<O::Work>,
    ) -> Result<O::Outcome> {
        let Plan { mut work, intent } = plan;
        let Intent { summary, changes, pins, warnings, lacks_reflog_action, .. } = intent;
        self.open.entry.lacks_reflog_action |= lacks_reflog_action;
        self.cancel().check()?;
        self.report(Step::Record);
        if self.open.entry.summary.is_empty() {
            self.open.entry.summary = summary;
        }
        let found = Change::configuration_found_by(&changes, &self.repo)?;
        let mut writer = Journal::of(&self.repo).store().writer();
        let guarded = self.save_edits_from_hooks(&changes, &mut writer)?;
        let changes = [changes, found, guarded].concat();
        let count = changes.len();
        self.open.is_durable |= !pins.is_empty();
        self.record_with(writer, changes)?;
        let first = self.open.entry.changes.len().saturating_sub(count);
        let applied = self.pin(&pins).and_then(|()| operation.apply(self, &mut work));

        self.report(Step::Verify);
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
            .settle(first, !applied.as_ref().is_err_and(|error| error.state() == State::Unchanged))
            .map_err(|error| uncertain(applied.clone().err().unwrap_or(error)))?;
        let has_failed = verified.is_err() || applied.is_err() && !has_changed;
        self.settle_guarded(first, has_failed).map_err(uncertain)?;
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
        self.record_with(Journal::of(&self.repo).store().writer(), changes)
    }

    /// [`Self::record`], where `writer` has saved some of the files already.
    pub(crate) fn record_with(&mut self, mut writer: Writer, changes: Vec<Change>) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let recorded = self.open.entry.clone();
        self.save_and_write(&mut writer, changes).map_err(|error| {
            self.open.entry = recorded;
            journal::unavailable(error)
        })
    }

    fn save_and_write(&mut self, writer: &mut Writer, changes: Vec<Change>) -> Result<()> {
        for change in &changes {
            self.wait_for_index(change)?;
            writer.save(&self.repo, change, &mut self.open.entry)?;
        }
        self.saved_bytes += writer.flush()?;
        self.open.is_durable |= writer.is_used() || changes.iter().any(Change::is_deletion);
        for mut change in changes {
            self.open.entry.changes.retain(|earlier| !change.continues(earlier));
            self.open.entry.changes.push(change);
        }
        self.open.announce()
    }

    /// Replaces the external change that was `planned` with one that moves `branch` instead.
    pub(crate) fn redirect(
        &mut self,
        planned: &str,
        instead: &str,
        branch: BranchName,
    ) -> Result<()> {
        self.driver.policy.judge_moves(&[branch])?;
        let entry = &mut self.open.entry;
        let external = entry.changes.iter_mut().filter_map(|change| match change {
            Change::External { what } => Some(what),
            _ => None,
        });
        for text in external.chain([&mut entry.summary]).filter(|text| *text == planned) {
            instead.clone_into(text);
        }
        self.open.write().map(drop).map_err(journal::unavailable)
    }

    /// Waits for `index.lock` to go, since some commands fail half way through when they meet it.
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

    /// Reads back the changes from `first` on, and says whether any but a fetch happened.
    /// An external change can't be read, so the caller says whether one `may_have_left`.
    fn settle(&mut self, first: usize, may_have_left: bool) -> Result<bool> {
        let mut settled = Vec::new();
        for planned in &self.open.entry.changes[first..] {
            // A fetch is recorded once it is over, and guarded files have a step of their own.
            let is_known = planned.is_fetch() || matches!(planned, Change::Edits { .. });
            let now = if is_known { planned.clone() } else { planned.reread(&self.repo)? };
            let is_ours = match (planned, &now) {
                // A ref that is neither where it was nor where we put it was moved by another.
                (Change::Ref { span, .. }, Change::Ref { span: now, .. }) => {
                    planned.is_unchanged() || now.after == span.after
                }
                (Change::External { .. }, _) => may_have_left,
                _ => true,
            };
            settled.extend(is_ours.then_some(now));
        }
        let has_changed = settled.iter().any(is_substantial);
        self.open.entry.changes.splice(first.., settled);
        self.is_settled = true;
        Ok(has_changed)
    }

    /// Reads back the saved edits among the changes from `first` on.
    fn settle_guarded(&mut self, first: usize, has_failed: bool) -> Result<()> {
        for position in first..self.open.entry.changes.len() {
            let changes = &self.open.entry.changes;
            if !matches!(changes[position], Change::Edits { .. }) {
                continue;
            }
            let settled = self.settle_edits(&changes[position], has_failed)?;
            let mut paths = settled.paths();
            if has_failed && !paths.is_empty() {
                let paths = text::enumerate(paths.iter().take(10), paths.len());
                self.warn(format_args!("{paths} changed while the hooks ran"));
            } else {
                // What a hook formatted and staged is in the commit.
                let staged = changes.iter().filter(|change| matches!(change, Change::Index { .. }));
                let staged = std::collections::BTreeSet::from_iter(staged.flat_map(Change::paths));
                paths.retain(|path| !staged.contains(path));
                self.warn_of_erased_edits(self.id(), paths);
            }
            self.open.entry.changes[position] = settled;
        }
        let lost = self.unsaved_losses();
        self.open.entry.changes.extend(lost);
        Ok(())
    }

    fn has_left_lock_files(&self) -> bool {
        let on_disk = || Journal::of(&self.repo).entry(self.id());
        self.has_lost_a_child.get()
            && on_disk()
                .and_then(|entry| StaleLocks::of(&self.repo, &entry))
                .is_ok_and(|stale_locks| !stale_locks.is_empty())
    }

    /// Closes the journal entry, and completes the result with what it says.
    pub(super) fn finish<T>(mut self, result: Result<T>) -> Result<Receipt<T>> {
        self.report(Step::Finish);
        let id = self.id().clone();
        if !self.is_settled && self.open.is_open() {
            // The entry stays open, for the next call to reconcile.
            return result
                .and(Err(Error::new(Code::Internal, "a step could not be read back")))
                .map_err(|error| error.with_state(State::Uncertain).with_fact("operationId", id));
        }
        if result.is_err() && self.has_left_lock_files() {
            // Only the rollback of an open entry may delete them.
            return Err(self.open.entry.interrupted().with_state(State::Partial));
        }
        if let Some(mut interrupted) = self.interrupted.take().filter(|_| result.is_ok()) {
            interrupted.close(Ending::RolledBack).unwrap_or_default();
        }
        let has_changed = self.open.entry.changes.iter().any(|change| !change.is_unchanged());
        if has_changed {
            match self.open.close(if result.is_ok() { Ending::Done } else { Ending::Failed }) {
                Ok(bytes) => self.expire_if_due(bytes + self.saved_bytes),
                Err(error) => self.warn(format_args!(
                    "the journal entry is left for the next call to close: {error}"
                )),
            }
        } else {
            self.open.discard();
            if self.saved_bytes > 0 {
                self.expire_if_due(self.saved_bytes);
            }
        }

        let undo = if has_changed { self.open.entry.undoable() } else { Undoable::None };
        match result.map_err(|error| with_warnings(error, self.warnings.take())) {
            Ok(outcome) => {
                let warnings = [self.warnings.take(), self.repo.take_warnings()].concat();
                Ok(Receipt { outcome, operation_id: has_changed.then_some(id), undo, warnings })
            }
            Err(error) if self.open.entry.changes.iter().any(is_substantial) => {
                Err(describe_remains(error, &self.open.entry, undo))
            }
            Err(error) if has_changed => Err(error.with_fact("fetched", true)),
            Err(error) => Err(error),
        }
    }
}

fn is_substantial(change: &Change) -> bool {
    !change.is_unchanged() && !change.is_fetch()
}

/// Adds the warnings to `error`, since a failure has no receipt and they may name its cause.
fn with_warnings(error: Error, mut warnings: Vec<String>) -> Error {
    warnings.retain(|warning| !error.message().contains(warning));
    if warnings.is_empty() {
        return error;
    }
    let (code, message) = (error.code(), format!("{error}; {}", warnings.join("; ")));
    error.reworded(code, message).with_fact("warnings", warnings)
}

fn describe_remains(error: Error, entry: &Entry, undo: Undoable) -> Error {
    let id = &entry.id;
    let paths: Vec<_> = entry.changes.iter().flat_map(Change::paths).take(100).collect();
    let state = if error.state() == State::Uncertain { State::Uncertain } else { State::Partial };
    let error = match undo {
        Undoable::None => error,
        _ => error.or_next_step(NextStep::UndoWhatWasDone { id: id.to_string() }),
    };
    let done: Vec<_> = entry
        .changes
        .iter()
        .filter(|change| !change.is_unchanged())
        .map(ToString::to_string)
        .collect();
    error
        .with_state(state)
        .with_fact("operationId", id)
        .with_fact("done", done)
        .with_fact("changedPaths", paths)
}
