//! Speed, as far as a test can hold it: how often each call starts Git.

use branchme_tests::{Dir, Origin, Value, json};

#[test]
fn reads_start_no_git_and_changes_start_only_what_they_need() {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    repo.worktree("other").write("README.md", "edited\n");
    repo.write("untracked", "").git(&["branch", "old"]);
    let gits = |tool, arguments: Value| repo.count_gits(|| drop(repo.ok(tool, arguments)));
    assert_eq!(repo.count_gits(|| assert!(repo.session().context().contains("untracked 1"))), 0);
    for tool in ["branch_status", "list_branches", "list_worktrees", "worktree_overview"] {
        assert_eq!(gits(tool, json!({})), 0, "{tool}");
    }

    let tree = repo.sandbox.dir("fix");
    let creation = json!({ "worktreePath": tree.path, "branchName": "fix", "branchMode": "new" });
    assert_eq!(gits("create_worktree", creation), 4);
    let old = json!({ "branchName": "old", "expectedHead": repo.rev("old"), "targetBranch": "main", "force": false });
    // The first pin also writes the empty tree.
    assert_eq!(gits("retire_branch", old), 3);
    let branches = json!({ "sourceBranch": "fix", "targetBranch": "main" });
    tree.commit("one", "1");
    assert_eq!(gits("integrate_branch", branches.clone()), 1);
    tree.commit("two", "2");
    repo.commit("three", "3");
    assert_eq!(gits("integrate_branch", branches.clone()), 1);
    repo.git(&["push"]);
    origin.advance("main", "four", "4");
    assert_eq!(gits("land_branch", branches), 8);
}
