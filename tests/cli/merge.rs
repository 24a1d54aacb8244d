use branchme_tests::Dir;
use insta::assert_snapshot;

use crate::support::Cli;

fn conflicting() -> (Dir, Dir) {
    let repo = Dir::repo();
    let fix = repo.worktree("fix");
    fix.commit("README.md", "theirs\n");
    repo.commit("README.md", "ours\n");
    (repo, fix)
}

#[test]
fn a_conflict_is_refused_then_kept_then_concluded() {
    let (repo, fix) = conflicting();
    let before = repo.state();
    let reported = fix.branchme(&["merge", "--json"]).exits(1).envelope();
    assert_eq!(reported.ok()["details"]["status"], "conflict");
    let refused = fix.branchme(&["merge"]);
    assert_snapshot!(refused, @r"
    err| error: fix conflicts with main in README.md
    err| hint: nothing changed; to resolve the conflicts, run:
    err|   branchme merge --keep-conflicts
    exit 1
    ");
    before.assert_same(&repo.state());

    let kept = fix.follow(&refused);
    assert_snapshot!(kept, @r"
    err| The merge of fix into main is paused in /sandbox/repo on conflicts in README.md
    err| hint: once they are resolved, run:
    err|   branchme -C /sandbox/repo continue
    exit 1
    ");
    assert_snapshot!(repo.branchme(&["status"]), @r"
    out| On branch main in /sandbox/repo
    out| Last commit: 3ec85fd Write README.md
    out| Changes: 0 staged, 1 unstaged, 0 untracked
    out|   UU README.md
    out| A merge is in progress
    err| hint: once its conflicts are resolved, run:
    err|   branchme continue
    exit 0
    ");
    fix.branchme(&["merge", "--continue", "--json"]).exits(1).envelope().error("conflict_markers");

    repo.write("README.md", "both\n");
    assert_snapshot!(fix.follow(&kept), @r"
    err| Committed the merge into main
    exit 0
    ");
    assert_eq!(repo.rev("main^2"), repo.rev("fix"));
}

#[test]
fn abort_finds_the_merge_from_the_task_worktree() {
    let (repo, fix) = conflicting();
    let before = repo.state();
    fix.branchme(&["merge", "--keep-conflicts"]).exits(1);
    assert_snapshot!(fix.branchme(&["merge", "--abort"]), @r"
    err| Aborted the merge into main
    exit 0
    ");
    before.assert_same(&repo.state());
}

#[test]
fn a_target_with_no_worktree_is_offered_one() {
    let (repo, _) = conflicting();
    repo.git(&["branch", "release", "main~1"]);
    let refused = repo.branchme(&["merge", "fix", "--into", "release"]);
    assert_snapshot!(refused, @r"
    err| error: /sandbox/repo is on branch main, not on release
    err| hint: to give that branch a worktree, run:
    err|   branchme new release
    exit 1
    ");
    repo.follow(&refused).exits(0);
    repo.branchme(&["merge", "fix", "--into", "release"]).exits(0);
    assert_eq!(repo.rev("release"), repo.rev("fix"));
}
