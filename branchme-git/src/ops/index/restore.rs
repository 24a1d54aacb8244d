use std::collections::BTreeMap;

use super::selection::SelectionState;
use super::{IndexSnapshot, Selection, pathspec};
use crate::journal::Change;
use crate::repo::{Index, IndexEntry, IndexFlag, TreeChange};
use crate::{
    Effect, Error, Fingerprint, Lock, NextStep, ObjectId, Operation, Plan, Query, Repo, RepoPath,
    Result, Revision, Transaction, verify_that,
};

/// Says what [`RestorePaths`] would do, and reads the fingerprints that it needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreviewRestore {
    /// The files, all in the index.
    pub files: Selection,
    /// What the caller reviewed.
    pub expected: IndexSnapshot,
    /// Where their content comes from; `None` for the index.
    pub source: Option<Revision>,
}

/// Overwrites files with their content in the index or a commit, and deletes those that the
/// commit lacks. The index stays, and the edits are saved for undo.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RestorePaths {
    /// The files, all in the index.
    pub files: Selection,
    /// What the caller reviewed.
    pub expected: IndexSnapshot,
    /// Where their content comes from; `None` for the index.
    pub source: Option<ObjectId>,
    /// The fingerprint of each file whose edits may go.
    pub expected_files: BTreeMap<RepoPath, Fingerprint>,
}

/// What a restore does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Restoration {
    /// The commit that the content comes from; `None` for the index.
    pub source: Option<ObjectId>,
    /// The files, in the order given.
    pub files: Vec<RestoredFile>,
}

/// One file of a [`Restoration`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RestoredFile {
    /// Its path.
    pub path: RepoPath,
    /// Its fingerprint before.
    pub fingerprint: Fingerprint,
    /// What replaces it; `None` if it is deleted.
    pub incoming: Option<IndexEntry>,
}

impl PreviewRestore {
    /// Previews restoring `files` from `source`, or from the index.
    pub fn new(
        files: Selection,
        expected: IndexSnapshot,
        source: impl Into<Option<Revision>>,
    ) -> Self {
        Self { files, expected, source: source.into() }
    }
}

impl RestorePaths {
    /// Restores `files` from `source`, or from the index, if they have these fingerprints.
    pub fn new(
        files: Selection,
        expected: IndexSnapshot,
        source: impl Into<Option<ObjectId>>,
        expected_files: impl IntoIterator<Item = (RepoPath, Fingerprint)>,
    ) -> Self {
        let expected_files = expected_files.into_iter().collect();
        Self { files, expected, source: source.into(), expected_files }
    }
}

impl Restoration {
    fn plan(
        repo: &Repo,
        files: &Selection,
        state: &SelectionState,
        source: Option<ObjectId>,
    ) -> Result<Self> {
        files
            .refuse("these are not in the index", |path| {
                let entry = state.index.get(path).and_then(|entries| entries.first());
                entry.is_none_or(|entry| entry.flag == Some(IndexFlag::IntentToAdd))
            })
            .map_err(|error| error.with_next_step(NextStep::UnstageDeletion))?;
        if source.is_none() {
            let hint = "To take one side of the conflict, name its commit as the source.";
            files.refuse_unmerged(state).map_err(|error| error.with_hint(hint))?;
        }
        let tree = source.map(|commit| repo.tree(Some(commit))).transpose()?;
        let content = tree.as_ref().unwrap_or(&state.index);
        let incoming = |path: &RepoPath| content.get(path)?.first().copied();
        files.refuse("the source has a folder or a submodule there", |path| {
            incoming(path).is_some_and(|entry| entry.is_submodule())
                || content.keys().any(|other| other != path && other.is_within(path))
        })?;
        let writes = files.paths().iter().map(|path| TreeChange::write(path.clone(), repo));
        repo.require_clear_way(&writes.collect::<Vec<_>>())?;

        let files = files.paths().iter().zip(&state.files).map(|(path, &fingerprint)| {
            RestoredFile { path: path.clone(), fingerprint, incoming: incoming(path) }
        });
        Ok(Self { source, files: files.collect() })
    }
}

impl Query for PreviewRestore {
    const NAME: &'static str = RestorePaths::NAME;
    type Answer = Restoration;

    fn read(&self, repo: &Repo) -> Result<Restoration> {
        let state = self.files.state(repo, &self.expected)?;
        let source = self.source.as_ref().map(|source| source.resolve(repo)).transpose()?;
        Restoration::plan(repo, &self.files, &state, source)
    }
}

impl Operation for RestorePaths {
    const NAME: &'static str = "restore_paths";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Destroy];
    type Work = (SelectionState, Restoration);
    type Outcome = Restoration;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let paths = self.files.paths();
        if self.expected_files.len() != paths.len()
            || !self.expected_files.keys().all(|path| self.files.contains(path))
        {
            return Err(Error::invalid("expectedFiles must have one fingerprint for each path")
                .with_next_step(NextStep::PreviewRestore));
        }
        let state = self.files.state(repo, &self.expected)?;
        let resolve = |id: ObjectId| id.to_string().parse::<Revision>()?.resolve(repo);
        let source = self.source.map(resolve).transpose()?;
        let restoration = Restoration::plan(repo, &self.files, &state, source)?;
        for RestoredFile { path, fingerprint, .. } in &restoration.files {
            fingerprint.require(self.expected_files[path], path, NextStep::PreviewRestoreAgain)?;
        }
        let from = source.map_or("the index".to_owned(), ObjectId::short);
        let summary = format!("discard the edits of {}, restoring from {from}", self.files);
        Ok(Plan::new(summary, (state, restoration))
            .touching([Change::standing(repo)?, Change::files(repo, paths)?]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, restoration): &mut Self::Work) -> Result<()> {
        let restore = tx
            .repo()
            .git(["restore", "--quiet", "--worktree", "--no-overlay"])
            .args(restoration.source.map(|commit| format!("--source={commit}")))
            .arg("--")
            .args(self.files.paths().iter().map(pathspec));
        tx.run(restore).map(drop)
    }

    fn verify(&self, repo: &Repo, (before, restoration): &Self::Work) -> Result<Restoration> {
        before.verify_all_but(repo, |_| false)?;
        let mut written = Index::new();
        for RestoredFile { path, incoming, .. } in &restoration.files {
            let exists = path.under(repo.root()?).symlink_metadata().is_ok();
            verify_that(exists == incoming.is_some(), format_args!("{path} is restored"))?;
            // The flag has the file compared with this entry by content.
            let flag = Some(IndexFlag::AssumeUnchanged);
            written
                .extend(incoming.map(|entry| (path.clone(), vec![IndexEntry { flag, ..entry }])));
        }
        verify_that(repo.hidden_edits(&written)?.is_empty(), "the files equal their source")?;
        Ok(restoration.clone())
    }
}
