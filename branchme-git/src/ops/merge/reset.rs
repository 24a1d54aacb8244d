//! What `git reset --merge` does to a checkout. Aborting a merge, cherry-pick or revert runs it.

use std::collections::BTreeSet;

use crate::repo::{IndexFlag, Status, StatusEntry, TreeChange};
use crate::{Repo, RepoPath, Result, Transaction};

/// The files that an abort resets.
#[derive(Debug)]
pub struct Reset {
    /// The paths that it may write.
    pub(crate) scope: BTreeSet<RepoPath>,
    /// How many files are staged or unmerged.
    pub(crate) count: usize,
    /// The staged files that were edited again, at which Git would stop.
    edited: Vec<RepoPath>,
    /// The paths added with `--intent-to-add`. Git stops at them too, so they become untracked.
    announced: Vec<RepoPath>,
}

impl Reset {
    pub(crate) fn plan(repo: &Repo, status: &Status) -> Result<Self> {
        let involved: Vec<&StatusEntry> =
            status.tracked_changes().filter(|entry| entry.index != '.').collect();
        let files = || involved.iter().filter(|entry| entry.submodule.is_none());
        let rewritten = files()
            .flat_map(|entry| entry.paths())
            .map(|path| TreeChange::write(path.clone(), repo));
        repo.require_clear_way(&rewritten.collect::<Vec<_>>())?;

        let edited = files().filter(|entry| entry.is_staged() && entry.is_unstaged());
        let mut index = repo.index()?;
        index.retain(|_, entries| entries.iter().any(|it| it.flag == Some(IndexFlag::IntentToAdd)));
        Ok(Self {
            scope: involved.iter().flat_map(|it| it.paths()).chain(index.keys()).cloned().collect(),
            count: involved.len(),
            edited: edited.map(|entry| entry.path.clone()).collect(),
            announced: index.into_keys().collect(),
        })
    }

    /// Resets these edited files too.
    pub(crate) fn include(&mut self, edited: Vec<RepoPath>) {
        self.scope.extend(edited.iter().cloned());
        self.edited.extend(edited);
    }

    /// Clears away what would stop Git's abort. The driver has saved it.
    pub(crate) fn clear_the_way(&self, tx: &Transaction<'_>) -> Result<()> {
        let repo = tx.repo();
        if !self.edited.is_empty() {
            let checkout = repo.git(["checkout-index", "--force", "--index", "-z", "--stdin"]);
            tx.run(checkout.input(RepoPath::join_nul(&self.edited)))?;
        }
        if !self.announced.is_empty() {
            let forget = repo.git(["update-index", "--force-remove", "-z", "--stdin"]);
            tx.run(forget.input(RepoPath::join_nul(&self.announced)))?;
        }
        // A file that was only touched would stop the abort too.
        let refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
        tx.attempt(repo.git(refresh)).map(drop)
    }
}
