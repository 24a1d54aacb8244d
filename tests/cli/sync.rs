//! `commit`, `sync` and `push`.

use branchme_tests::{Dir, Origin};

use crate::support::Cli;

#[test]
fn a_task_is_committed_synced_and_pushed() {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    let tree = repo.worktree("fix");
    tree.write("src/a.rs", "1").write("src/b.rs", "2").write("notes", "3");
    let base = origin.advance("main", "m", "1");

    tree.sandbox
        .dir("trees/fix/src")
        .branchme(&["commit", "-m", "fix: mend a", "a.rs", "../notes"])
        .exits(0);
    assert_eq!(tree.git(&["show", "--format=%s", "--name-only"]), "fix: mend a\n\nnotes\nsrc/a.rs");
    let runs = [
        tree.branchme(&["sync"]),
        tree.branchme(&["push"]),
        repo.branchme(&["sync"]),
        repo.branchme(&["sync"]),
    ];
    insta::assert_snapshot!(runs.map(|run| run.to_string()).join("\n"), @"
    err| Merged origin/main into fix
    exit 0
    err| Pushed fix to origin/fix
    exit 0
    err| Fast-forwarded main to origin/main
    exit 0
    err| main has origin/main already
    exit 0
    ");
    assert_eq!((origin.bare.rev("fix^2"), repo.rev("main")), (base.clone(), base));
}

#[test]
fn the_hint_after_a_rejected_push_leads_to_a_push() {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    let tree = repo.worktree("fix");
    let theirs = origin.advance("fix", "theirs", "1");
    tree.commit("mine", "1");
    tree.follow(&tree.branchme(&["push"]).exits(1)).exits(0);
    tree.branchme(&["push"]).exits(0);
    assert_eq!(origin.bare.rev("fix^2"), theirs);
}

#[test]
fn a_conflict_in_sync_is_resolved_through_its_hints() {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    let tree = repo.worktree("fix");
    let base = origin.advance("main", "README.md", "theirs\n");
    tree.commit("README.md", "mine\n");
    let paused = tree.follow(&tree.branchme(&["sync"]).exits(1)).exits(1);
    tree.write("README.md", "both\n").follow(&paused).exits(0);
    assert_eq!(tree.rev("HEAD^2"), base);
}
