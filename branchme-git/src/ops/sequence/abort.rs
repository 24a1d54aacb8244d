use std::collections::BTreeSet;

use crate::journal::{Change, FileState, Files, Journal};
use crate::ops::merge::Reset;
use crate::repo::{Paused, PausedSequence};
use crate::{Effect, Lock, Operation, Plan, Repo, Result, Transaction, text, verify_that};

/// Aborts the paused rebase, cherry-pick or revert. What was resolved or committed so far is saved
/// for undo, and edits of files that it doesn't involve remain.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AbortSequence;

/// A rebase, cherry-pick or revert that was aborted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SequenceAborted {
    /// It, as it was paused.
    pub sequence: PausedSequence,
    /// Whether the checkout has no tracked changes now.
    pub is_clean: bool,
}

/// A sequence that is about to be aborted.
#[derive(Debug)]
pub struct Work {
    sequence: PausedSequence,
    reset: Reset,
    /// The edits to put back, since a rebase's abort is a hard reset.
    bystanders: Files,
}

impl Operation for AbortSequence {
    const NAME: &'static str = "conclude_merge";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = Work;
    type Outcome = SequenceAborted;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Work>> {
        let (sequence, status) = (super::require_paused(repo)?, repo.exact_status()?);
        let (origin, mut reset) = (&sequence.origin, Reset::plan(repo, &status)?);
        let mut returning = repo.tree_changes(Some(sequence.head), origin.commit)?;
        repo.require_clear_way(&returning)?;
        if let Some(stash) = sequence.noted_commit("autostash") {
            returning.extend(repo.tree_changes(origin.commit, Some(stash))?);
        }
        let returning = BTreeSet::from_iter(returning.into_iter().map(|change| change.path));

        let edited =
            status.tracked_changes().filter(|it| it.index == '.' && it.submodule.is_none());
        let (dropped, others): (Vec<_>, Vec<_>) = (edited.filter(|it| it.worktree != 'A'))
            .map(|entry| entry.path.clone())
            .partition(|path| returning.contains(path));
        let (mut others, hidden) = match sequence.kind {
            Paused::Rebase => (others, repo.hidden_edits(&repo.index()?)?),
            _ => Default::default(),
        };
        let warning = (!dropped.is_empty()).then(|| {
            let files = text::enumerate(dropped.iter().take(20), dropped.len());
            format!("the edits of {files} go with it; an undo brings them back")
        });
        reset.include(dropped);

        let scope = returning.iter().chain(&reset.scope).chain(&others).cloned();
        let mut changes = Vec::new();
        if let Some(branch) = &origin.branch {
            changes.push(Change::set_ref(
                branch.full_ref(),
                repo.find_branch(branch)?,
                origin.commit,
            ));
        }
        changes.extend([
            Change::resuming(repo, &sequence)?,
            Change::checkout(repo, scope)?.sparing(&others),
            Change::files(repo, &hidden)?,
        ]);
        others.extend(hidden.into_iter().filter(|path| !returning.contains(path)));
        let summary = format!("abort the {} of {origin}", sequence.kind);
        let (pins, bystanders) =
            (sequence.commits_to_pin(), FileState::read_all(repo.root()?, &others)?);
        Ok(Plan::new(summary, Work { sequence, reset, bystanders })
            .touching(changes)
            .pinning(pins)
            .warning(warning))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Work) -> Result<()> {
        let (repo, command) = (tx.repo(), work.sequence.command());
        work.reset.clear_the_way(tx)?;
        tx.ignore_cancellation();
        let aborted = tx.run(tx.with_reflog_action(command, repo.git([command, "--abort"])));
        tx.restore_files(repo, &work.bystanders, &Journal::of(repo).saved_files(tx.id()))?;
        aborted.map(drop)
    }

    fn verify(&self, repo: &Repo, Work { sequence, .. }: &Work) -> Result<SequenceAborted> {
        let status = repo.status()?;
        verify_that(
            repo.paused()?.is_empty() && repo.head()? == sequence.origin,
            format_args!("the {} is over, and {} is where it was", sequence.kind, sequence.origin),
        )?;
        let is_clean = status.tracked_changes().next().is_none();
        Ok(SequenceAborted { sequence: sequence.clone(), is_clean })
    }
}
