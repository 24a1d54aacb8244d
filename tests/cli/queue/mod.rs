//! The merge queue.

mod gate;
mod processes;
mod property;
mod squashing;

use branchme_tests::{Dir, Value, json};

use crate::support::Cli;

/// It fails on a file called `bad…`, and logs each commit that it is run on.
const CHECK: &str = r#"git rev-parse HEAD >> "$HOME/checked"; ! ls bad* 2>/dev/null"#;

fn project() -> Dir {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.check", CHECK]);
    repo
}

/// Makes a branch that writes its name to each of `files`, and has no worktree.
fn branch(repo: &Dir, name: &str, files: &[&str]) {
    let writes = String::from_iter(files.iter().map(|file| format!("echo {name} > {file}; ")));
    repo.sh(&format!(
        "git switch -qc {name} main; {writes} git add -A; git commit -qm {name}; git switch -q main"
    ));
}

fn checks(repo: &Dir) -> usize {
    if repo.has("../home/checked") { repo.read("../home/checked").lines().count() } else { 0 }
}

fn land(repo: &Dir, sources: &[&str]) -> Value {
    repo.ok("integrate_branches", json!({ "sourceBranches": sources }))
}

fn statuses(details: &Value) -> Vec<&str> {
    details["results"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap()).collect()
}

