use super::selection::SelectionState;
use super::{IndexSnapshot, Selection};
use crate::journal::Journal;
use crate::repo::Index;
use crate::{Lock, Operation, Plan, Repo, Result, Transaction, verify_that};

/// Gives the selected files the index entries that `HEAD` has. The files themselves stay, and
/// content that was only staged is saved for undo.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnstageChanges {
    /// The files.
    pub files: Selection,
    /// What the caller reviewed.
    pub expected: IndexSnapshot,
}

impl UnstageChanges {
    /// Unstages `files`, if `HEAD` and the index are as `expected`.
    pub fn new(files: Selection, expected: IndexSnapshot) -> Self {
        Self { files, expected }
    }
}

impl Operation for UnstageChanges {
    const NAME: &'static str = "unstage_changes";
    /// With the entries to write.
    type Work = (SelectionState, Index);
    type Outcome = IndexSnapshot;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let state = self.files.index_state(repo, &self.expected)?;
        self.files.refuse_unmerged(&state)?;
        let committed = repo.tree(state.head.commit)?;
        self.files.refuse("these are in neither the index nor HEAD", |path| {
            !state.index.contains_key(path) && !committed.contains_key(path)
        })?;
        let paths = || self.files.paths().iter();
        let goal = paths()
            .filter(|path| state.index.get(path) != committed.get(path))
            .map(|path| (path.clone(), committed.get(path).cloned().unwrap_or_default()))
            .collect();
        let returning: Vec<_> = paths().filter(|path| committed.contains_key(path)).collect();
        let displaced = state.displaced_by(&returning);
        let status = repo.exact_status()?;
        self.files.plan_index_change(repo, "unstage", &status, displaced, (state, goal))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, goal): &mut Self::Work) -> Result<()> {
        tx.restore_index(tx.repo(), goal, &Journal::of(tx.repo()).saved_files(tx.id()))
    }

    fn verify(&self, repo: &Repo, (before, goal): &Self::Work) -> Result<IndexSnapshot> {
        let mut index = repo.index()?;
        verify_that(
            goal.iter().all(|(path, entries)| index.remove(path).unwrap_or_default() == *entries),
            "the entries are those of HEAD",
        )?;
        self.files.verify_index_change(repo, before)
    }
}
