//! `land_branch`, and the commands that lead up to it.

mod commands;
mod proofs;
mod stacked;
mod steps;

use branchme_tests::github::GitHub;
use branchme_tests::{Dir, Outcome, Value, json};

/// Branch `fix` in a worktree with a `.env`, and its pull request 1.
struct Scene {
    repo: Dir,
    tree: Dir,
    github: GitHub,
}

impl Scene {
    fn proposed() -> Self {
        let repo = Dir::repo();
        let github = GitHub::of(&repo);
        let tree = repo.worktree("fix");
        tree.commit("a.txt", "a\n");
        tree.write(".env", "SECRET=1\n").commit("b.txt", "b\n");
        github.push(&tree, "fix");
        github.open_pull("fix", "main");
        Self { repo, tree, github }
    }

    fn merged(method: &str) -> Self {
        let scene = Self::proposed();
        scene.github.merge(1, method);
        scene
    }

    /// Lands `fix` on `main`, with `more` arguments.
    fn land(&self, more: Value) -> Outcome {
        land_from(&self.repo, more)
    }
}

fn land_from(dir: &Dir, mut arguments: Value) -> Outcome {
    (arguments["sourceBranch"], arguments["targetBranch"]) = ("fix".into(), "main".into());
    dir.call("land_branch", arguments)
}

/// Checks the outcomes from `ancestry` on; a refusal has its code after a colon.
#[track_caller]
fn assert_steps(landed: &Outcome, expected: &str) {
    let details = &landed.ok()["details"];
    let outcomes = details["steps"].as_array().unwrap()[3..].iter().map(|step| {
        let words = [&step["outcome"], &step["code"]].into_iter().filter_map(Value::as_str);
        Vec::from_iter(words).join(":")
    });
    assert_eq!(Vec::from_iter(outcomes).join(" "), expected, "{details:#}");
    assert_eq!(details["complete"], !expected.contains(':') && !expected.contains("not-run"));
}

fn by_pull_request() -> Value {
    json!({ "pullRequestNumber": 1 })
}
