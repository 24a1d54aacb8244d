//! Every merge into the trunk passes `branchme.check`.

use branchme_core::ops::{IntegrateBranch, Integration};
use branchme_tests::Origin;

use super::*;

fn merging(source: &str) -> Value {
    json!({ "sourceBranch": source, "targetBranch": "main" })
}

#[test]
fn a_single_merge_passes_it_through_each_door() {
    let repo = project();
    for name in ["bad", "first", "second"] {
        branch(&repo, name, &[name]);
    }
    repo.refuses("check_failed", "integrate_branch", merging("bad"));
    let refused = repo.branchme(&["merge", "bad"]).exits(1);
    assert!(refused.stderr.contains("the check fails with bad merged"), "{refused}");
    repo.follow(&refused).exits(0);

    assert_eq!(repo.ok("integrate_branch", merging("first"))["status"], "fast_forward");
    let request = IntegrateBranch::new("second".parse().unwrap(), "main".parse().unwrap());
    let before = repo.rev("main");
    assert_eq!(repo.session().run(&request).unwrap().outcome.status, Integration::MergeCommit);
    assert_eq!([repo.rev("main^1"), repo.rev("main^2")], [before, repo.rev("second")]);
    assert!(repo.read("../home/checked").ends_with(&format!("{}\n", repo.rev("main"))));
}

#[test]
fn a_resolved_conflict_passes_it_too() {
    let repo = project();
    branch(&repo, "topic", &["shared", "bad"]);
    repo.commit("shared", "main\n");
    assert_eq!(repo.ok("integrate_branch", merging("topic"))["status"], "conflict");
    repo.branchme(&["merge", "topic", "--keep-conflicts"]).exits(1);
    repo.write("shared", "both\n").refuses(
        "check_failed",
        "conclude_merge",
        json!({ "action": "conclude" }),
    );
    repo.git(&["rm", "--quiet", "--force", "bad"]);
    repo.branchme(&["continue"]).exits(0);
    let checked = repo.read("../home/checked");
    let checked = checked.lines().last().unwrap();
    assert_eq!(repo.rev(&format!("{checked}^{{tree}}")), repo.rev("main^{tree}"));
    assert_eq!(repo.rev("main^2"), repo.rev("topic"));
}

#[test]
fn it_leaves_other_branches_and_the_trunks_own_remote_alone() {
    let repo = project();
    let remote = Origin::of(&repo);
    branch(&repo, "bad", &["bad"]);
    let task = repo.worktree("task");
    task.ok("integrate_branch", json!({ "sourceBranch": "bad", "targetBranch": "task" }));
    remote.advance("main", "theirs", "theirs\n");
    repo.commit("ours", "ours\n");
    repo.branchme(&["sync"]).exits(0);
    assert!(repo.has("theirs") && checks(&repo) == 0);

    repo.git(&["push", "--quiet", "origin", "bad"]);
    repo.refuses("unsupported_configuration", "update_from_base", json!({ "baseBranch": "bad" }));
}

#[test]
fn an_agent_cannot_bring_its_own_check() {
    let repo = project();
    let judged =
        |command| repo.branchme(&["guard", "--json", command]).envelope().0["decision"].take();
    assert_eq!(
        [judged("branchme merge a --check true"), judged("branchme merge a b")],
        ["deny", "allow"]
    );
}
