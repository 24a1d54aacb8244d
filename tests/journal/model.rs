//! Random operations mixed with plain Git and edits. A refusal changes nothing, an operation
//! followed by its undo changes nothing, and the repository stays sound.

mod fleet;
mod rewrites;
mod stacks;

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::{fs, thread};

use branchme_tests::{Dir, Value, json};
use fastrand::Rng;

use crate::scenarios::{Call, config_fingerprint, expecting};

const BRANCHES: &[&str] = &["main", "a", "b", "c", "c/d"];
const FILES: &[&str] =
    &["one", "two", "dir/three", "dir", "README.md", ".env", "build/out", "sp ace*"];
const STEPS: usize = 90;

struct World {
    repo: Dir,
    rng: Rng,
    history: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        let repo = Dir::repo();
        let origin = repo.sandbox.path("origin.git");
        repo.git(&["clone", "--quiet", "--bare", ".", origin.as_str()]);
        repo.git(&["remote", "add", "origin", origin.as_str()]);
        repo.git(&["push", "--quiet", "--set-upstream", "origin", "main"]);
        Self { repo, rng: Rng::with_seed(seed), history: Vec::new() }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.rng.choice(choices).unwrap().clone()
    }

    fn tree(&mut self) -> Dir {
        let mut trees = vec![self.repo.clone(); 2];
        trees.extend(
            ["t1", "t2"]
                .map(|name| self.repo.sandbox.dir(name))
                .into_iter()
                .filter(|tree| tree.path.exists()),
        );
        self.pick(&trees)
    }

    fn meddle(&mut self) {
        let (tree, file, branch) = (self.tree(), self.pick(FILES), self.pick(BRANCHES));
        let path = tree.path.join(file);
        let git = |args: &[&str]| drop(tree.try_git(args));
        let _ = fs::create_dir_all(path.parent().unwrap());
        match self.rng.u8(..12) {
            0..=3 => drop(fs::write(&path, format!("{}\n", self.rng.u8(..)))),
            4 => drop(fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))),
            5 => drop(symlink("/nowhere/at/all", &path)),
            6 => git(&["add", "--force", "--", file]),
            7 => git(&["branch", branch]),
            8 => git(&["config", &format!("branch.{branch}.description"), "words"]),
            _ => drop(fs::write(tree.path.join("one"), format!("{}\n", self.rng.u8(..)))),
        }
        let is_paused = || !tree.session().repo().unwrap().paused().unwrap().is_empty();
        if self.rng.u8(..3) > 0 && !is_paused() {
            git(&["add", "--all"]);
            git(&["commit", "--quiet", "--message", "Work"]);
        }
    }

    fn request(&mut self, tree: &Dir) -> (&'static str, Value) {
        let (branch, other) = (self.pick(BRANCHES), self.pick(BRANCHES));
        let place = self.pick(&["t1", "t2"]);
        let place = self.repo.sandbox.path(place);
        let current = tree.git(&["branch", "--show-current"]);
        let (yes, mostly) = (self.rng.bool(), self.rng.u8(..4) > 0);
        if tree.try_git(&["rev-parse", "MERGE_HEAD"]).is_ok() && mostly {
            let unmerged = tree.git(&["diff", "--name-only", "--diff-filter=U"]);
            unmerged
                .lines()
                .filter(|_| self.rng.u8(..4) > 0)
                .for_each(|file| drop(fs::write(tree.path.join(file), "resolved\n")));
            return ("conclude_merge", json!({ "action": if yes { "conclude" } else { "abort" } }));
        }
        match self.rng.u8(..22) {
            10..=14 => self.index_request(tree),
            15.. => self.remote_request(tree, &current),
            0 => {
                ("create_branch", json!({ "branchName": branch, "baseRef": yes.then_some(other) }))
            }
            1 | 2 => ("change_branch", json!({ "branchName": branch })),
            3 => {
                let mode = if tree.has_branch(branch) { "existing" } else { "new" };
                (
                    "create_worktree",
                    json!({ "worktreePath": place, "branchName": branch, "branchMode": mode }),
                )
            }
            4 => (
                "remove_worktree",
                json!({ "worktreePath": place, "discardChanges": mostly, "deleteIgnored": mostly }),
            ),
            5 => {
                let head = tree.try_git(&["rev-parse", branch]).unwrap_or("0".repeat(40));
                (
                    "retire_branch",
                    json!({ "branchName": branch, "expectedHead": head, "targetBranch": other, "force": yes }),
                )
            }
            6 if !self.history.is_empty() => {
                ("undo_operation", json!({ "operationId": self.rng.choice(&self.history) }))
            }
            _ => (
                "integrate_branch",
                json!({ "sourceBranch": branch, "targetBranch": current, "keepConflicts": mostly }),
            ),
        }
    }

    fn index_request(&mut self, tree: &Dir) -> (&'static str, Value) {
        let (kind, file) = (self.rng.u8(..5), self.pick(FILES));
        if kind == 0 {
            let commit = tree.rev("HEAD");
            return ("revert_changes", expecting(tree, json!({ "commit": commit })));
        }
        let _ = fs::write(tree.path.join(file), format!("{}\n", self.rng.u8(..)));
        if kind > 2 {
            let _ = tree.try_git(&["add", "--", file]);
            let _ = fs::write(tree.path.join(file), "edited after staging\n");
        }
        let mut arguments = expecting(tree, json!({ "paths": [file] }));
        match kind {
            1 => ("commit_changes", json!({ "action": "commit", "message": "feat: work" })),
            2 => ("stage_changes", arguments),
            3 => ("unstage_changes", arguments),
            _ => {
                let found = tree.session().repo().unwrap().file_fingerprint(&file.parse().unwrap());
                let fingerprint = found.unwrap().ok();
                arguments["expectedFiles"] = json!([{ "path": file, "fingerprint": fingerprint }]);
                arguments["discardChanges"] = true.into();
                ("restore_paths", arguments)
            }
        }
    }

    fn remote_request(&mut self, tree: &Dir, current: &str) -> (&'static str, Value) {
        // Someone else pushes a commit on top of ours.
        let origin = self.repo.sandbox.dir("origin.git");
        let words = format!("Theirs {}", self.rng.u32(..));
        let theirs = tree.git(&["commit-tree", "-p", "HEAD", "-m", &words, "HEAD^{tree}"]);
        tree.git(&["push", "--quiet", "--force", origin.path.as_str(), &format!("{theirs}:main")]);

        let (branch, config) = (self.pick(BRANCHES), config_fingerprint(tree));
        match self.rng.u8(..9) {
            8 => (
                "land_branch",
                json!({ "sourceBranch": branch, "targetBranch": "main", "remote": "origin" }),
            ),
            0 => ("fetch_branch", json!({ "remote": "origin", "branch": "main" })),
            1 => ("fetch_remote", json!({ "remote": "origin", "prune": true })),
            2 => (
                "track_branch",
                json!({ "branchName": format!("r{}", self.rng.u8(..)), "remote": "origin", "remoteBranch": "main" }),
            ),
            3 => {
                let _ = tree.try_git(&["branch", "--set-upstream-to=origin/main", current]);
                ("pull_branch", json!({}))
            }
            4 => ("update_from_base", json!({ "baseBranch": "main", "remote": "origin" })),
            5 => {
                tree.git(&["fetch", "--quiet", "origin", "main"]);
                (
                    "rebase_branch",
                    json!({ "baseRef": if self.rng.bool() { branch } else { "origin/main" } }),
                )
            }
            6 => (
                "add_remote",
                json!({ "name": branch, "url": "https://example.invalid/a.git", "expectedConfig": config }),
            ),
            _ => (
                "set_upstream",
                json!({ "branchName": branch, "upstream": "origin/main", "expectedConfig": config }),
            ),
        }
    }

    /// Returns the name of the tool, and of its operation if it has several, if it changed something.
    fn step(&mut self, request: impl FnOnce(&mut Self, &Dir) -> Call) -> Option<String> {
        self.meddle();
        let tree = self.tree();
        let (tool, arguments) = request(self, &tree);
        let before = self.repo.state();
        let done = tree.call(tool, arguments.clone());
        eprintln!("{} {tool} {arguments} -> {}", tree.path, done.0["error"]);
        if tool == "graphite" && done.0["details"]["status"] == "conflict" {
            // A halt is taken back with an abort, not with an undo.
            assert!(self.repo.state().is_paused_in(&tree));
            tree.ok(tool, json!({ "operation": "abort" }));
            before.assert_same(&self.repo.state());
            return None;
        }
        // A prune makes an entry for each removal.
        let receipts = match &done.0["details"]["removed"] {
            Value::Array(removed) if tool == "prune_worktrees" => removed.iter().collect(),
            _ => Vec::from_iter(
                done.0.get("operationId").filter(|id| !id.is_null()).map(|_| &done.0),
            ),
        };
        let ids = Vec::from_iter(
            receipts.iter().map(|it| it["operationId"].as_str().unwrap().to_owned()),
        );
        if ids.is_empty() {
            assert!(done.is_ok() || done.0["error"]["state"] == "unchanged", "{done:?}");
            let (mut before, mut now) = (before, self.repo.state());
            if done.0["error"]["facts"]["fetched"] == true {
                before.0.retain(|fact| !fact.starts_with("ref: refs/remotes/"));
                now.0.retain(|fact| !fact.starts_with("ref: refs/remotes/"));
            }
            before.assert_same(&now);
            return None;
        }
        let after = self.repo.state();
        let undos = self.undo_all(&ids);
        before.assert_same(&self.repo.state());
        let redos = self.undo_all(&undos);
        after.assert_same(&self.repo.state());
        self.history.extend(redos);
        let name = match arguments["operation"].as_str() {
            Some(operation) => format!("{tool} {operation}"),
            None => tool.to_owned(),
        };
        // A landing that only fetched has an entry too.
        (tool != "land_branch" || done.0["details"]["branch"]["outcome"] == "deleted")
            .then_some(name)
    }

    /// Undoes the operations, the last one first, and returns the ids of the undos.
    fn undo_all(&self, ids: &[String]) -> Vec<String> {
        let undo = |id| {
            let undone = self.repo.call("undo_operation", json!({ "operationId": id }));
            // Where only Graphite's record changed, an undo has nothing to do and gets no id.
            undone.ok()["operationId"].as_str().map(str::to_owned)
        };
        ids.iter().rev().filter_map(undo).collect()
    }
}

/// Plays in a world for each seed, and returns what succeeded in any.
/// `BRANCHME_MODEL_SEEDS=100` tries more.
fn explore(seeds: u64, play: fn(&mut World) -> Vec<String>) -> BTreeSet<String> {
    let seeds = std::env::var("BRANCHME_MODEL_SEEDS").map_or(seeds, |count| count.parse().unwrap());
    let play = move |seed| {
        let mut world = World::new(seed);
        let exercised = play(&mut world);
        world.repo.git(&["fsck", "--strict"]);
        exercised
    };
    let mut exercised = BTreeSet::new();
    for batch in Vec::from_iter(0..seeds).chunks(4) {
        let spawn = |&seed: &u64| {
            thread::Builder::new().name(format!("seed {seed}")).spawn(move || play(seed)).unwrap()
        };
        let worlds: Vec<_> = batch.iter().map(spawn).collect();
        exercised.extend(worlds.into_iter().flat_map(|world| world.join().unwrap()));
    }
    exercised
}

#[test]
fn random_histories_lose_nothing() {
    let exercised =
        explore(4, |world| (0..STEPS).filter_map(|_| world.step(World::request)).collect());
    assert_eq!(exercised.len(), 22, "some tool never succeeded: {exercised:?}");
}