#[test]
fn six_green_branches_cost_one_check_and_one_undo_takes_them_back() {
    let (repo, names) = (project(), ["a", "b", "c", "d", "e", "f"]);
    names.iter().for_each(|name| branch(&repo, name, &[name]));
    let before = repo.write("README.md", "the user's edit\n").state();
    let done = repo.call("integrate_branches", json!({ "sourceBranches": names }));
    assert_eq!(statuses(&done.ok()["details"]), ["merged"; 6]);
    assert_eq!(repo.read("../home/checked"), format!("{}\n", repo.rev("main")));
    assert!(names.iter().all(|name| repo.has(name)));
    assert_eq!(repo.git(&["status", "--porcelain"]), " M README.md");
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
fn people_see_what_landed_and_why_the_rest_did_not() {
    let repo = Dir::repo();
    for (name, file) in
        [("login", "shared"), ("search", "search"), ("billing", "bad"), ("theme", "shared")]
    {
        repo.worktree(name).commit(file, name);
    }
    let tips = repo.git(&["rev-parse", "billing", "theme"]);
    let check = "test ! -f bad || { echo 'FAIL https://me:s3cretpassword@example.com'; exit 7; }";
    let run = repo.branchme(&["merge", "login", "search", "billing", "theme", "--check", check]);
    insta::assert_snapshot!(run, @r#"
    out| BRANCH   RESULT
    out| login    merged
    out| search   merged
    out| billing  check failed
    out| theme    conflict      shared
    err| Checking main with login, search, billing
    err|   failed
    err| Checking main with nothing merged
    err|   passed
    err| Checking main with login
    err|   passed
    err| Checking main with login, search
    err|   passed
    err| 
    err| With billing, the check "test ! -f bad || { echo 'FAIL https://[REDACTED]@example.com'; exit 7; }" exited with 7
    err| FAIL https://[REDACTED]@example.com
    err| 
    err| 2 of 4 landed on main, after 4 checks
    err| hint: to meet the conflict or the failing check in its own worktree, with all that has landed, run:
    err|   branchme -C /sandbox/trees/billing sync --keep-conflicts
    err|   branchme -C /sandbox/trees/theme sync --keep-conflicts
    exit 3
    "#);
    assert_eq!(repo.git(&["rev-parse", "billing", "theme"]), tips);
    assert!(repo.has("search") && !repo.has("bad"));
    repo.follow(&run);
    assert_eq!(repo.sandbox.dir("trees/theme").rev("MERGE_HEAD"), repo.rev("main"));
    repo.sandbox.dir("trees/billing").branchme(&["sync", "--keep-conflicts"]).exits(0);
    repo.branchme(&["merge", "billing", "--check", check]).exits(1);
    repo.branchme(&["merge", "login", "search"]).exits(0);
}

#[test]
fn one_bad_branch_among_sixteen_costs_at_most_ten_checks() {
    let repo = project();
    let names = Vec::from_iter((0..15).map(|number| format!("good-{number}")));
    names.iter().for_each(|name| branch(&repo, name, &[name]));
    branch(&repo, "bad", &["bad"]);
    for position in [0, 9, 15] {
        let mut sources = names.clone();
        sources.insert(position, "bad".into());
        let done = repo.call("integrate_branches", json!({ "sourceBranches": sources }));
        let details = &done.ok()["details"];
        let mut expected = ["merged"; 16];
        expected[position] = "check_failed";
        assert_eq!(statuses(details), expected);
        assert!(checks(&repo) <= 10 && details["checks"] == checks(&repo), "{details}");
        repo.write("../home/checked", "").undo(&done);
    }
}

#[test]
fn the_order_lets_the_most_land() {
    let repo = project();
    branch(&repo, "wide", &["one", "two"]);
    branch(&repo, "first", &["one"]);
    branch(&repo, "second", &["two"]);
    let details = land(&repo, &["wide", "first", "second"]);
    assert_eq!(statuses(&details), ["conflict", "merged", "merged"]);
    assert_eq!((&details["results"][0]["paths"], checks(&repo)), (&json!(["one", "two"]), 1));
}

#[test]
fn a_branch_lands_once_its_rival_has_failed_or_what_it_needs_has_landed() {
    let repo = project();
    repo.git(&[
        "config",
        "branchme.check",
        "test ! -f bad && { test ! -f user || test -f library; }",
    ]);
    branch(&repo, "user", &["user"]);
    branch(&repo, "bad", &["bad", "shared"]);
    branch(&repo, "rival", &["shared"]);
    branch(&repo, "library", &["library"]);
    let details = land(&repo, &["user", "bad", "rival", "library"]);
    assert_eq!(statuses(&details), ["merged", "conflict", "merged", "merged"]);
}

#[test]
fn a_target_that_fails_by_itself_gets_no_branch_blamed_and_can_be_mended() {
    let repo = project();
    repo.commit("bad", "");
    branch(&repo, "a", &["a"]);
    branch(&repo, "b", &["b"]);
    repo.sh("git switch -qc mend; git rm -q bad; git commit -qm Mend; git switch -q main");
    let before = repo.state();
    let run = repo.branchme(&["merge", "a", "b", "--json"]).exits(1);
    let details = run.envelope().0["details"].take();
    assert_eq!((statuses(&details), checks(&repo)), (vec!["skipped"; 2], 2));
    assert!(details["targetFailure"].as_str().unwrap().ends_with("bad"), "{details}");
    before.assert_same(&repo.state());
    repo.branchme(&["merge", "mend"]).exits(0);
}

#[test]
fn a_stack_is_squashed_parent_first_and_removed() {
    let repo = project();
    let parent = repo.sandbox.dir(repo.branchme(&["new", "parent"]).exits(0).stdout.trim());
    parent.commit("file", "one\n");
    parent.sh("echo two > file; git commit -qam 'Second step' -m 'BREAKING CHANGE: two'");
    let child = repo.sandbox.dir(parent.branchme(&["new", "child"]).exits(0).stdout.trim());
    child.sh("echo three > file; git commit -qam Child --author 'Other <other@example.com>'");
    let dirty = repo.worktree("dirty");
    dirty.commit("other", "other\n");
    let before = dirty.write("notes", "unsaved\n").state();

    let run =
        child.branchme(&["merge", "child", "parent", "dirty", "--squash", "--remove"]).exits(0);
    assert!(run.stdout.contains("kept:") && run.stderr.contains("this folder is gone"), "{run}");
    assert_eq!(repo.read("file"), "three\n");
    assert_eq!(
        repo.git(&["log", "-3", "--format=%an: %s"])
            .replace(&repo.git(&["log", "-1", "--format=%an", "dirty"]), "Us"),
        "Other: Child\nUs: Write other\nUs: Write file"
    );
    assert!(repo.git(&["log", "-1", "--format=%b", "main~2"]).contains("BREAKING CHANGE: two"));
    assert_eq!(repo.git(&["branch", "--format=%(refname:short)"]), "dirty\nmain");
    assert!(!parent.has("") && !child.has("") && dirty.has("notes"));
    assert_eq!(statuses(&land(&repo, &["dirty"])), ["merged"]);
    repo.branchme(&["undo"]).exits(0);
    before.assert_same(&repo.state());
}

#[test]
fn the_child_of_a_failing_parent_is_not_blamed() {
    let repo = project();
    branch(&repo, "parent", &["bad"]);
    repo.sh("git switch -qc child parent; echo 1 > child; git add -A; git commit -qm Child; git switch -q main");
    branch(&repo, "other", &["other"]);
    assert_eq!(
        statuses(&land(&repo, &["child", "parent", "other"])),
        ["skipped", "check_failed", "merged"]
    );
}

#[test]
fn all_takes_the_finished_branches_and_says_why_not_the_others() {
    let repo = project();
    let [done, dirty, busy, _empty] =
        ["done", "dirty", "busy", "empty"].map(|name| repo.worktree(name));
    for tree in [&done, &dirty, &busy] {
        tree.commit(tree.path.file_name().unwrap(), "work\n");
    }
    let stacked = repo.sandbox.dir(dirty.branchme(&["new", "stacked"]).exits(0).stdout.trim());
    stacked.commit("stacked", "work\n");
    dirty.write("notes", "unsaved\n");
    let occupant = busy.occupy();
    let run = repo.branchme(&["merge", "--all"]).exits(0);
    for words in [
        "busy: sleep",
        "dirty: it has 1 uncommitted",
        "stacked on dirty",
        "About to merge done into main",
    ] {
        assert!(run.stderr.contains(words), "{words}: {run}");
    }
    assert_eq!(repo.rev("main"), repo.rev("done"));
    assert!(repo.branchme(&["merge", "--all"]).exits(1).stderr.contains("no branch is ready"));
    drop(occupant);
}

#[test]
fn an_edit_in_the_targets_checkout_holds_up_only_the_branch_that_it_is_in_the_way_of() {
    let repo = project();
    branch(&repo, "docs", &["README.md"]);
    branch(&repo, "adds", &["notes"]);
    branch(&repo, "free", &["free"]);
    repo.write("README.md", "mine\n").write("notes", "mine\n");
    assert_eq!(statuses(&land(&repo, &["docs", "adds", "free"])), ["skipped", "skipped", "merged"]);
    assert_eq!([repo.read("README.md"), repo.read("notes")], ["mine\n"; 2]);
}

#[test]
fn a_target_without_a_worktree_moves_and_a_protected_one_is_not_even_checked() {
    let repo = project();
    branch(&repo, "a", &["a"]);
    repo.git(&["branch", "release"]);
    repo.git(&["config", "branchme.protected", "main"]);
    repo.refuses("protected_branch", "integrate_branches", json!({ "sourceBranches": ["a"] }));
    repo.refuses("branch_not_found", "integrate_branches", json!({ "sourceBranches": ["a", "b"] }));
    repo.refuses("invalid_arguments", "integrate_branches", json!({ "sourceBranches": [] }));
    repo.refuses(
        "invalid_arguments",
        "integrate_branches",
        json!({ "sourceBranches": ["a"], "check": "true" }),
    );
    assert_eq!(checks(&repo), 0);
    repo.ok("integrate_branches", json!({ "sourceBranches": ["a"], "targetBranch": "release" }));
    assert_eq!((repo.rev("release"), checks(&repo)), (repo.rev("a"), 1));
}

#[test]
fn hooks_judge_each_merge() {
    let repo = project();
    ["a", "b", "c"].iter().for_each(|name| branch(&repo, name, &[name]));
    repo.hook(
        "commit-msg",
        r#"! grep -q "'b'" "$1" || { echo not b; exit 1; }; echo Trailer >> "$1""#,
    );
    let details = land(&repo, &["a", "b", "c"]);
    assert_eq!(statuses(&details), ["merged", "skipped", "merged"]);
    assert!(details["results"][1]["reason"].as_str().unwrap().contains("not b"));
    assert!(repo.git(&["log", "-1", "--format=%B"]).contains("Trailer"));
}

#[test]
fn its_worktree_is_provisioned_kept_warm_and_seen_by_nobody() {
    let repo = Dir::repo();
    repo.write(".worktreeinclude", ".env\n").commit("a", "");
    repo.write(".env", "first");
    repo.git(&["config", "branchme.setup", "mkdir -p build; echo setup >> build/log"]);
    let check = r#"echo "$(cat .env) $BRANCHME_BRANCH" >> build/log; cp build/log "$HOME"; test ! -f litter; touch litter; echo x > a"#;
    repo.git(&["config", "branchme.check", check]);
    for name in ["one", "two"] {
        branch(&repo, name, &[name]);
        assert_eq!(statuses(&land(&repo, &[name])), ["merged"]);
        repo.write(".env", "second");
    }
    assert_eq!(repo.read("../home/log"), "setup\nfirst main\nsecond main\n");
    assert_eq!(repo.git(&["show", "main:a"]), "");
    for command in [
        &["list"][..],
        &["list", "--json"],
        &["prune"],
        &["call", "list_worktrees"],
        &["context"],
        &["doctor"],
    ] {
        let run = repo.branchme(command);
        assert!(!run.to_string().contains("merge-queue"), "{run}");
    }

    // It is made anew after its folder was deleted, and after the repository has moved.
    repo.sandbox.dir("").sh("rm -rf repo.worktrees");
    branch(&repo, "three", &["three"]);
    assert_eq!(statuses(&land(&repo, &["three"])), ["merged"]);
    repo.sandbox.dir("").sh("mkdir moved; mv repo repo.worktrees moved");
    let repo = repo.sandbox.dir("moved/repo");
    branch(&repo, "four", &["four"]);
    assert_eq!(statuses(&land(&repo, &["four"])), ["merged"]);
}

#[test]
fn what_a_parent_has_dropped_does_not_land_through_its_child() {
    let repo = project();
    let parent = repo.sandbox.dir(repo.branchme(&["new", "parent"]).exits(0).stdout.trim());
    parent.write("dropped", "").commit("kept", "");
    let child = repo.sandbox.dir(parent.branchme(&["new", "child"]).exits(0).stdout.trim());
    child.commit("child", "");
    parent.sh("git rm -q dropped; git commit -q --amend --no-edit");
    assert_eq!(statuses(&land(&repo, &["parent", "child"])), ["merged", "skipped"]);
    child.branchme(&["sync"]).exits(0);
    assert_eq!(statuses(&land(&repo, &["child"])), ["merged"]);
    assert!(repo.has("child") && !repo.has("dropped"));
}

#[test]
fn the_hint_brings_in_a_target_that_is_not_the_base() {
    let repo = project();
    repo.git(&["branch", "release"]);
    let [_, second] = ["a", "b"].map(|name| {
        let tree = repo.worktree(name);
        tree.commit("shared", name);
        tree
    });
    repo.follow(&repo.branchme(&["merge", "a", "b", "--into", "release"]).exits(3));
    assert_eq!(second.rev("MERGE_HEAD"), repo.rev("release"));
    second.git(&["merge", "--abort"]);

    let call = json!({ "sourceBranches": ["b"], "targetBranch": "release" });
    let text = repo.call("integrate_branches", call).0["text"].to_string();
    assert!(text.contains("call integrate_branch with sourceBranch"), "{text}");
    let call = json!({ "sourceBranch": "release", "targetBranch": "b", "keepConflicts": true });
    assert_eq!(second.ok("integrate_branch", call)["status"], "conflict_kept");
}

#[test]
fn a_removal_takes_ignored_files_along_and_spares_a_worktree_that_is_in_use() {
    let repo = project();
    repo.commit(".gitignore", ".env.local\n");
    let [done, busy] = ["done", "busy"].map(|name| {
        let tree = repo.worktree(name);
        tree.write(".env.local", name).commit(name, name);
        tree
    });
    let mut agent = busy.command("sleep").arg("600").spawn().unwrap();
    let run = repo.branchme(&["merge", "done", "busy", "--remove"]);
    agent.kill().and_then(|()| agent.wait()).unwrap();
    assert!(run.stdout.contains("kept: sleep (process") && busy.has(".env.local"), "{run}");
    assert!(run.stderr.contains("the ignored .env.local went with") && !done.has(""), "{run}");
    repo.branchme(&["undo"]).exits(0);
    assert_eq!(done.read(".env.local"), "done");
}

#[test]
fn a_copy_goes_from_the_queues_worktree_with_its_original() {
    let repo = project();
    repo.write(".worktreeinclude", "bad.env\n").commit(".gitignore", "bad.env\n");
    branch(&repo, "a", &["a"]);
    assert_eq!(statuses(&land(repo.write("bad.env", "1\n"), &["a"])), ["skipped"]);
    repo.sh("rm bad.env");
    assert_eq!(statuses(&land(&repo, &["a"])), ["merged"]);
}
