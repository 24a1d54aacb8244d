//! `v1/` is a journal as the first release wrote it. It must open in every later one: never
//! regenerate it. The scenarios' commits have fixed dates, so their ids repeat.

use std::fs;

use branchme_tests::{Dir, json};
use camino::Utf8Path;

use crate::scenarios::{self, Call};

type Scenario = fn(&Dir) -> Call;

const RECORDED: &[(&str, Scenario)] = &[
    ("abort_merge", scenarios::abort_merge),
    ("conclude_merge", scenarios::conclude_merge),
    ("create_worktree", scenarios::create_worktree),
    ("remove_dirty_worktree", scenarios::remove_dirty_worktree),
    ("retire_branch", scenarios::retire_branch),
];

/// Replaces the repository's journal with the recorded one.
fn install(repo: &Dir, name: &str) {
    let recorded = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("journal/v1").join(name);
    let state = repo.common_dir().join("branchme");
    let _ = fs::remove_dir_all(&state);
    let files = walkdir::WalkDir::new(&recorded).into_iter().flatten();
    for file in files.filter(|file| file.file_type().is_file()) {
        let (mut content, relative) =
            (fs::read(file.path()).unwrap(), file.path().strip_prefix(&recorded).unwrap());
        if relative.starts_with("journal") {
            let json = String::from_utf8(content).unwrap();
            content = json.replace("/sandbox/", repo.sandbox.path("").as_str()).into();
        }
        repo.write(state.join(relative.to_str().unwrap()).as_str(), content);
    }
}

#[test]
fn a_version_1_journal_still_undoes() {
    for (name, scenario) in RECORDED {
        let repo = Dir::repo();
        let (tool, arguments) = scenario(&repo);
        let before = repo.state();
        repo.ok(tool, arguments);
        install(&repo, name);
        let listed = repo.ok("list_operations", json!({}));
        repo.ok("undo_operation", json!({ "operationId": listed["operations"][0]["operationId"] }));
        before.assert_same(&repo.state());
    }
}

/// Version 1 had Git delete the files one by one.
#[test]
fn a_version_1_removal_that_got_half_way_is_refilled() {
    for taken in ["README.md .env link", ".git .gitignore run.sh"] {
        let repo = Dir::repo();
        let (tool, arguments) = scenarios::remove_dirty_worktree(&repo);
        let before = repo.state();
        install(&repo, "remove_dirty_worktree");
        let reopen = r#"mv journal open; sed -i.bak 's/"ending":"done"/"ending":null/' open/*"#;
        repo.sandbox.dir("repo/.git/branchme").sh(reopen);
        repo.sandbox.dir("trees/fix").sh(&format!("rm {taken}"));
        let refused = repo.call(tool, arguments);
        refused.error("interrupted");
        repo.undo(&refused);
        before.assert_same(&repo.state());
    }
}
