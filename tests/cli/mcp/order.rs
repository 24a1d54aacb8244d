//! Calls that are sent without waiting for the earlier ones.

use branchme_tests::Origin;

use super::*;

#[test]
fn a_push_runs_after_the_commit_that_was_sent_before_it() {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    repo.git(&["switch", "--quiet", "--create", "fix"]);
    std::os::unix::fs::symlink(&repo.path, repo.sandbox.path("alias")).unwrap();
    // The server starts in a subfolder, and the worktree is named in three ways.
    repo.write("sub/file", "");
    let mut server = Server::ready(&repo.sandbox.dir("repo/sub"), &[]);
    for round in 0..12 {
        repo.write("file", round.to_string());
        let commit = json!({ "action": "commit", "message": format!("feat: round {round}") });
        let named = [None, Some(repo.path.clone()), Some(repo.sandbox.path("alias"))];
        server.begin_as(2, "commit_changes", commit);
        server.begin_as(3, "push_branch", json!({ "worktreePath": named[round % 3] }));
        server.outcomes(2).values().for_each(|outcome| _ = outcome.ok());
        assert_eq!(origin.bare.rev("fix"), repo.rev("fix"), "round {round}");
    }
}

#[test]
fn six_hundred_calls_queue_under_a_limit_on_open_files() {
    let repo = Dir::repo();
    let trees = Vec::from_iter((0..30).map(|number| repo.worktree(&format!("tree-{number}"))));
    let mut limited = repo.command("sh");
    limited.args(["-c", r#"ulimit -n 256; exec "$0" mcp --structured"#, BRANCHME]);
    let mut server = Server::of(limited).greeted(json!({}));
    for id in 0..600 {
        let (tool, mut arguments) = match id / trees.len() {
            0 | 10 => ("create_branch", json!({ "branchName": format!("branch-{id}") })),
            round => (["git_log", "git_diff", "git_status"][round % 3], json!({})),
        };
        arguments["worktreePath"] = json!(trees[id % trees.len()].path);
        server.begin_as(id, tool, arguments);
    }
    server.outcomes(600).values().for_each(|outcome| _ = outcome.ok());
    for (number, tree) in trees.iter().enumerate() {
        assert_eq!(tree.git(&["branch", "--show-current"]), format!("branch-{}", 300 + number));
    }
}

#[test]
fn a_cancelled_call_that_waits_for_its_turn_never_begins() {
    let repo = diverged();
    let mut server = Server::ready(&repo, &[]);
    let hook = server.pause_in_merge(&repo);
    server.begin_as(2, "create_branch", json!({ "branchName": "cancelled" }));
    server.begin_as(3, "create_branch", json!({ "branchName": "kept" }));
    server.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}"#);

    // Reads, and changes to other worktrees, go on meanwhile.
    let elsewhere = repo.sandbox.path("trees/other");
    let create = json!({ "worktreePath": elsewhere, "branchName": "other", "branchMode": "new" });
    server.begin_as(4, "create_worktree", create);
    server.begin_as(5, "list_branches", json!({}));
    assert_eq!(Vec::from_iter(server.outcomes(2).into_keys()), [4, 5]);

    fs::remove_file(hook).unwrap();
    assert_eq!(Vec::from_iter(server.outcomes(2).into_keys()), [1, 3]);
    assert!(repo.has_branch("kept") && repo.has_branch("other") && !repo.has_branch("cancelled"));
}

#[test]
fn sigterm_answers_the_calls_that_wait_and_begins_none() {
    let repo = diverged();
    let before = repo.state();
    let mut server = Server::ready(&repo, &[]);
    server.pause_in_merge(&repo);
    server.begin_as(2, "create_branch", json!({ "branchName": "late" }));
    server.begin_as(3, "list_branches", json!({}));
    server.outcome().ok();
    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    server.outcomes(2).values().for_each(|outcome| _ = outcome.error("cancelled"));
    server.exits_cleanly();
    before.assert_same(&repo.state());
}
