use branchme_tests::{Dir, json};

use super::column;

#[test]
fn log_pages_hold_while_the_branch_moves() {
    let repo = Dir::repo();
    repo.git(&["tag", "root"]);
    for number in 0..27 {
        repo.git(&["commit", "--allow-empty", "--message", &format!("Step {number}")]);
    }
    let first = repo.ok("git_log", json!({ "excludeRef": "root" }));
    assert_eq!(first["commits"][0]["date"], "2026-01-02T03:04:05+00:00");
    let later = repo.commit("later", "");
    let second = repo.ok("git_log", json!({ "excludeRef": "root", "after": first["next"] }));
    assert_eq!(column(&second["commits"], "subject"), ["Step 1", "Step 0"]);
    assert_eq!(second["complete"], true);
    assert_eq!(
        column(&repo.ok("git_log", json!({ "paths": ["later"] }))["commits"], "head"),
        [later]
    );

    repo.refuses("stale_expectation", "git_log", json!({ "after": first["next"] }));
    let too_far = first["next"].as_str().unwrap().replace(".25_", ".100001_");
    repo.refuses("stale_expectation", "git_log", json!({ "excludeRef": "root", "after": too_far }));
    repo.refuses("invalid_arguments", "git_log", json!({ "after": "v1.x" }));
    repo.refuses("revision_not_found", "git_log", json!({ "ref": "nowhere" }));
}

#[test]
fn too_many_parents_are_refused() {
    let repo = Dir::repo();
    let root =
        |number| format!("-p{}", repo.git(&["commit-tree", "HEAD^{tree}", &format!("-m{number}")]));
    let parents: Vec<_> = (0..17).map(root).collect();
    let mut words = vec!["commit-tree", "HEAD^{tree}", "-mOctopus"];
    words.extend(parents.iter().map(String::as_str));
    repo.refuses("limit_exceeded", "git_log", json!({ "ref": repo.git(&words) }));
}

#[test]
fn show_compares_with_the_chosen_parent() {
    let repo = Dir::repo();
    assert_eq!(repo.ok("git_show", json!({}))["text"], "A\t.gitignore\nA\tREADME.md\n");
    repo.worktree("side").commit("side.txt", "side\n");
    repo.commit("main.txt", "main\n");
    repo.git(&[
        "merge",
        "side",
        "--message",
        &format!("{}\n\n{}", "é".repeat(300), "body\n".repeat(200)),
    ]);

    let shown = repo.ok("git_show", json!({ "parent": 2 }));
    assert_eq!(
        (&shown["text"], &shown["comparisonBase"]),
        (&json!("A\tmain.txt\n"), &json!(repo.rev("side")))
    );
    assert_eq!(shown["commit"]["subject"], "é".repeat(256));
    assert_eq!(shown["commit"]["message"].as_str().unwrap().lines().count(), 100);
    assert!(
        shown["commit"]["subjectTruncated"] == true && shown["commit"]["messageTruncated"] == true
    );
    let patch = repo.ok("git_show", json!({ "parent": 1, "output": "patch" }));
    assert!(patch["text"].as_str().unwrap().ends_with("+side\n"));
    for arguments in [json!({}), json!({ "output": "patch" }), json!({ "parent": 3 })] {
        repo.refuses("unusable_commit", "git_show", arguments);
    }
}

#[test]
fn show_gives_only_text_files() {
    let repo = Dir::repo();
    repo.write("nul", "a\0").write("latin", b"caf\xe9").write("large", "a".repeat((4 << 20) + 1));
    repo.commit("src/[a].rs", "fn main() {}\n");
    let file = |path| json!({ "output": "file", "path": path });
    let shown = repo.ok("git_show", file("src/[a].rs"));
    assert_eq!(
        (&shown["text"], &shown["mode"], &shown["size"]),
        (&json!("fn main() {}\n"), &json!("100644"), &json!(13))
    );
    for path in ["nul", "latin", "large"] {
        assert!(repo.ok("git_show", file(path))["text"].as_str().unwrap().contains("not shown"));
    }
    for path in ["src", ".", "src/*", "missing"] {
        repo.call("git_show", file(path)).error("unusable_path");
    }
    for arguments in [
        json!({ "output": "file" }),
        json!({ "output": "file", "path": "nul", "parent": 1 }),
        json!({ "parent": 0 }),
    ] {
        repo.call("git_show", arguments).error("invalid_arguments");
    }
}
