//! One task's whole life.

use branchme_tests::{Dir, json};

#[test]
fn a_task_is_created_merged_and_cleaned_up() {
    let repo = Dir::repo();
    let tree = repo.sandbox.dir("trees/fix");
    repo.ok(
        "create_worktree",
        json!({ "worktreePath": tree.path, "branchName": "fix", "branchMode": "new" }),
    );
    let head = tree.commit("fix.txt", "fixed\n");
    repo.commit("other.txt", "other\n");
    let merged =
        repo.ok("integrate_branch", json!({ "sourceBranch": "fix", "targetBranch": "main" }));
    assert_eq!(merged["status"], "merge_commit");
    repo.ok("remove_worktree", json!({ "worktreePath": tree.path }));
    repo.ok("retire_branch", json!({ "branchName": "fix", "expectedHead": head, "targetBranch": "main", "force": false }));

    assert_eq!(repo.read("fix.txt"), "fixed\n");
    assert!(!tree.path.exists() && !repo.has_branch("fix"));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
