//! The real agent clients, offline and with a scripted model. Their drivers are in `tests/hosts`.

mod claude;
mod codex;
mod others;

use std::os::unix::fs::symlink;

use branchme_tests::{Dir, Value, json, node};

use crate::support::{BRANCHME, Cli};

/// What listing our tools may cost a model, in bytes.
const TOOL_BUDGET: usize = 29_000;
const MARKETPLACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Finds the checkpoint in the notice of what a command destroyed.
const TOLD_CHECKPOINT: &str = r#"{{"checkpointId":"(\w+)"}}"#;

/// A GitHub repository in which the user has unsaved work, with `branchme` on `PATH`.
fn project() -> Dir {
    let repo = Dir::repo();
    repo.commit("src/lib.rs", "lib\n");
    repo.git(&["remote", "add", "origin", "https://github.com/example/app.git"]);
    repo.write("README.md", "the user's edit\n").write("src/new.rs", "the user's file\n");
    repo.sandbox.install("true", "");
    symlink(BRANCHME, repo.sandbox.path("bin/branchme")).unwrap();
    repo
}

/// What a driver has seen.
struct Report(Value);

/// Runs `host` in `dir` with `steps`, and with any other keys of a job in `job`.
#[track_caller]
fn drive(host: &str, dir: &Dir, steps: Value, mut job: Value) -> Report {
    let sandbox = &dir.sandbox;
    (job["cwd"], job["steps"]) = (json!(dir.path), steps);
    (job["home"], job["path"]) = (json!(sandbox.path("home")), json!(sandbox.path("bin")));
    let output = node(&format!("hosts/{host}.js")).arg(job.to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        report["exit"] == 0 && report["unused"] == json!([]),
        "{:#}\n{}",
        report["calls"],
        report["stderr"]
    );
    Report(report)
}

impl Report {
    /// What the model was told after its call `number`.
    fn result(&self, number: usize) -> &str {
        self.0["calls"][number]["result"].as_str().unwrap_or_default()
    }

    #[track_caller]
    fn assert_told(&self, number: usize, words: &str) {
        assert!(
            self.result(number).contains(words),
            "{words} in call {number} of {:#}\n{}",
            self.0["calls"],
            self.0["stderr"]
        );
    }

    #[track_caller]
    fn assert_has_context(&self) {
        let first = self.0["first"].to_string();
        assert!(first.contains(r#"- Branch: \"main\""#), "{}", self.0["stderr"]);
    }
}

/// Holds the definitions of our tools among `tools` against the budget.
#[track_caller]
fn assert_within_budget(tools: &Value) {
    let ours = tools.as_array().unwrap().iter().map(Value::to_string);
    let ours = Vec::from_iter(ours.filter(|tool| tool.contains("branchme_")));
    let bytes: usize = ours.iter().map(String::len).sum();
    eprintln!("{} tools take {bytes} bytes", ours.len());
    assert!(ours.len() > 50 && bytes <= TOOL_BUDGET, "{} tools take {bytes} bytes", ours.len());
}

/// Edits a file so that its diff has 26 KB, and returns that.
fn large_diff(repo: &Dir) -> String {
    let lines = |word: &str| {
        String::from_iter(
            (0..260)
                .map(|n| format!("    let value_{n:03} = compute_{word}(first, second, {n});\n")),
        )
    };
    repo.commit("large.rs", lines("old"));
    let diff = repo.write("large.rs", lines("new")).git(&["diff"]);
    assert!((26_000..28_000).contains(&diff.len()), "{}", diff.len());
    diff
}

#[track_caller]
fn assert_arrived_whole(diff: &str, told: &str) {
    let (_, hunk) = diff.split_once("@@ -1,").unwrap();
    eprintln!("a diff of {} bytes arrived in {}", diff.len(), told.len());
    assert!(
        told.contains(hunk) && told.len() <= diff.len() * 11 / 10,
        "{} bytes: {told:.600}",
        told.len()
    );
}

/// The subject of each commit that `branch` has and `main` lacks, with its files.
fn work_on(repo: &Dir, branch: &str) -> String {
    repo.git(&["log", "--format=%s", "--name-only", &format!("main..{branch}")])
        .replace("\n\n", ": ")
}

#[track_caller]
fn assert_users_work_is_untouched(repo: &Dir) {
    assert_eq!(repo.git(&["log", "-1", "--format=%s", "main"]), "Write src/lib.rs");
    assert_eq!(
        (repo.read("README.md"), repo.read("src/new.rs")),
        ("the user's edit\n".into(), "the user's file\n".into())
    );
    assert!(repo.has("src/lib.rs"));
}
