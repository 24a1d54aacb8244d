//! What a commit does that its caller might not expect.

use std::collections::BTreeSet;

use super::super::stage::needs_staging;
use super::PendingCommit;
use crate::{RepoPath, text};

pub(super) fn listed(paths: &[RepoPath]) -> String {
    text::enumerate(paths.iter().take(20), paths.len())
}

impl PendingCommit {
    /// Names the files whose unstaged changes go in although someone has picked what to stage.
    /// Files that the caller has `named` count only if they are staged in part.
    pub fn staging_warning(&self, named: bool) -> Option<String> {
        // `git mv` and `git rm` stage as they go, which is no choice of what to commit.
        let is_picked = !named && self.files.iter().any(|it| matches!(it.status.index, 'M' | 'A'));
        let overridden = self
            .paths_where(|it| needs_staging(&it.status) && (is_picked || it.status.is_staged()));
        (!overridden.is_empty()).then(|| {
            let files = listed(&overridden);
            format!("the commit also takes what was not staged of {files}; the option staged takes only the index")
        })
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> + use<> {
        let untracked = BTreeSet::from_iter(self.paths_where(|file| file.status.is_untracked()));
        let lists = [
            (
                "provisioned files are left out, as they are never committed",
                self.provisioned.iter().map(|entry| entry.path.clone()).collect(),
            ),
            (
                "submodules at another commit are left out, unless paths names them",
                self.unstaged_submodules.clone(),
            ),
            (
                "these stay tracked although their removal was staged, as nothing ignores them",
                self.paths_where(|it| {
                    it.status.index == 'D' && untracked.contains(&it.status.path)
                }),
            ),
            ("the commit changes submodules", self.paths_where(|it| it.status.submodule.is_some())),
        ];
        (lists.into_iter().filter(|(_, paths)| !paths.is_empty()))
            .map(|(what, paths)| format!("{what}: {}", listed(&paths)))
    }
}
