//! `retire_branch`.

use branchme_tests::{Dir, json};

use super::support::*;

#[test]
fn a_merged_branch_goes_with_its_own_configuration_and_nothing_else() {
    let repo = Dir::repo();
    repo.git(&["update-ref", "refs/remotes/origin/v1", "HEAD"]);
    repo.git(&["config", "branch.v1.2.remote", "origin"]);
    let (before, head) = (repo.state(), repo.rev("HEAD"));
    repo.git(&["branch", "v1"]);
    repo.git(&["config", "branch.v1.merge", "refs/heads/main"]);
    let arguments = retiring(&repo, "v1", false);
    let done =
        repo.ok("retire_branch", with(arguments.clone(), "expectedHead", head.to_uppercase()));
    before.assert_same(&repo.state());
    let target = json!({ "branchName": "main", "fullRef": "refs/heads/main", "head": head });
    let place =
        json!({ "worktreeRoot": repo.path, "canonicalCommonGitDirectory": repo.common_dir() });
    assert_has(&done, json!({ "action": "retire_branch", "mode": "merged", "request": arguments }));
    assert_has(
        &done["verified"],
        json!({
            "repository": { "before": place, "after": place },
            "refs": {
                "before": { "retiring": { "fullRef": "refs/heads/v1", "head": head }, "target": target, "expectedHead": head },
                "after": { "retiring": { "branchName": "v1" }, "target": target, "targetHeadPreserved": true },
            },
            "ancestry": { "retiringHead": head, "targetHead": head, "retiringIsAncestorOfTarget": true },
        }),
    );
}

#[test]
fn an_unmerged_branch_needs_force() {
    let repo = ahead();
    repo.refuses("not_merged", "retire_branch", retiring(&repo, "topic", false));
    assert_eq!(repo.ok("retire_branch", retiring(&repo, "topic", true))["mode"], "forced_unmerged");
    assert!(!repo.has_branch("topic"));
}

#[test]
fn a_squash_proves_the_work_up_to_it_and_none_after() {
    let repo = diverged();
    repo.git(&["merge", "--squash", "topic"]);
    repo.commit("later.txt", "");
    repo.git(&["switch", "--create", "more", "topic"]);
    repo.commit("more.txt", "more\n");
    repo.git(&["switch", "main"]);
    repo.refuses("not_merged", "retire_branch", retiring(&repo, "more", false));
    let done = repo.ok("retire_branch", retiring(&repo, "topic", false));
    assert_has(&done, json!({ "mode": "merged", "mergeProof": "squash" }));
}

#[test]
fn a_driver_that_drops_a_change_proves_nothing() {
    let repo = with_topic(|repo| repo.commit("README.md", ""));
    repo.commit("README.md", "ours\n");
    let refuses = || repo.refuses("not_merged", "retire_branch", retiring(&repo, "topic", false));
    repo.write(".git/info/attributes", "* merge=union");
    refuses();
    repo.write(".git/info/attributes", "").git(&["config", "merge.default", "union"]);
    refuses();
    repo.git(&["config", "--unset", "merge.default"]);
    repo.write(".git/info/attributes", "* merge=ours").git(&[
        "config",
        "merge.ours.driver",
        "true",
    ]);
    refuses();
}

#[test]
fn a_driver_does_not_spoil_the_proof_of_files_that_are_equal() {
    let repo = diverged();
    repo.git(&["merge", "--squash", "topic"]);
    repo.commit(".gitattributes", "* merge=ours\n");
    repo.git(&["config", "merge.ours.driver", "true"]);
    assert_eq!(repo.ok("retire_branch", retiring(&repo, "topic", false))["mergeProof"], "squash");
}

#[test]
fn force_waives_nothing_else() {
    let repo = ahead();
    repo.git(&["symbolic-ref", "refs/heads/alias", "refs/heads/topic"]);
    repo.git(&["switch", "--detach"]);
    let refuses = |code, key, value: &str| {
        repo.refuses(code, "retire_branch", with(retiring(&repo, "topic", true), key, value));
    };
    refuses("stale_expectation", "expectedHead", &repo.rev("main"));
    refuses("invalid_arguments", "targetBranch", "topic");
    refuses("invalid_arguments", "branchName", "refs/heads/topic");
    for key in ["branchName", "targetBranch"] {
        refuses("branch_not_found", key, "none");
        refuses("symbolic_ref", key, "alias");
    }
    repo.refuses(
        "default_branch",
        "retire_branch",
        with(retiring(&repo, "main", true), "targetBranch", "topic"),
    );
}

#[test]
fn a_branch_that_a_worktree_holds_in_any_way_stays() {
    let (repo, tree) = with_worktree();
    let refuses =
        || repo.refuses("branch_occupied", "retire_branch", retiring(&repo, "task", true));
    tree.commit("work.txt", "");
    refuses();
    tree.git(&["bisect", "start"]);
    tree.git(&["checkout", "--detach"]);
    refuses();
    tree.git(&["bisect", "reset"]);
    pause_rebase(&tree);
    refuses();
    std::fs::remove_dir_all(&tree.path).unwrap();
    refuses();
}

#[test]
fn of_a_retirement_and_a_checkout_exactly_one_wins() {
    let repo = Dir::repo();
    for round in 0..6 {
        let name = &format!("race-{round}");
        repo.git(&["branch", name]);
        let arguments = retiring(&repo, name, true);
        let (retired, taken) = std::thread::scope(|scope| {
            let retired = scope.spawn(|| repo.call("retire_branch", arguments).is_ok());
            let taken = match round % 2 {
                0 => repo.call("change_branch", named(name)),
                _ => {
                    repo.call("create_worktree", adding(&repo.sandbox.dir(name), name, "existing"))
                }
            };
            (retired.join().unwrap(), taken.is_ok())
        });
        assert_ne!(retired, taken);
        assert_eq!(repo.has_branch(name), taken);
    }
}

#[test]
fn a_branch_that_plain_git_takes_during_the_deletion_is_put_back() {
    let repo = ahead();
    let (tree, head) = (repo.worktree("task"), repo.rev("topic"));
    repo.hook("reference-transaction", "if grep -q refs/heads/topic; then echo 'ref: refs/heads/topic' > .git/worktrees/task/HEAD; fi");
    repo.call("retire_branch", retiring(&repo, "topic", true)).error("branch_occupied");
    assert_eq!(tree.rev("HEAD"), head);
}
