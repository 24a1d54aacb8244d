//! Repositories as `gh` leaves them. The settings are those that its source writes.

use branchme_tests::github::VIEWER;
use branchme_tests::{Dir, json};

use super::Scene;

/// Pull request 1 from the branch `patch` of a fork, which is no remote, and the fork.
fn contributed() -> (Scene, Dir) {
    let mut scene = Scene::pushed();
    let fork = scene.github.fork(&scene.repo);
    scene.repo.git(&["push", "--quiet", fork.path.as_str(), "fix:patch"]);
    scene.repo.git(&["remote", "remove", "fork"]);
    scene.github.open_pull(&format!("{VIEWER}:patch"), "main");
    scene.repo.git(&["switch", "--quiet", "--create", "patch"]);
    scene.head = scene.repo.rev("HEAD");
    (scene, fork)
}

fn track(scene: &Scene, remote: &str, merge: &str) {
    for (key, value) in [("remote", remote), ("pushRemote", remote), ("merge", merge)] {
        scene.repo.git(&["config", &format!("branch.patch.{key}"), value]);
    }
}

/// Has the contributor add a commit.
fn contribute(scene: &Scene, fork: &Dir) -> String {
    let tree = format!("{}^{{tree}}", fork.rev("patch"));
    let commit = fork.git(&["commit-tree", "-p", "patch", "-m", "More", &tree]);
    fork.git(&["update-ref", "refs/heads/patch", &commit]);
    assert_eq!(scene.github.pull(1).head_sha, commit);
    commit
}

#[test]
fn a_checkout_that_may_be_pushed_to_has_a_url_for_its_remote() {
    let (scene, fork) = contributed();
    track(&scene, &scene.github.clone_url(VIEWER), "refs/heads/patch");
    assert_eq!(scene.status()["number"], 1);
    let overview = scene.repo.ok("worktree_overview", json!({}));
    assert_eq!(overview["worktrees"][0]["pullRequest"]["number"], 1);

    let theirs = contribute(&scene, &fork);
    scene.repo.ok("pull_branch", json!({}));
    assert_eq!(scene.repo.rev("HEAD"), theirs);

    let (ours, settings) =
        (scene.repo.commit("ours.txt", "ours\n"), scene.repo.read(".git/config"));
    scene.repo.ok("push_branch", json!({}));
    assert_eq!(fork.rev("patch"), ours);
    assert!(!scene.github.bare.has_branch("patch"));
    assert_eq!(scene.repo.read(".git/config"), settings);

    fork.git(&["update-ref", "-d", "refs/heads/patch"]);
    let pushed = scene.repo.call("push_branch", json!({}));
    assert!(pushed.ok()["warnings"].to_string().contains("patch had been deleted"), "{pushed:?}");
}

#[test]
fn such_a_checkout_is_synced_replaced_and_guarded_like_any_branch() {
    for is_a_path in [false, true] {
        let (scene, fork) = contributed();
        let (repo, url) = (&scene.repo, scene.github.clone_url(VIEWER));
        track(&scene, if is_a_path { fork.path.as_str() } else { &url }, "refs/heads/patch");
        let (_, theirs) = (repo.commit("ours.txt", "ours\n"), contribute(&scene, &fork));
        repo.call("push_branch", json!({})).error("push_rejected");
        repo.ok("sync_branches", json!({}));
        assert_eq!(repo.rev("HEAD^2"), theirs);
        assert_eq!(repo.ok("branch_status", json!({}))["ahead"], 2);
        repo.ok("push_branch", json!({}));

        repo.sh(
            "git commit --quiet --amend --message Tidied; git config branchme.allowReplace true",
        );
        repo.ok("push_branch", json!({ "replace": true }));
        assert_eq!(fork.rev("patch"), repo.rev("HEAD"));

        let withdrawn = contribute(&scene, &fork);
        repo.ok("pull_branch", json!({}));
        fork.git(&["update-ref", "refs/heads/patch", "patch^"]);
        repo.ok("fetch_branch", json!({}));
        assert_eq!(
            repo.call("push_branch", json!({})).error("push_rejected")["facts"]["withdrawn"],
            withdrawn
        );
    }
}

#[test]
fn a_checkout_that_may_not_follows_the_pull_requests_ref() {
    let (scene, fork) = contributed();
    track(&scene, "origin", "refs/pull/1/head");
    assert_eq!(scene.status()["number"], 1);
    scene.refuses("pull_request", json!({}), "pull_request_mismatch", "#1");
    let overview = scene.repo.ok("worktree_overview", json!({}));
    assert_eq!(overview["worktrees"][0]["pullRequest"]["number"], 1);

    let theirs = contribute(&scene, &fork);
    scene.repo.ok("pull_branch", json!({}));
    assert_eq!(scene.repo.rev("HEAD"), theirs);

    let (ours, theirs) = (scene.repo.commit("ours.txt", "ours\n"), contribute(&scene, &fork));
    scene.repo.call("pull_branch", json!({})).error("diverged");
    scene.repo.ok("sync_branches", json!({}));
    assert_eq!([scene.repo.rev("HEAD^1"), scene.repo.rev("HEAD^2")], [ours, theirs]);
    scene.refuses("push_branch", json!({}), "no_upstream", "refs/pull/1/head");
    assert!(!scene.github.bare.has_branch("patch"));
}

