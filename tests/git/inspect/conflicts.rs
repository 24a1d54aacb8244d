use branchme_tests::{Dir, json};

use super::{column, said};

/// A merge in which both sides added 26 files and changed `README.md`.
fn conflicted() -> Dir {
    let repo = Dir::repo();
    for (tree, content) in [(&repo.worktree("side"), "theirs\n"), (&repo, "ours\n")] {
        for number in 0..26 {
            tree.write(&format!("both/{number:02}"), content);
        }
        tree.commit("README.md", content.repeat(300));
    }
    repo.try_git(&["merge", "side"]).unwrap_err();
    repo
}

#[test]
fn paths_come_in_pages_and_versions_by_stage() {
    let repo = conflicted();
    let first = repo.ok("git_conflicts", json!({}));
    assert_eq!((&first["total"], &first["operations"]), (&json!(27), &json!(["merge"])));
    let second = repo
        .ok("git_conflicts", json!({ "after": first["next"], "expectedIndex": first["index"] }));
    assert_eq!(column(&second["entries"], "path"), ["both/24", "both/25"]);

    let stages = &repo.ok("git_conflicts", json!({ "path": "both/00" }))["inspected"]["stages"];
    assert_eq!(stages[0], json!({ "stage": 1, "present": false }));
    assert_eq!((&stages[1]["text"], &stages[2]["text"]), (&json!("ours\n"), &json!("theirs\n")));
    let text = said(&repo, "git_conflicts", json!({ "path": "README.md", "stage": 2 }));
    assert!(text.contains("cut to 200 of 300 lines") && !text.contains("theirs\n"), "{text}");
    assert_eq!(repo.ok("git_status", json!({}))["entries"][0]["kind"], "conflict");
    assert!(said(&repo, "git_diff", json!({ "paths": ["both/00"] })).contains("++<<<<<<<"));
}

#[test]
fn refusals() {
    let repo = conflicted();
    let first = repo.ok("git_conflicts", json!({}));
    repo.git(&["add", "README.md"]);
    for (code, arguments) in [
        ("invalid_arguments", json!({ "stage": 1 })),
        ("invalid_arguments", json!({ "path": "both/00", "stage": 4 })),
        ("invalid_arguments", json!({ "path": "both/00", "after": first["next"] })),
        ("unusable_path", json!({ "path": "README.md" })),
        ("unusable_path", json!({ "path": "both" })),
        ("stale_expectation", json!({ "expectedIndex": first["index"] })),
        ("stale_expectation", json!({ "after": first["next"] })),
    ] {
        repo.refuses(code, "git_conflicts", arguments);
    }
}
