//! Prune and Herdr, among worktrees in which plain Git has paused.

use branchme_tests::{Dir, json};

use super::{BRANCHES, World, explore};
use crate::scenarios::{Call, herdr, prune};

impl World {
    /// Pauses or ends a rebase, cherry-pick or revert with plain Git.
    fn pause_or_abort(&mut self) {
        let tree = self.tree();
        if self.repo.state().is_paused_in(&tree) {
            for command in ["rebase", "cherry-pick", "revert"] {
                let _ = tree.try_git(&[command, "--abort"]);
            }
        } else if self.rng.u8(..6) == 0 {
            let _ = tree.try_git(self.pick(&[
                &["rebase", "--exec=false", "HEAD~"][..],
                &["cherry-pick", "HEAD"],
                &["revert", "--no-commit", "HEAD"],
            ]));
        }
    }

    fn fleet_request(&mut self, tree: &Dir) -> Call {
        self.pause_or_abort();
        let (branch, place) = (self.pick(BRANCHES), self.pick(&["t1", "t2"]));
        let place = self.repo.sandbox.dir(place);
        match self.rng.u8(..3) {
            0 => prune(tree),
            1 if place.has("") => {
                let opened =
                    tree.ok(herdr::TOOL, json!({ "operation": "open", "path": place.path }));
                let (workspace, force) = (&opened["workspaceId"], self.rng.bool());
                (
                    herdr::TOOL,
                    json!({ "operation": "remove", "workspace": workspace, "force": force }),
                )
            }
            _ if place.has("") => self.request(tree),
            _ => (
                herdr::TOOL,
                json!({ "operation": "create", "branch": branch, "path": place.path }),
            ),
        }
    }
}

#[test]
fn random_fleets_lose_nothing() {
    let exercised = explore(2, |world| {
        herdr::enter(&world.repo);
        (0..60).filter_map(|_| world.step(World::fleet_request)).collect()
    });
    for name in ["prune_worktrees", "herdr_worktree create", "herdr_worktree remove"] {
        assert!(exercised.contains(name), "{name} never succeeded: {exercised:?}");
    }
}
