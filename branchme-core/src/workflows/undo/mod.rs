//! Takes an operation back, knowing nothing of it but its journal entry.

mod catch_up;
mod config;
mod inverse;
mod list;

use branchme_git::journal::{Change, Journal, OperationId};
use branchme_git::{IoContext, Lock, Plan, Transaction, verify_that};

use inverse::Inverse;
pub use list::{ListOperations, LoggedOperation, OperationPage};

use crate::{Code, Effect, Error, Operation, Repo, Result, text};

/// Takes back one operation, if all that it touched is still as it left it, or rolls back one
/// that was interrupted. An undo is an operation too, and can be undone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UndoOperation {
    /// The operation.
    pub id: OperationId,
}

/// What an undo did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Undone {
    /// Whether the operation had been killed half way.
    pub was_interrupted: bool,
    /// Its steps, in words.
    pub steps: Vec<String>,
    /// What was beyond its reach.
    pub not_restored: Vec<String>,
}

impl UndoOperation {
    /// Undoes operation `id`.
    pub fn new(id: OperationId) -> Self {
        Self { id }
    }

    /// Takes back the newest change made from `repo`'s worktree. An interrupted operation there
    /// comes first, since it stands in the way of any other.
    pub fn last(repo: &Repo) -> Result<Self> {
        let (journal, here) = (Journal::of(repo), repo.location());
        let interrupted =
            journal.abandoned().into_iter().rfind(|entry| entry.concerns_worktree(here));
        let mut entries = journal.ids().into_iter().map(|id| journal.entry(&id));
        // One that can't be read may be the one meant, so an older one must not be taken in its place.
        let newest =
            || entries.find(|entry| entry.as_ref().map_or(true, |entry| entry.origin == here));
        let entry = interrupted.map(Ok).or_else(newest).transpose()?.ok_or_else(|| {
            Error::new(
                Code::OperationNotFound,
                format_args!("no change made from {here} is recorded"),
            )
        })?;
        Ok(Self::new(entry.id))
    }
}

impl Operation for UndoOperation {
    const NAME: &'static str = "undo_operation";
    /// Rolling back must stay possible where destroying is forbidden, and what an undo replaces
    /// is only ever the operation's own result.
    const EFFECTS: &'static [Effect] = &[Effect::Change];
    type Work = Inverse;
    type Outcome = Undone;

    fn undoes(&self) -> Option<&OperationId> {
        Some(&self.id)
    }

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let entry = Journal::of(repo).entry(&self.id)?;
        Ok(entry
            .changes
            .iter()
            .flat_map(|change| change.locks(repo))
            .chain(entry.locks.iter().cloned())
            .collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Inverse>> {
        let id = &self.id;
        let entry = match Journal::of(repo).entry(id) {
            // It was there when the locks were taken, so recovery has just cleared it away.
            Err(error) if error.code() == Code::OperationNotFound => {
                return Ok(Plan::new(
                    format_args!("clear away operation {id}"),
                    Inverse::of_nothing(),
                ));
            }
            entry => entry?,
        };
        let inverse =
            Inverse::of(repo, &entry).map_err(|error| error.with_fact("operationId", id))?;
        let warnings = inverse.warnings.clone();
        let steps =
            text::enumerate(inverse.undone.steps.iter().take(8), inverse.undone.steps.len());
        let (changes, moves, pins) = (
            inverse.changes.clone(),
            inverse.moved_branches(repo, &entry)?,
            inverse.abandoned_commits(),
        );
        Ok(Plan::new(format_args!("undo {id} ({}): {steps}", entry.tool), inverse)
            .touching(changes)
            .moving(moves)
            .pinning(pins)
            .warning(warnings))
    }

    fn apply(&self, tx: &mut Transaction<'_>, inverse: &mut Inverse) -> Result<()> {
        // Half an undo is worse than either end of it.
        tx.ignore_cancellation();
        let (repo, saved_files) = (tx.repo(), Journal::of(tx.repo()).saved_files(&self.id));
        if inverse.deletes_repository {
            return std::fs::remove_dir_all(repo.common_dir()).doing("delete", repo.common_dir());
        }
        inverse.stale_locks.clear()?;
        for (root, state) in &inverse.refills {
            tx.refill_worktree(root, state, &saved_files)?;
        }
        for loss in &inverse.removals {
            tx.remove_worktree(loss.inventory())?;
        }

        // The leases come first, so a race with plain Git stops the undo before any file changes.
        // Only a branch that goes must wait, until no `HEAD` is on it.
        let mut moves = inverse.ref_moves();
        if let Some((from, to)) = inverse.rename() {
            tx.rename_branch(&from, &to)?;
            moves.clear();
        }
        let (last, first): (Vec<_>, Vec<_>) = (moves.into_iter())
            .partition(|(name, _, to)| to.is_none() && name.starts_with("refs/heads/"));
        tx.set_refs(&first)?;
        for change in inverse.changes.iter().rev() {
            match change {
                Change::Checkout { worktree, span, .. } => {
                    repo.within(worktree, |there| tx.restore_contents(there, span, &saved_files))?;
                }
                Change::Index { worktree, span } => {
                    repo.within(worktree, |there| {
                        tx.restore_index(there, &span.after, &saved_files)
                    })?;
                }
                Change::Files { worktree, span } => {
                    repo.within(worktree, |there| {
                        tx.restore_files(there, &span.after, &saved_files)
                    })?;
                }
                Change::Head { worktree, span, .. } => {
                    repo.within(worktree, |there| tx.restore_position(there, span, &saved_files))?;
                }
                _ => {}
            }
        }
        tx.set_refs(&last)?;
        for change in &inverse.changes {
            match change {
                Change::Config { section, span } => tx.set_config(section, &span.after)?,
                Change::Worktree { worktree, span } if let Some(state) = &span.after => {
                    tx.restore_worktree(worktree, state, &saved_files)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn verify(&self, repo: &Repo, inverse: &Inverse) -> Result<Undone> {
        verify_that(
            !inverse.deletes_repository || !repo.common_dir().exists(),
            "the Git directory is gone",
        )?;
        for change in &inverse.changes {
            if let Some(difference) = change.moved_since(&change.reread(repo)?) {
                return Err(Error::new(
                    Code::VerificationFailed,
                    format_args!("the undo ran, but {difference}"),
                ));
            }
        }
        Ok(inverse.undone.clone())
    }
}
