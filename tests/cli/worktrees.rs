use branchme_tests::Dir;
use insta::assert_snapshot;

use crate::support::Cli;

#[test]
fn a_task_from_start_to_finish() {
    let repo = Dir::repo();
    assert_snapshot!(repo.branchme(&["new", "fix"]), @r"
    out| /sandbox/repo.worktrees/fix
    err| Made a worktree on new branch fix, from main at 30f47308
    exit 0
    ");
    let fix = repo.sandbox.dir("repo.worktrees/fix");
    let work = fix.commit("fix.txt", "fix\n");
    assert_snapshot!(fix.branchme(&["merge"]), @r"
    err| Fast-forwarded main to fix
    exit 0
    ");
    assert_eq!(repo.rev("main"), work);

    let before = repo.state();
    let removed = repo.branchme(&["remove", "fix"]);
    assert_snapshot!(removed, @r"
    err| Removed worktree /sandbox/repo.worktrees/fix
    err| Deleted branch fix
    err| hint: to take this back, run:
    err|   branchme undo <id>
    exit 0
    ");
    assert!(!fix.path.exists() && !repo.has_branch("fix"));
    repo.follow(&removed).exits(0);
    before.assert_same(&repo.state());
}

#[test]
fn new_takes_a_base_a_path_and_a_free_branch() {
    let repo = Dir::repo();
    repo.git(&["branch", "old"]);
    repo.commit("later.txt", "");
    let home = repo.sandbox.dir("home");
    let made =
        home.branchme(&["-C", "../repo", "new", "fix", "--from", "old", "--path", "../here"]);
    assert_eq!(made.exits(0).stdout.trim_end(), repo.sandbox.path("here"));
    assert_eq!(repo.rev("fix"), repo.rev("old"));

    let refused = repo.branchme(&["new", "old", "--from", "main"]).exits(1);
    assert_snapshot!(repo.follow(&refused), @r"
    out| /sandbox/repo.worktrees/old
    err| Made a worktree on existing branch old
    exit 0
    ");
    assert_snapshot!(repo.branchme(&["new", "old"]), @r"
    err| error: branch old is checked out in /sandbox/repo.worktrees/old
    err| hint: to work there, run:
    err|   cd /sandbox/repo.worktrees/old
    exit 1
    ");
}

#[test]
fn remove_keeps_an_unmerged_branch_until_it_is_merged() {
    let repo = Dir::repo();
    repo.worktree("fix").commit("fix.txt", "");
    let removed = repo.branchme(&["remove", "../trees/fix"]);
    assert_snapshot!(removed, @r"
    err| Removed worktree /sandbox/trees/fix
    err| Kept branch fix: branch fix has work that main lacks
    err| hint: to merge it, run:
    err|   branchme merge fix --into main
    exit 0
    ");
    repo.branchme(&["remove", "fix", "--json"]).exits(1).envelope().error("not_merged");
    repo.follow(&removed).exits(0);
    repo.branchme(&["remove", "fix"]).exits(0);
    assert!(repo.has("fix.txt") && !repo.has_branch("fix"));
}

#[test]
fn flags_decide_the_fate_of_the_branch() {
    let repo = Dir::repo();
    repo.worktree("kept");
    repo.worktree("dropped").commit("dropped.txt", "");
    repo.branchme(&["remove", "kept", "--keep-branch"]).exits(0);
    let dropped = repo.branchme(&["remove", "dropped", "--delete-unmerged", "--json"]).exits(0);
    assert_eq!(dropped.envelope().ok()["details"]["retirement"]["ok"], true);
    assert!(repo.has_branch("kept") && !repo.has_branch("dropped"));
}

#[test]
fn a_branch_that_fails_to_go_is_a_partial_result() {
    let repo = Dir::repo();
    let fix = repo.worktree("fix");
    repo.write(".git/refs/heads/fix.lock", "");
    let removed = repo.branchme(&["remove", "fix", "--json"]).exits(3).envelope();
    assert_eq!(removed.ok()["details"]["retirement"]["ok"], false);
    assert!(!fix.path.exists() && repo.has_branch("fix"));
}

#[test]
fn each_refusal_to_remove_ends_in_a_command_that_gets_further() {
    let repo = Dir::repo();
    let tree = repo.worktree("it's");
    tree.write("notes.txt", "").write(".env", "");

    let from_inside = tree.branchme(&["remove", "."]);
    assert_snapshot!(from_inside, @r"
    err| error: /sandbox/trees/it's is the worktree that this call comes from
    err| hint: to remove it from outside, run:
    err|   cd /sandbox/repo && branchme remove '/sandbox/trees/it'\''s'
    exit 1
    ");
    let with_changes = tree.follow(&from_inside);
    assert_snapshot!(with_changes, @r"
    err| error: /sandbox/trees/it's has uncommitted changes: notes.txt
    err| hint: commit them, or to drop them and the ignored files, run:
    err|   branchme remove '/sandbox/trees/it'\''s' --discard-changes --delete-ignored
    exit 1
    ");
    assert!(tree.has("notes.txt") && tree.has(".env"));
    repo.follow(&with_changes).exits(0);
    assert!(!tree.path.exists());
}

#[test]
fn new_takes_the_place_of_a_half_made_worktree_or_an_empty_folder() {
    let repo = Dir::repo();
    let hook = repo.hook("post-checkout", r#"kill -9 "${BRANCHME_PARENT_CALLS%%-*}" 0"#);
    assert_eq!(repo.branchme(&["new", "feat/x"]).stdout, "");
    std::fs::remove_file(hook).unwrap();
    repo.branchme(&["new", "feat/x"]).exits(0);
    repo.branchme(&["remove", "feat/x"]).exits(0);
    repo.branchme(&["new", "feat"]).exits(0);
    assert!(!repo.git(&["worktree", "list"]).contains("locked"));
}

#[test]
fn clone_makes_a_bare_layout_that_new_follows() {
    let seed = Dir::repo();
    assert_snapshot!(seed.branchme(&["-C", "../home", "clone", "--bare-layout", "../repo/.git/"]), @r"
    out| /sandbox/home/repo/main
    err| Made a bare layout in /sandbox/home/repo
    exit 0
    ");
    let root = seed.sandbox.dir("home/repo");
    root.write(".shared-env/.env", "shared");
    assert_eq!(
        root.branchme(&["new", "feat/x"]).exits(0).stdout,
        format!("{}/feat/x\n", root.path)
    );
    assert_eq!(root.read("feat/x/.env"), "shared");
    root.branchme(&["remove", "feat/x"]).exits(0);
    seed.branchme(&["clone", "--bare-layout", ".", root.path.as_str()]).exits(1);
}

#[test]
fn new_and_the_included_files_come_and_go_together() {
    let repo = Dir::repo();
    repo.write(".worktreeinclude", ".env")
        .write(".env", "secret")
        .branchme(&["new", "fix"])
        .exits(0);
    assert_eq!(repo.read("../repo.worktrees/fix/.env"), "secret");
    repo.branchme(&["remove", "fix"]).exits(0);
}
