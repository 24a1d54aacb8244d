//! The commands in a bare layout, where the default branch is protected.

use branchme_tests::{Dir, Origin, json};

use crate::support::Cli;

/// The layout's `main`, a worktree `task` with a commit, and their remote.
fn layout() -> (Dir, Dir, Origin) {
    let seed = Dir::repo();
    let origin = Origin::of(&seed);
    seed.branchme(&["clone", "--bare-layout", origin.bare.path.as_str(), "../app"]).exits(0);
    let [main, task] = ["app/main", "app/task"].map(|name| seed.sandbox.dir(name));
    main.branchme(&["new", "task"]).exits(0);
    task.commit("task.txt", "task\n");
    (main, task, origin)
}

#[test]
fn the_hints_lead_from_a_refused_merge_to_a_landing_that_can_be_undone() {
    let (main, task, origin) = layout();
    let merge = json!({ "sourceBranch": "task", "targetBranch": "main" });
    task.refuses("protected_branch", "integrate_branch", merge);
    main.follow(&main.branchme(&["merge", "task"]).exits(1)).exits(0);
    origin.bare.git(&["branch", "--force", "main", "task"]);

    main.git(&["fetch", "--quiet"]);
    let before = main.state();
    let landed = task.branchme(&["land"]).exits(0);
    assert!(landed.stderr.ends_with(&format!("cd {}\n", main.path)), "{landed}");
    assert!(main.has("task.txt"));
    let after = main.state();
    main.branchme(&["undo", "--yes"]).exits(0);
    before.assert_same(&main.state());
    main.branchme(&["undo", "--yes"]).exits(0);
    after.assert_same(&main.state());
}

#[test]
fn a_refused_commit_on_main_leads_to_a_new_worktree() {
    let (main, ..) = layout();
    main.write("notes.txt", "notes\n");
    main.follow(&main.branchme(&["commit", "-m", "docs: add notes"]).exits(1)).exits(0);
    assert!(main.has_branch("my-task"));
}

#[test]
fn a_protected_branch_that_was_made_by_mistake_can_be_taken_back() {
    let (main, ..) = layout();
    main.branchme(&["new", "release/1"]).exits(0);
    main.branchme(&["undo", "--yes"]).exits(0);
    assert!(!main.has_branch("release/1"));
}

#[test]
fn a_removal_from_inside_goes_on_in_main_and_does_not_say_that_a_deleted_branch_remains() {
    let (main, task, _) = layout();
    let refused = task.branchme(&["remove", "task"]).exits(1);
    assert!(refused.stderr.contains(&format!("cd {} &&", main.path)), "{refused}");
    let removed = main.branchme(&["--json", "remove", "task", "--delete-unmerged"]).envelope();
    assert!(!removed.ok().to_string().contains("remains") && !main.has_branch("task"));
}
