//! Keeps commits that lose their last ref from `git gc`.
//!
//! They are reflog entries of one ref that points to the empty tree, so `git log --all`, mirrors
//! and "is it reachable?" never see them.

use std::time::SystemTime;

use crate::journal::KEEP_REF;
use crate::{ObjectId, Result, Transaction};

fn git_date(time: SystemTime) -> String {
    format!("@{} +0000", time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs())
}

impl Transaction<'_> {
    /// Keeps `commits` for as long as the journal keeps this operation.
    pub fn pin(&self, commits: &[ObjectId]) -> Result<()> {
        if commits.is_empty() {
            return Ok(());
        }
        let repo = self.repo();
        if repo.find_ref(KEEP_REF)?.is_none() {
            // Git has the empty tree built in, but a ref needs the object on disk.
            self.attempt_uncancellable(repo.git(["hash-object", "-t", "tree", "-w", "--stdin"]))?
                .success()?;
        }
        let targets = commits.iter().copied().chain([repo.empty_tree()]);
        let script: String =
            targets.map(|id| format!("start\nupdate {KEEP_REF} {id}\ncommit\n")).collect();
        let update =
            repo.git(["update-ref", "--create-reflog", "-m", self.id().as_str(), "--stdin"]);
        // Git expires a reflog entry by this date, which the user's environment may have fixed.
        let update = update.env("GIT_COMMITTER_DATE", git_date(self.id().time()));
        self.attempt_uncancellable(update.unhooked().input(script))?.success().map(drop)
    }

    /// Unpins the commits that were pinned before `cutoff`.
    pub(super) fn unpin_before(&self, cutoff: SystemTime) -> Result<()> {
        let repo = self.repo();
        if repo.find_ref(KEEP_REF)?.is_none() {
            return Ok(());
        }
        let dates =
            ["--expire", "--expire-unreachable"].map(|flag| format!("{flag}={}", git_date(cutoff)));
        self.attempt_uncancellable(
            repo.git(["reflog", "expire"]).unhooked().args(dates).arg(KEEP_REF),
        )?
        .success()
        .map(drop)
    }
}
