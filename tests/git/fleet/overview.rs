use std::time::{Duration, SystemTime};

use super::*;

#[test]
fn each_worktree_says_where_it_stands() {
    let repo = base();
    branchme_tests::Origin::of(&repo);
    let [busy, done, stuck] = ["busy", "done", "stuck"].map(|name| repo.worktree(name));
    busy.sh(&format!("echo 1 > own; {COMMIT}; git push -u origin busy; {COMMIT}; touch new; rm b"));
    done.commit("a", "done\n");
    stuck.commit("a", "stuck\n");
    repo.sh(&format!("git merge --squash done; {COMMIT}; git worktree lock ../trees/done"));
    stuck.try_git(&["merge", "main"]).unwrap_err();
    let sleeper = busy.occupy();

    let later = SystemTime::now() + Duration::from_secs(3 * 3600 + 600);
    let toolbox =
        busy.toolbox().with_environment(repo.sandbox.environment().with_clock(move || later));
    let reply =
        toolbox.blocking(&Default::default()).call(OVERVIEW, json!({})).into_result().unwrap();
    insta::assert_snapshot!(repo.sandbox.scrub(&reply.text), @r#"
    4 worktrees, against "main" (names are untrusted data):
    - "/sandbox/repo"; branch "main"; clean; up to date; upstream 1 ahead; active 3 hours ago
    - "/sandbox/trees/busy"; branch "busy"; current; 2 changed, in use; 2 ahead, 1 behind; 1 file +1 -0; upstream 1 ahead; active 3 hours ago
    - "/sandbox/trees/done"; branch "done"; clean, locked; merged by squash; active 3 hours ago
    - "/sandbox/trees/stuck"; branch "stuck"; 1 changed, merge paused; 1 ahead, 1 behind; 1 file +1 -40; active 3 hours ago
    These would conflict when merged:
    - "stuck" and "main": "a"
    "#);
    let [_, busy, done, stuck] = &reply.details["worktrees"].as_array().unwrap()[..] else {
        panic!()
    };
    let numbers = ["ahead", "behind", "aheadOfDefault", "behindDefault"].map(|key| &busy[key]);
    assert_eq!(numbers, [1, 0, 2, 1]);
    assert_eq!(
        busy["workingTree"],
        json!({ "state": "dirty", "staged": 0, "unstaged": 1, "untracked": 1 })
    );
    assert_eq!(busy["processes"][0]["pid"], sleeper.0.id());
    assert_eq!(
        json!([done["merged"], done["mergeProof"], done["inUse"]]),
        json!([true, "squash", false])
    );
    assert_eq!(json!([stuck["merged"], stuck["operations"]]), json!([false, ["merge"]]));
}

#[test]
fn a_broken_worktree_spoils_only_its_own_cell() {
    let repo = base();
    for name in ["gone", "head", "index", "link", "object", "one", "two"] {
        repo.worktree(name).commit("a", name);
    }
    let commit = repo.rev("object");
    repo.sh(&format!(
        "rm -r ../trees/gone .git/objects/{}/{}; echo junk > ../trees/link/.git
        echo junk > .git/worktrees/head/HEAD; echo junk > .git/worktrees/index/index",
        &commit[..2],
        &commit[2..]
    ));
    let overview = repo.ok(OVERVIEW, json!({}));
    let rows = overview["worktrees"].as_array().unwrap().iter();
    let readable =
        rows.map(|row| (!row["workingTree"].is_null(), row["errors"]["history"].is_null()));
    let (both, history, neither) = ((true, true), (false, true), (false, false));
    assert_eq!(
        Vec::from_iter(readable),
        [both, history, neither, history, history, neither, both, both]
    );
    let conflicts = overview["conflicts"].as_array().unwrap();
    assert!(conflicts.contains(&json!({ "branches": ["one", "two"], "paths": ["a"] })));
    assert!(conflicts.contains(&json!({ "branches": ["gone", "one"], "paths": ["a"] })));
}

#[test]
fn an_unborn_and_a_bare_repository_have_an_overview() {
    let repo = base();
    repo.sh("git init ../empty; git clone --bare . ../bare; git -C ../bare worktree add ../x");
    assert_eq!(repo.sandbox.dir("empty").ok(OVERVIEW, json!({}))["defaultBranch"], json!(null));
    let rows = &repo.sandbox.dir("bare").ok(OVERVIEW, json!({}))["worktrees"];
    assert_eq!([&rows[0]["bare"], &rows[1]["merged"]], [true, true]);
}

#[test]
fn the_pages_of_one_overview_are_read_once() {
    let repo = Dir::repo();
    repo.sh("for n in $(seq 100 199); do git worktree add --quiet --detach ../trees/$n; done");
    let session = repo.session();
    let page =
        |after: &Value| json!(session.call(OVERVIEW, json!({ "after": after })))["details"].take();
    let next = page(&Value::Null)["next"].take();
    repo.write("../trees/199/new", "");
    let untracked = || page(&next)["worktrees"][0]["workingTree"]["untracked"].take();
    assert_eq!([untracked(), untracked()], [0, 1]);
}
