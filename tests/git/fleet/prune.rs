use std::time::{Duration, SystemTime};

use branchme_core::Policy;
use branchme_tests::{Origin, Outcome};

use super::*;

const PRUNE: &str = "prune_worktrees";

fn plan(dir: &Dir) -> Value {
    dir.ok(PRUNE, json!({ "minAgeHours": 0 }))
}

fn carrying_out(plan: &Value) -> Value {
    json!({ "expectedPlan": plan["plan"] })
}

/// Each branch with why it stays or goes.
fn verdicts(plan: &Value) -> String {
    let line = |item: &Value| {
        let why = item["keptAs"].as_str().or(item["mergeProof"].as_str()).unwrap();
        format!("{}:{why}", item["branch"].as_str().unwrap_or("-"))
    };
    Vec::from_iter(plan["candidates"].as_array().unwrap().iter().map(line)).join(" ")
}

#[test]
fn only_what_is_merged_and_left_alone_goes_and_each_comes_back() {
    let repo = base();
    let names = ["busy", "dirty", "done", "gone", "here", "hidden", "locked", "open", "release"];
    let [busy, dirty, done, _, here, hidden, _, open, _] = names.map(|name| repo.worktree(name));
    done.commit("a", "done\n");
    done.write(".env", "secret");
    open.commit("b", "open\n");
    dirty.write("notes", "mine");
    hidden.sh("git update-index --assume-unchanged b; echo mine > b");
    repo.sh(
        "git merge --squash done; git commit -m Squash; git branch old HEAD~; git branch ahead open
        git worktree lock ../trees/locked; rm -r ../trees/gone; git worktree add --detach ../trees/x
        git config branchme.protected 'rel*'",
    );
    let _sleeper = busy.occupy();

    let before = repo.state();
    let plan = plan(&here);
    assert_eq!(
        verdicts(&plan),
        "done:squash -:ancestry old:ancestry main:protected busy:in-use dirty:dirty gone:missing \
         here:in-use hidden:unsafe locked:locked open:unmerged release:protected"
    );
    assert_eq!(
        plan["candidates"][0]["reason"],
        "merged into main by squash; keeps for undo the ignored .env"
    );
    here.session().dry_run(PRUNE, carrying_out(&plan)).into_result().unwrap();
    before.assert_same(&repo.state());

    let pruned = here.ok(PRUNE, carrying_out(&plan));
    assert!(
        !done.has("")
            && !repo.has("../trees/x")
            && !repo.has_branch("done")
            && !repo.has_branch("old")
    );
    for removed in pruned["removed"].as_array().unwrap() {
        repo.ok("undo_operation", json!({ "operationId": removed["operationId"] }));
    }
    before.assert_same(&repo.state());
}

#[test]
fn a_plan_removes_nothing_that_changed_or_that_it_did_not_list() {
    let repo = base();
    let [edited, moved, same, was_dirty] =
        ["edited", "moved", "same", "was-dirty"].map(|name| repo.worktree(name));
    was_dirty.write("notes", "");
    let plan = plan(&repo);
    edited.write("notes", "mine");
    moved.commit("a", "moved\n");
    was_dirty.sh("rm notes; git branch later");

    let pruned = repo.call(PRUNE, carrying_out(&plan));
    let text = repo.sandbox.scrub(pruned.ok()["text"].as_str().unwrap());
    insta::assert_snapshot!(text.replace(pruned.operation_id(), "<id>"), @r#"
    Removed 1 of the plan's 3.
    - Spared worktree "/sandbox/trees/edited" and branch "edited": "it has 1 uncommitted change"
    - Spared worktree "/sandbox/trees/moved" and branch "moved": "it is not merged into main"
    - Removed worktree "/sandbox/trees/same" and branch "same" (operationId <id>)
    "#);
    assert!(
        edited.has("notes") && moved.has("a") && was_dirty.has("a") && repo.has_branch("later")
    );
    assert!(!same.has(""));
    assert_eq!(repo.ok(PRUNE, carrying_out(&plan))["removed"], json!([]));
}

#[test]
fn what_was_active_within_a_day_is_spared() {
    let repo = base();
    repo.worktree("fresh");
    repo.git(&["branch", "new"]);
    let after = |hours: u64| {
        let now = SystemTime::now() + Duration::from_secs(hours * 3600);
        let toolbox =
            repo.toolbox().with_environment(repo.sandbox.environment().with_clock(move || now));
        verdicts(
            &toolbox
                .blocking(&Default::default())
                .call(PRUNE, json!({}))
                .into_result()
                .unwrap()
                .details,
        )
    };
    assert_eq!(after(23), "main:protected fresh:young new:young");
    assert_eq!(after(25), "fresh:ancestry new:ancestry main:protected");
}

#[test]
fn a_merge_on_the_remote_counts_before_it_is_pulled() {
    let repo = base();
    let origin = Origin::of(&repo);
    repo.worktree("done").commit("new", "done\n");
    origin.advance("main", "other", "theirs\n");
    origin.advance("main", "new", "done\n");
    repo.git(&["fetch"]);
    repo.ok(PRUNE, carrying_out(&plan(&repo)));
    assert!(!repo.has_branch("done"));
}

#[test]
fn a_garbled_plan_and_a_read_only_policy_remove_nothing() {
    let repo = base();
    let tree = repo.worktree("done");
    let plan = plan(&repo);
    let id = plan["plan"].as_str().unwrap();
    for garbled in ["", "yes", &"0".repeat(64), &id[8..], &format!("{id}00000000"), "ééééééééé"]
    {
        repo.refuses("invalid_arguments", PRUNE, json!({ "expectedPlan": garbled }));
    }
    repo.refuses("invalid_arguments", PRUNE, json!({ "expectedPlan": id, "minAgeHours": 5 }));
    repo.refuses("invalid_arguments", PRUNE, json!({ "minAgeHours": -1 }));

    let reader =
        repo.toolbox().with_policy(Policy::default().read_only()).blocking(&Default::default());
    Outcome(json!(reader.call(PRUNE, json!({})))).ok();
    Outcome(json!(reader.call(PRUNE, carrying_out(&plan)))).error("policy_denied");
    assert!(tree.has("a"));
}

#[test]
fn an_ignored_file_goes_only_if_the_plan_named_it() {
    let repo = base();
    repo.git(&["branch", "develop"]);
    let (tree, early) = (repo.worktree("done"), plan(&repo));
    tree.write("results.log", "precious");
    assert_eq!(repo.ok(PRUNE, carrying_out(&early))["removed"], json!([]));
    let late = plan(&repo);
    assert_eq!(verdicts(&late), "done:ancestry main:protected develop:protected");
    assert!(
        late["candidates"][0]["reason"]
            .as_str()
            .unwrap()
            .ends_with("for undo the ignored results.log")
    );
    assert_eq!(repo.call(PRUNE, carrying_out(&late)).ok()["undo"], "full");
}

#[test]
fn a_plan_starts_no_process_for_unmerged_branches_even_where_a_clock_was_wrong() {
    let repo = base();
    repo.sh(r#"for n in $(seq 5); do
            git switch -c open-$n main; sed -i ${n}s/.*/open/ a; git commit -am Open
        done; git switch main
        for day in 05 03 06; do echo $day >> a; GIT_COMMITTER_DATE=2026-01-${day}T00:00Z git commit -am On; done"#);
    let plan =
        || assert_eq!(repo.session().plan_prune(Default::default()).unwrap().candidates.len(), 1);
    assert_eq!(repo.count_gits(plan), 0);
}