#[test]
fn a_number_counts_only_in_its_own_repository_and_spoils_no_other_row() {
    let (scene, _) = contributed();
    scene.repo.git(&["worktree", "add", "--quiet", "../other", "fix"]);
    scene.github.open_pull("fix", "main");
    for (owner, number) in [("acme", 99), ("elsewhere", 1)] {
        track(&scene, &scene.github.clone_url(owner), &format!("refs/pull/{number}/head"));
        let rows = &scene.repo.ok("worktree_overview", json!({}))["worktrees"];
        let numbers = [0, 1].map(|row| &rows[row]["pullRequest"]["number"]);
        assert_eq!(json!(numbers), json!([null, 2]));
    }
}

#[test]
fn the_default_repository_is_a_remote_or_a_name() {
    for has_remote in [true, false] {
        let scene = Scene::pushed();
        let fork = scene.github.fork(&scene.repo);
        scene.repo.git(&["push", "--quiet", fork.path.as_str(), "fix"]);
        scene.repo.git(&["remote", "rename", "origin", "company"]);
        scene.repo.git(&["remote", "rename", "fork", "origin"]);
        if has_remote {
            scene.repo.git(&["config", "remote.company.gh-resolved", "base"]);
        } else {
            scene.repo.git(&["remote", "remove", "company"]);
            scene.repo.git(&["config", "remote.origin.gh-resolved", "acme/widgets"]);
        }
        let opened = scene.repo.ok("pull_request", json!({}));
        assert_eq!(opened["repository"], json!({ "owner": "acme", "repo": "widgets" }));
        assert_eq!(scene.github.pull(1).head_owner, VIEWER);
    }
}

#[test]
fn an_open_pull_request_comes_before_one_that_was_touched_later() {
    let scene = Scene::proposed();
    scene.github.edit_pull(1, |pull| pull.closed = true);
    scene.github.open_pull("fix", "main");
    scene.github.comment(1, "ada", "See the other.");
    assert_eq!(scene.status()["number"], 2);
    assert_eq!(scene.repo.ok("pull_request_feedback", json!({}))["feedback"]["number"], 2);
    let overview = scene.repo.ok("worktree_overview", json!({}));
    assert_eq!(overview["worktrees"][0]["pullRequest"]["number"], 2);
}

#[test]
fn every_tool_follows_a_transfer() {
    let scene = Scene::proposed();
    let (repo, github) = (&scene.repo, &scene.github);
    github.rename("globex", "gadgets");
    github.label("bug");
    github.check_run(&scene.head, "test", Some("success"));
    let thread = github.thread(1, "ada", "fix.txt", 1, "Why?");

    assert_eq!(scene.status()["number"], 1);
    assert_eq!(
        repo.ok("worktree_overview", json!({}))["worktrees"][0]["pullRequest"]["checks"],
        "passed"
    );
    assert_eq!(repo.ok("list_pull_requests", json!({}))["pullRequests"][0]["number"], 1);
    assert_eq!(
        repo.ok("pull_request_files", json!({ "number": 1 }))["files"][0]["path"],
        "fix.txt"
    );
    assert_eq!(repo.ok("pull_request_checks", json!({ "number": 1 }))["state"], "passed");
    assert_eq!(
        repo.ok("pull_request_feedback", json!({}))["feedback"]["unresolvedThreads"][0]["id"],
        thread
    );
    repo.ok(
        "reply_pull_request_feedback",
        json!({ "number": 1, "threadId": thread, "body": "So." }),
    );
    repo.ok("edit_pull_request", json!({ "number": 1, "title": "Moved" }));
    repo.ok("label_pull_request", json!({ "number": 1, "labels": ["bug"] }));
    let pull = github.pull(1);
    assert_eq!((&*pull.title, pull.labels.len(), pull.threads[0].comments.len()), ("Moved", 1, 2));

    repo.ok("merge_pull_request", scene.merging());
    repo.git(&["switch", "--quiet", "main"]);
    let land = json!({ "sourceBranch": "fix", "targetBranch": "main" });
    assert_eq!(repo.ok("land_branch", land)["complete"], true);
}

#[test]
fn without_a_token_gh_is_named_as_the_cure_where_it_is_installed() {
    let scene = Scene::proposed();
    scene.repo.sandbox.set_env("GITHUB_TOKEN", "");
    scene.repo.sandbox.install("gh", "touch ~/gh-was-run");
    let cure = "GH_TOKEN=$(gh auth token)";
    scene.refuses("pull_request_status", json!({}), "no_token", cure);
    let mut doctor = scene.repo.command(env!("CARGO_BIN_EXE_branchme-under-test"));
    let said = doctor.arg("doctor").output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&said).contains(cure));
    assert!(!scene.repo.has("../home/gh-was-run"));
}

#[test]
fn a_forks_pull_request_is_checked_out_by_its_number() {
    let (scene, _) = contributed();
    scene.repo.sh("git switch --quiet main && git branch --quiet -D patch");
    let mut new = scene.repo.command(env!("CARGO_BIN_EXE_branchme-under-test"));
    let output = new.args(["new", "pr:1"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = scene.repo.sandbox.dir(String::from_utf8(output.stdout).unwrap().trim());
    assert_eq!(tree.rev("HEAD"), scene.head);
    assert_eq!(tree.ok("pull_request_status", json!({}))["pullRequest"]["number"], 1);
}
