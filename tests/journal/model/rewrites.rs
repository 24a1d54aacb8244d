//! Amends, cherry-picks, renames, and rebases that pause.

use std::collections::BTreeSet;
use std::fs;

use branchme_tests::{Dir, json};

use super::{BRANCHES, World, explore};
use crate::scenarios::{Call, expecting};

impl World {
    fn rewrite(&mut self, tree: &Dir) -> Call {
        let (branch, other, mostly) =
            (self.pick(BRANCHES), self.pick(BRANCHES), self.rng.u8(..4) > 0);
        if self.repo.state().is_paused_in(tree) {
            let unmerged = tree.git(&["diff", "--name-only", "--diff-filter=U"]);
            return match unmerged.lines().next().filter(|_| self.rng.bool()) {
                Some(file) => ("stage_changes", expecting(tree, json!({ "paths": [file] }))),
                None => ("conclude_merge", json!({ "action": "abort" })),
            };
        }
        match self.rng.u8(..9) {
            0 | 1 => ("change_branch", json!({ "branchName": branch })),
            2 => ("rename_branch", json!({ "branchName": branch, "newName": other })),
            3 => {
                let message = format!("fix: {}", self.rng.u32(..));
                let staged = !mostly;
                (
                    "commit_changes",
                    json!({ "action": "commit", "amend": true, "staged": staged, "message": message }),
                )
            }
            4..=6 => {
                let commits = [format!("{branch}~"), other.to_owned()];
                (
                    "cherry_pick",
                    json!({ "commits": commits[usize::from(self.rng.bool())..], "keepConflicts": mostly }),
                )
            }
            _ => ("rebase_branch", json!({ "baseRef": branch, "keepConflicts": mostly })),
        }
    }

    /// Resolves what has just paused to its end, which one undo must take back to `origin`.
    fn finish_and_undo(&mut self, origin: &branchme_tests::State) {
        let repo = &self.repo;
        let mut last = None;
        while repo.state().is_paused_in(repo) {
            for file in repo.git(&["diff", "--name-only", "--diff-filter=U"]).lines() {
                let _ = fs::remove_file(repo.path.join(file));
                let _ = fs::write(repo.path.join(file), format!("{}\n", self.rng.u8(..2)));
            }
            let done = repo.call("conclude_merge", json!({ "action": "conclude" }));
            done.ok();
            last = Some(done);
        }
        let (finished, undone) = (repo.state(), repo.undo(&last.unwrap()));
        origin.assert_same(&repo.state());
        repo.undo(&undone);
        finished.assert_same(&repo.state());
    }

    fn rewrite_once(&mut self) -> Vec<String> {
        let mut origin = None;
        let done = self.step(|world, tree| {
            origin = Some(world.repo.state()).filter(|state| !state.is_paused_in(tree));
            world.rewrite(tree)
        });
        let origin =
            origin.filter(|_| self.repo.state().is_paused_in(&self.repo) && self.rng.bool());
        origin.iter().for_each(|origin| self.finish_and_undo(origin));
        done.into_iter().chain(origin.map(|_| "finish".to_owned())).collect()
    }
}

#[test]
fn random_rewrites_lose_nothing() {
    let exercised = explore(3, |world| {
        for branch in ["a", "b"] {
            world.repo.git(&["switch", "--quiet", "--create", branch, "main"]);
            world.repo.commit("one", format!("{branch}\n"));
        }
        (0..45).flat_map(|_| world.rewrite_once()).collect()
    });
    let wanted = [
        "cherry_pick",
        "commit_changes",
        "conclude_merge",
        "finish",
        "rebase_branch",
        "rename_branch",
        "stage_changes",
    ];
    assert!(BTreeSet::from(wanted.map(String::from)).is_subset(&exercised), "{exercised:?}");
}
