//! `create_worktree`.

use branchme_tests::{Dir, json};

use super::support::*;

#[test]
fn a_worktree_starts_at_head_and_takes_nothing_uncommitted() {
    let repo = ahead();
    repo.git(&["switch", "topic"]);
    repo.write("README.md", "edited\n").write(".env", "secret\n");
    let (tree, head) = (repo.sandbox.dir("new/parents/ü x"), repo.rev("topic"));
    assert_has(
        &repo.ok("create_worktree", adding(&tree, "task", "new")),
        json!({
            "action": "create_worktree", "repoRoot": repo.path, "request": adding(&tree, "task", "new"),
            "verified": {
                "before": {
                    "sourcePath": repo.path, "sourceBranch": "topic", "sourceDetached": false, "sourceHead": head,
                    "canonicalWorktreePath": tree.path, "branchExisted": false,
                },
                "after": { "worktree": { "locked": false }, "workingTree": { "state": "clean" } },
            },
            "handoff": { "cwd": tree.path, "branch": "task", "head": head, "ready": true },
        }),
    );
    assert_eq!([tree.rev("HEAD"), tree.git(&["status", "--porcelain", "--ignored"])], [&head, ""]);
    assert_eq!(status(&repo), " M README.md");
}

#[test]
fn the_handoff_names_the_real_path_behind_a_symlink() {
    let repo = ahead();
    repo.write("../real/other", "");
    link(&repo, "../alias", "real");
    let arguments = adding(&repo.sandbox.dir("alias/tree"), "task", "new");
    let made = repo.ok("create_worktree", with(arguments, "baseRef", "topic"));
    assert_eq!(made["handoff"]["cwd"], repo.sandbox.path("real/tree").as_str());
    assert!(repo.has("../real/tree/topic.txt"));
}

#[test]
fn a_destination_that_is_taken_or_inside_the_repository_is_refused() {
    let (repo, _) = with_worktree();
    repo.write("../file", "");
    std::fs::create_dir(repo.sandbox.path("empty")).unwrap();
    link(&repo, "../dangling", "nowhere");
    link(&repo, "../alias", "repo");
    let refuses = |code, place| {
        repo.refuses(code, "create_worktree", adding(&repo.sandbox.dir(place), "new", "new"));
    };
    for place in ["file", "empty", "dangling", "trees/task"] {
        refuses("destination_exists", place);
    }
    for place in ["file/x", "dangling/x", "repo/x", "alias/x", "repo/.git/x", "trees/task/x"] {
        refuses("invalid_destination", place);
    }
}

#[test]
fn a_worktree_may_sit_in_an_ignored_folder() {
    let repo = Dir::repo();
    repo.commit(".gitignore", ".worktrees/\n");
    let tree = repo.sandbox.dir("repo/.worktrees/task");
    repo.ok("create_worktree", adding(&tree, "task", "new"));
    assert_eq!([branch(&tree), status(&repo)], ["task", ""]);
    repo.ok("remove_worktree", removing(&tree));
    assert!(!tree.path.exists());
}

#[test]
fn the_mode_must_fit_the_branch() {
    let repo = ahead();
    let tree = repo.sandbox.dir("tree");
    let refuses = |code, arguments| repo.refuses(code, "create_worktree", arguments);
    refuses("branch_exists", adding(&tree, "topic", "new"));
    refuses("branch_name_clash", adding(&tree, "topic/x", "new"));
    refuses("branch_not_found", adding(&tree, "none", "existing"));
    refuses("branch_occupied", adding(&tree, "main", "existing"));
    refuses("invalid_arguments", with(adding(&tree, "topic", "existing"), "baseRef", "main"));
    repo.git(&["switch", "--orphan", "empty"]);
    refuses("unborn_head", adding(&tree, "new", "new"));
    assert!(!tree.path.exists());
}

#[test]
fn the_place_and_branch_of_a_missing_worktree_stay_taken() {
    let (repo, gone) = with_worktree();
    std::fs::remove_dir_all(&gone.path).unwrap();
    repo.refuses("worktree_missing", "create_worktree", adding(&gone, "new", "new"));
    repo.refuses(
        "branch_occupied",
        "create_worktree",
        adding(&repo.sandbox.dir("x"), "task", "existing"),
    );
}
