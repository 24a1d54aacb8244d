use super::selection::SelectionState;
use super::{IndexSnapshot, Selection};
use crate::repo::{Status, StatusEntry};
use crate::secrets::ProvisionedFiles;
use crate::{Lock, Operation, Plan, Repo, RepoPath, Result, Transaction, verify_that};

/// Stages the selected files as they are, deletions included.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageChanges {
    /// The files.
    pub files: Selection,
    /// What the caller reviewed.
    pub expected: IndexSnapshot,
}

impl StageChanges {
    /// Stages `files`, if `HEAD` and the index are as `expected`.
    pub fn new(files: Selection, expected: IndexSnapshot) -> Self {
        Self { files, expected }
    }

    fn unstaged<'a>(&self, status: &'a Status) -> Vec<&'a StatusEntry> {
        let selected = status.entries.iter().filter(|entry| self.files.contains(&entry.path));
        selected.filter(|entry| needs_staging(entry)).collect()
    }
}

pub(super) fn needs_staging(entry: &StatusEntry) -> bool {
    entry.is_untracked() || entry.is_unstaged()
}

impl Operation for StageChanges {
    const NAME: &'static str = "stage_changes";
    /// With the files that differ from the index.
    type Work = (SelectionState, Vec<RepoPath>);
    type Outcome = IndexSnapshot;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::worktree(repo)?])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (state, status) = (self.files.state(repo, &self.expected)?, repo.exact_status()?);
        self.files.refuse("these are ignored, missing or in another repository", |path| {
            let mut listed = status.entries.iter().flat_map(StatusEntry::paths);
            !state.index.contains_key(path) && !listed.any(|listed| listed == path)
        })?;
        let unstaged = self.unstaged(&status);
        let untracked = unstaged.iter().filter(|entry| entry.is_untracked());
        ProvisionedFiles::of(repo)?.refuse(untracked.clone().map(|entry| &entry.path))?;
        let displaced = state.displaced_by(&Vec::from_iter(untracked.map(|entry| &entry.path)));
        let paths = unstaged.iter().map(|entry| entry.path.clone()).collect();
        self.files.plan_index_change(repo, "stage", &status, displaced, (state, paths))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, paths): &mut Self::Work) -> Result<()> {
        stage(tx, paths)
    }

    fn verify(&self, repo: &Repo, (before, _): &Self::Work) -> Result<IndexSnapshot> {
        verify_that(self.unstaged(&*repo.status()?).is_empty(), "the files are fully staged")?;
        self.files.verify_index_change(repo, before)
    }
}

/// Unlike `git add`, this takes names and no pathspecs, so it can't reach another file.
pub(crate) fn stage(tx: &Transaction<'_>, paths: &[RepoPath]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let update = tx.repo().git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
    tx.run(update.input(RepoPath::join_nul(paths))).map(drop)
}
