//! The pull requests in the overview of all worktrees.

use branchme_tests::json;

use super::{Scene, saying};

#[test]
fn one_request_serves_all_branches_and_its_failure_spoils_nothing_else() {
    let scene = Scene::proposed();
    let [other, _] = ["other", "unpushed"].map(|branch| scene.repo.worktree(branch));
    other.commit("other.txt", "other\n");
    scene.github.push(&other, "other");
    scene.github.open_pull("other", "main");
    scene.github.merge(2, "squash");

    let rows = &scene.repo.ok("worktree_overview", json!({}))["worktrees"];
    let cell = |row: usize, key: &str| rows[row]["pullRequest"][key].clone();
    assert_eq!(
        json!([cell(0, "number"), cell(0, "checks"), cell(1, "state"), cell(2, "number")]),
        json!([1, "no-checks", "merged", null])
    );
    assert_eq!(scene.github.exchanges().len(), 1);

    scene.answer("POST", "/graphql", saying(401, "Bad credentials"));
    let overview = scene.repo.call("worktree_overview", json!({}));
    assert!(overview.ok()["warnings"][0].as_str().unwrap().contains("Bad credentials"));
    assert_eq!(overview.ok()["details"]["worktrees"][1]["aheadOfDefault"], 2);
}
