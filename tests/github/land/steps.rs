//! What each step does, and leaves alone, once the proof holds.

use branchme_tests::json;

use super::{Scene, assert_steps, land_from};

#[test]
fn the_callers_own_worktree_stays() {
    let scene = Scene::merged("merge");
    let landed = land_from(&scene.tree, json!({}));
    assert_steps(&landed, "not-run not-run not-run not-run not-run");
    assert_eq!(landed.0["details"]["steps"][1]["code"], "current_worktree");
}

#[test]
fn a_worktree_with_work_stays_with_its_branch_until_that_is_gone() {
    let scene = Scene::merged("merge");
    scene.tree.write("notes.txt", "mine\n");
    let kept = "verified refused:dirty_worktree not-needed refused:dirty_worktree pull-ff";
    let before = scene.repo.state();
    let partial = scene.land(json!({}));
    assert_steps(&partial, kept);
    scene.repo.undo(&partial);
    before.assert_same(&scene.repo.state());
    scene.tree.git(&["clean", "--force"]);
    assert_steps(&scene.land(json!({})), "verified removed not-needed deleted pull-ff");
}

#[test]
fn a_named_worktree_on_another_branch_stays() {
    let scene = Scene::merged("merge");
    let other = scene.repo.worktree("other");
    let kept = "verified refused:wrong_branch not-needed refused:wrong_branch pull-ff";
    assert_steps(&scene.land(json!({ "worktreePath": other.path })), kept);
    assert!(other.has("README.md"));
}

#[test]
fn the_default_branch_is_no_source() {
    let scene = Scene::merged("merge");
    scene.repo.git(&["branch", "release"]);
    scene.github.push(&scene.repo, "release");
    let backwards = json!({ "sourceBranch": "main", "targetBranch": "release" });
    scene.repo.refuses("default_branch", "land_branch", backwards);
}

#[test]
fn the_target_is_moved_wherever_it_is() {
    let scene = Scene::merged("merge");
    scene.repo.git(&["switch", "--quiet", "--detach"]);
    let nowhere = scene.land(json!({}));
    assert_steps(&nowhere, "verified removed not-needed deleted fetch-refspec");
    scene.repo.undo(&nowhere);

    let elsewhere = scene.repo.sandbox.dir("trees/main");
    scene.repo.git(&["worktree", "add", "--quiet", elsewhere.path.as_str(), "main"]);
    assert_steps(&scene.land(json!({})), "verified removed not-needed deleted pull-ff");
    assert!(elsewhere.has("b.txt") && !scene.repo.has("b.txt"));
}

#[test]
fn a_target_with_work_of_its_own_is_left_alone() {
    let scene = Scene::merged("merge");
    scene.github.advance("main", "README.md", "theirs\n");
    scene.repo.write("README.md", "edited\n");
    let skipped = "verified removed not-needed deleted skipped-dirty:dirty_worktree";
    assert_steps(&scene.land(json!({})), skipped);
    let own = scene.repo.commit("README.md", "edited\n");
    assert_steps(&scene.land(json!({})), "absent absent not-needed absent failed:diverged");
    scene.repo.git(&["switch", "--quiet", "--detach"]);
    assert_steps(&scene.land(json!({})), "absent absent not-needed absent failed:diverged");
    assert_eq!(scene.repo.rev("main"), own);
}

#[test]
fn a_target_that_is_being_rebased_is_left_alone() {
    let scene = Scene::merged("merge");
    let before = scene.repo.rev("main");
    scene.repo.try_git(&["rebase", "--root", "--exec", "false"]).unwrap_err();
    assert_eq!(scene.land(json!({})).ok()["details"]["targetSync"]["mode"], "failed");
    assert_eq!(scene.repo.rev("main"), before);
}

#[test]
fn the_main_checkout_leaves_the_source_only_if_it_is_clean_and_the_target_is_free() {
    let Scene { repo, tree, github: _github } = Scene::merged("squash");
    repo.git(&["worktree", "remove", "--force", tree.path.as_str()]);
    repo.git(&["switch", "--quiet", "fix"]);
    let checkout = || land_from(&repo, json!({})).ok()["details"]["checkout"]["outcome"].clone();

    repo.write("README.md", "edited\n");
    assert_eq!(checkout(), "refused");
    repo.git(&["restore", "."]);
    repo.git(&["worktree", "add", "--quiet", tree.path.as_str(), "main"]);
    assert_eq!(checkout(), "refused");
    assert_eq!(repo.git(&["branch", "--show-current"]), "fix");

    repo.git(&["worktree", "remove", tree.path.as_str()]);
    assert_steps(&land_from(&repo, json!({})), "verified absent switched deleted noop");
}

#[test]
fn a_bare_layout_lands_and_is_undone() {
    let scene = Scene::proposed();
    let [bare, main, tree] = ["b/.bare", "b/main", "b/fix"].map(|it| scene.repo.sandbox.dir(it));
    let url = scene.github.clone_url("acme");
    scene.repo.git(&["clone", "--quiet", "--bare", &url, bare.path.as_str()]);
    bare.git(&["worktree", "add", "--quiet", main.path.as_str(), "main"]);
    bare.git(&["worktree", "add", "--quiet", tree.path.as_str(), "fix"]);
    scene.github.merge(1, "squash");
    let before = bare.state();
    for caller in [&bare, &main] {
        let landed = land_from(caller, json!({}));
        assert_steps(&landed, "verified removed not-needed deleted pull-ff");
        caller.undo(&landed);
        before.assert_same(&bare.state());
    }
}

#[test]
fn a_repository_among_the_ignored_files_keeps_the_worktree() {
    let scene = Scene::merged("merge");
    let nested = scene.repo.sandbox.repo("trees/fix/build/vendored", &[]);
    assert_eq!(scene.land(json!({})).ok()["details"]["worktree"]["outcome"], "refused");
    assert!(nested.has(".git") && scene.repo.has_branch("fix"));
}
