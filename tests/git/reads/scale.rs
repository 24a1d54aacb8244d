use std::collections::BTreeSet;
use std::fs;

use branchme_tests::{Dir, json};

/// The size of each page, and how many different things they hold.
fn pages(repo: &Dir, tool: &str, list: &str) -> (Vec<usize>, usize) {
    let (mut sizes, mut seen, mut arguments) = (Vec::new(), BTreeSet::new(), json!({}));
    loop {
        let page = repo.ok(tool, arguments);
        let items = page[list].as_array().unwrap();
        sizes.push(items.len());
        seen.extend(items.iter().map(ToString::to_string));
        if page["next"].is_null() {
            return (sizes, seen.len());
        }
        arguments = json!({ "after": page["next"] });
    }
}

#[test]
fn fifty_thousand_untracked_files_are_counted_and_not_listed() {
    let repo = Dir::repo();
    for number in 0..50_000 {
        fs::hard_link(repo.path.join("README.md"), repo.path.join(number.to_string())).unwrap();
    }
    let status = repo.call("branch_status", json!({}));
    assert_eq!(status.ok()["details"]["workingTree"]["untracked"], 50_000);
    assert_eq!(status.ok()["details"]["unstagedChanges"]["omitted"], 49_980);
    assert!(status.0.to_string().len() < 4000);
}

#[test]
fn five_thousand_branches_are_filtered_and_paged() {
    let repo = Dir::repo();
    let head = repo.rev("HEAD");
    let refs: String = (1..5000).map(|n| format!("{head} refs/heads/b/{n:04}\n")).collect();
    repo.write(".git/packed-refs", refs);
    assert_eq!(pages(&repo, "list_branches", "branches"), (vec![200; 25], 5000));
    let count = |filter| repo.ok("list_branches", filter)["branches"].as_array().unwrap().len();
    assert_eq!(count(json!({ "patterns": ["b*499?", "main"] })), 11);
    assert_eq!(count(json!({ "kind": "remote-tracking" })), 0);
}

#[test]
fn many_worktrees_are_paged_and_guards_see_them_all() {
    let repo = Dir::repo();
    let head = repo.rev("HEAD");
    for n in 1..149 {
        let entry = repo.sandbox.dir(&format!("repo/.git/worktrees/{n}"));
        entry.write("HEAD", &head).write("commondir", "../..");
        entry.write("gitdir", repo.sandbox.path(&format!("trees/{n}/.git")).as_str());
    }
    repo.worktree("last");
    assert_eq!(pages(&repo, "list_worktrees", "worktrees"), (vec![100, 50], 150));
    repo.call("change_branch", json!({ "branchName": "last" })).error("branch_occupied");
}
