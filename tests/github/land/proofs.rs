//! Nothing goes until the remote's target is proven to have the work.

use branchme_tests::{Value, json};

use super::{Scene, assert_steps, by_pull_request};

#[track_caller]
fn assert_unproven(scene: &Scene, arguments: Value, code: &str) {
    scene.repo.git(&["fetch", "--quiet", "origin"]);
    let before = scene.repo.state();
    let expected = format!("refused:{code} not-run not-run not-run not-run");
    assert_steps(&scene.land(arguments), &expected);
    before.assert_same(&scene.repo.state());
}

#[test]
fn the_commits_prove_each_method_and_one_undo_takes_it_back() {
    for (method, proof) in [("merge", "ancestry"), ("squash", "squash"), ("rebase", "rebase")] {
        let scene = Scene::proposed();
        scene.github.advance("main", "theirs.txt", "theirs\n");
        let tip = scene.github.merge(1, method);
        let before = scene.repo.state();
        let landed = scene.land(json!({}));
        assert_steps(&landed, "verified removed not-needed deleted pull-ff");
        assert_eq!(landed.0["details"]["mergeProof"], proof);
        assert_eq!(landed.0["details"]["worktree"]["deletedIgnoredPaths"], json!([".env"]));
        assert_eq!(scene.repo.rev("main"), tip);

        assert_steps(&scene.land(json!({})), "absent absent not-needed absent noop");
        scene.repo.undo(&landed);
        before.assert_same(&scene.repo.state());
    }
}

#[test]
fn what_is_not_merged_stays() {
    let scene = Scene::proposed();
    assert_unproven(&scene, json!({}), "not_merged");
    assert_unproven(&scene, by_pull_request(), "pull_request_mismatch");
    assert_unproven(&scene, json!({ "pullRequestNumber": 9 }), "github_not_found");

    scene.github.merge(1, "squash");
    scene.tree.commit("c.txt", "after the merge\n");
    assert_unproven(&scene, json!({}), "not_merged");
    assert_unproven(&scene, by_pull_request(), "pull_request_mismatch");
}

#[test]
fn a_pull_request_proves_nothing_of_another_branch_or_a_rewound_target() {
    let scene = Scene::merged("squash");
    scene.github.edit_pull(1, |pull| pull.head = "other".into());
    assert_unproven(&scene, by_pull_request(), "pull_request_mismatch");
    scene.github.edit_pull(1, |pull| pull.head = "fix".into());
    scene.github.push(&scene.repo, "main");
    assert_unproven(&scene, by_pull_request(), "pull_request_mismatch");
}

#[test]
fn a_pull_request_may_be_ahead_of_the_branch() {
    let scene = Scene::proposed();
    let head = scene.github.advance("fix", "b.txt", "as the reviewer suggested\n");
    scene.github.merge(1, "squash");
    scene.github.bare.git(&["branch", "--delete", "--force", "fix"]);
    assert_unproven(&scene, json!({}), "not_merged");
    let landed = scene.land(by_pull_request());
    assert_steps(&landed, "pr-verified removed not-needed deleted pull-ff");
    assert_eq!(landed.0["details"]["pullRequest"]["headSha"], head);
}
