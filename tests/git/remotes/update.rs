//! Pulling, and merging the base.

use std::thread;

use branchme_tests::json;

use super::{on_topic, upstream, with_origin};

#[test]
fn a_pull_only_fast_forwards() {
    let (repo, origin) = with_origin();
    for (key, value) in
        [("pull.rebase", "true"), ("merge.ff", "false"), ("branchme.protected", "main")]
    {
        repo.git(&["config", key, value]);
    }
    let head = origin.advance("main", "m", "1");
    assert_eq!(repo.ok("pull_branch", json!({}))["head"], head);

    let (mine, theirs) = (repo.commit("mine", "1"), origin.advance("main", "m", "2"));
    let error = repo.call("pull_branch", json!({})).error("diverged");
    assert_eq!((&error["state"], &error["facts"]["fetched"]), (&json!("unchanged"), &json!(true)));
    assert_eq!((repo.rev("main"), repo.rev("origin/main")), (mine, theirs));
}

#[test]
fn a_dirty_checkout_is_refused_and_the_stash_left_alone() {
    let (repo, origin) = on_topic();
    repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main"]);
    origin.advance("main", "m", "1");
    repo.write("README.md", "another's\n").git(&["stash", "--quiet"]);
    repo.git(&["config", "merge.autoStash", "true"]);
    repo.git(&["config", "rebase.autoStash", "true"]);
    repo.write("README.md", "mine\n");
    for (tool, arguments) in [
        ("pull_branch", json!({})),
        ("rebase_branch", json!({})),
        ("update_from_base", json!({ "baseBranch": "main" })),
        ("track_branch", json!({ "branchName": "other", "remoteBranch": "main" })),
    ] {
        repo.refuses("dirty_worktree", tool, arguments);
    }
}

#[test]
fn nothing_fetched_overwrites_an_ignored_file() {
    for (file, ignored) in [(".env", ".env"), ("build", "build/out"), ("x.log/inner", "x.log")] {
        let (repo, origin) = on_topic();
        origin.advance("main", file, "theirs");
        repo.git(&["fetch", "--quiet"]);
        repo.write(ignored, "mine");
        repo.refuses("file_collision", "update_from_base", json!({ "baseBranch": "main" }));
        repo.refuses("file_collision", "rebase_branch", json!({ "baseRef": "origin/main" }));
        repo.refuses(
            "file_collision",
            "track_branch",
            json!({ "branchName": "other", "remoteBranch": "main" }),
        );
        repo.git(&["switch", "--quiet", "main"]);
        repo.refuses("file_collision", "pull_branch", json!({}));
    }
}

#[test]
fn the_base_is_merged_and_the_upstream_stays() {
    let (repo, origin) = on_topic();
    repo.ok("push_branch", json!({}));
    let base = origin.advance("main", "m", "1");
    let updated = repo.ok("update_from_base", json!({ "baseBranch": "main" }));
    assert_eq!(
        updated["integration"]["request"],
        json!({ "sourceBranch": "origin/main", "targetBranch": "topic" })
    );
    assert_eq!((repo.rev("HEAD^2"), upstream(&repo).unwrap()), (base, "origin/topic".into()));
    assert_eq!(
        repo.git(&["log", "-1", "--format=%s"]),
        "Merge remote-tracking branch 'origin/main' into topic"
    );
    repo.git(&["switch", "--quiet", "main"]);
    repo.refuses("wrong_branch", "update_from_base", json!({ "baseBranch": "main" }));
}

#[test]
fn a_conflict_with_the_base_is_aborted_or_kept() {
    let (repo, origin) = on_topic();
    origin.advance("main", "topic.txt", "theirs\n");
    assert_eq!(repo.ok("update_from_base", json!({ "baseBranch": "main" }))["status"], "conflict");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert_eq!(
        repo.ok("update_from_base", json!({ "baseBranch": "main", "keepConflicts": true }))["status"],
        "conflict_kept"
    );
    repo.write("topic.txt", "both\n").ok("conclude_merge", json!({ "action": "conclude" }));
    assert_eq!(repo.rev("HEAD^2"), repo.rev("origin/main"));
}

#[test]
fn a_later_fetch_does_not_block_the_undo_of_an_update() {
    let (repo, origin) = on_topic();
    let before = repo.rev("HEAD");
    origin.advance("main", "m", "1");
    let updated = repo.call("update_from_base", json!({ "baseBranch": "main" }));
    let newest = origin.advance("main", "m", "2");
    repo.ok("fetch_remote", json!({}));
    repo.undo(&updated);
    assert_eq!((repo.rev("HEAD"), repo.rev("origin/main")), (before, newest));
}

#[test]
fn sixteen_worktrees_update_at_once() {
    let (repo, origin) = with_origin();
    let trees: Vec<_> = (0..16).map(|number| repo.worktree(&format!("task{number}"))).collect();
    trees.iter().for_each(|tree| drop(tree.commit("own.txt", tree.path.as_str())));
    for round in ["1", "2"] {
        let base = origin.advance("main", "base.txt", round);
        thread::scope(|scope| {
            for tree in &trees {
                let mut branchme = tree.command(env!("CARGO_BIN_EXE_branchme-under-test"));
                scope.spawn(move || {
                    let output = branchme
                        .args(["call", "update_from_base", r#"{"baseBranch":"main"}"#])
                        .output()
                        .unwrap();
                    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
                });
            }
        });
        trees.iter().for_each(|tree| assert_eq!(tree.rev("HEAD^2"), base));
    }
}
