//! Kills real processes at every step of every operation, and recovers.

use std::fs;

use branchme_tests::{Dir, Outcome, State, json, wait_until};
use camino::Utf8PathBuf;

use crate::scenarios::{self, Call, for_each_scenario};

/// Whether the call was killed before it could answer.
pub fn is_killed(repo: &Dir, (tool, arguments): &Call, at_step: usize) -> bool {
    let mut caller = repo.command(env!("CARGO_BIN_EXE_crashing-caller"));
    let output =
        caller.args([&at_step.to_string(), *tool, &arguments.to_string()]).output().unwrap();
    if output.status.success() {
        Outcome(serde_json::from_slice(&output.stdout).unwrap()).ok();
    }
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    !output.status.success()
}

/// Where Herdr's stand-in and Graphite keep what no undo reaches.
const OUTSIDE_RECORDS: [&str; 2] = ["home/herdr.json", "repo/.git/.graphite_metadata.db"];

/// A scenario with the states before and after its call.
struct Rig {
    repo: Dir,
    call: Call,
    before: State,
    after: State,
    outside_records: Vec<(Utf8PathBuf, Vec<u8>)>,
}

impl Rig {
    fn new(repo: Dir, scenario: fn(&Dir) -> Call) -> Self {
        let call = scenario(&repo);
        let before = repo.state();
        let files = OUTSIDE_RECORDS.map(|name| repo.sandbox.path(name)).into_iter();
        let outside_records =
            files.filter_map(|file| Some((file.clone(), fs::read(file).ok()?))).collect();
        let done = repo.call(call.0, call.1.clone());
        let after = repo.state();
        repo.undo(&done);
        let rig = Self { repo, call, before, after, outside_records };
        rig.rewind_outside_records();
        rig
    }

    /// After an undo, a user would reopen the workspace or run `gt track`.
    fn rewind_outside_records(&self) {
        for (file, content) in &self.outside_records {
            fs::write(file, content).unwrap();
        }
    }

    /// Repeats the call as an agent would, then undoes it for the next round.
    fn recover(&self) {
        let (repo, (tool, arguments)) = (&self.repo, &self.call);
        let mut repeated = repo.call(tool, arguments.clone());
        // A prune reports the refusal of each removal, and goes on.
        if let Some(skipped) = repeated.0["details"]["skipped"].get(0) {
            repeated = Outcome(skipped.clone());
        }
        if repeated.0["error"]["code"] == "interrupted" {
            assert!(repo.session().context().contains(repeated.operation_id()));
            repo.undo(&repeated);
            without_tracking_refs(&self.before).assert_same(&without_tracking_refs(&repo.state()));
            self.rewind_outside_records();
            repo.ok(tool, arguments.clone());
        }
        self.after.assert_same(&repo.state());
        assert!(!repo.session().context().contains("Interrupted"), "{repeated:?}");

        if without_tracking_refs(&self.before) != without_tracking_refs(&self.after) {
            let last = &repo.ok("list_operations", json!({ "limit": 1 }))["operations"][0];
            repo.ok("undo_operation", json!({ "operationId": last["operationId"] }));
        }
        self.rewind_tracking_refs();
        self.rewind_outside_records();
        self.before.assert_same(&repo.state());
    }

    fn rewind_tracking_refs(&self) {
        for (name, _) in self.after.0.difference(&self.before.0).filter_map(tracking_ref) {
            self.repo.git(&["update-ref", "--no-deref", "-d", name]);
        }
        for (name, id) in self.before.0.difference(&self.after.0).filter_map(tracking_ref) {
            self.repo.git(&["update-ref", name, id]);
        }
    }
}

/// The name and commit, if `fact` is about a remote-tracking ref.
fn tracking_ref(fact: &impl AsRef<str>) -> Option<(&str, &str)> {
    let (name, id) = fact.as_ref().strip_prefix("ref: ")?.trim_end().split_once(' ')?;
    name.starts_with("refs/remotes/").then_some((name, id))
}

/// Those may keep what a killed fetch brought.
fn without_tracking_refs(state: &State) -> State {
    State(state.0.iter().filter(|fact| tracking_ref(fact).is_none()).cloned().collect())
}

pub fn kill_at_each_step(scenario: fn(&Dir) -> Call) {
    let rig = Rig::new(Dir::repo(), scenario);
    let mut step = 1;
    while is_killed(&rig.repo, &rig.call, step) {
        eprintln!("killed at step {step}");
        rig.recover();
        step += 1;
    }
    assert!(step > 6, "lock, plan, record, apply, verify and finish are steps");
    rig.repo.git(&["fsck", "--strict"]);
}

mod recovers_from_a_kill_at_each_step {
    use super::*;

    for_each_scenario!(kill_at_each_step);
}

/// Each removal is an entry of its own, so a kill can fall between two of them.
#[test]
fn a_killed_prune_of_several_is_finished_by_its_plan_and_undone_one_by_one() {
    let repo = Dir::repo();
    scenarios::prune_a_worktree(&repo);
    repo.worktree("idle").write(".env", "SECRET=3\n");
    let (call, before) = (scenarios::prune(&repo), repo.state());
    let mut step = 1;
    while is_killed(&repo, &call, step) {
        eprintln!("killed at step {step}");
        if let Some(skipped) = repo.ok(call.0, call.1.clone())["skipped"].get(0) {
            assert_eq!(skipped["error"]["code"], "interrupted", "{skipped:#}");
            let id = &skipped["error"]["facts"]["operationId"];
            repo.ok("undo_operation", json!({ "operationId": id }));
            repo.ok(call.0, call.1.clone());
        }
        assert_eq!(repo.git(&["branch", "--format=%(refname:short)"]), "main");
        assert!(!repo.has("../trees/topic") && !repo.has("../trees/idle"));
        assert!(!repo.session().context().contains("Interrupted"));

        let listed = repo.ok("list_operations", json!({ "limit": 4 }));
        let removals = listed["operations"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| entry["tool"] == call.0 && entry["status"] != "rolled-back");
        for removal in removals.take(2) {
            repo.ok("undo_operation", json!({ "operationId": removal["operationId"] }));
        }
        before.assert_same(&repo.state());
        step += 1;
    }
    assert!(step > 12, "each removal has six steps or more");
}

/// Has every hook and a checkout filter count down the file `fuse`, and run `blow` at zero.
pub fn wire(repo: &Dir, blow: &str) {
    let fuse = repo.sandbox.path("fuse");
    let body = format!(
        r#"[ -n "$BRANCHME_PARENT_CALLS" ] && [ -e {fuse} ] || exit 0
        caller=${{BRANCHME_PARENT_CALLS%%-*}}; read -r left < {fuse}
        if [ "$left" -gt 1 ]; then echo $((left - 1)) > {fuse}; else rm {fuse}; {blow}; fi"#
    );
    let script = repo.write_script("../burn", &body);
    for hook in [
        "post-checkout",
        "pre-merge-commit",
        "pre-commit",
        "post-commit",
        "post-merge",
        "pre-rebase",
    ] {
        repo.hook(hook, script.as_str());
    }
    repo.hook(
        "reference-transaction",
        &format!(r#"cat > /dev/null; [ "$1" != prepared ] || {script}"#),
    );
    repo.write(".git/info/attributes", "a.txt filter=burn\nREADME.md filter=burn\n");
    repo.git(&["config", "filter.burn.smudge", &format!("{script}; cat")]);
}

fn kill_inside_git(scenario: fn(&Dir) -> Call, blow: &str) {
    let repo = Dir::repo();
    wire(&repo, blow);
    let rig = Rig::new(repo, scenario);
    for count in 1.. {
        fs::write(rig.repo.sandbox.path("fuse"), format!("{count}\n")).unwrap();
        if !is_killed(&rig.repo, &rig.call, usize::MAX) {
            let runs_no_hook = [
                "remove_worktree",
                "stage_changes",
                "unstage_changes",
                "add_remote",
                "set_upstream",
            ];
            // A kept worktree comes back by a rename, which runs no filter.
            let last = rig.repo.ok("list_operations", json!({ "limit": 1 })).to_string();
            let only_renames = last.contains("(remove_worktree)");
            assert!(count > 1 || only_renames || runs_no_hook.contains(&rig.call.0));
            break;
        }
        eprintln!("killed in hook or filter number {count}");
        rig.recover();
    }
    rig.repo.git(&["fsck", "--strict"]);
}

pub fn kill_caller_inside_git(scenario: fn(&Dir) -> Call) {
    kill_inside_git(scenario, r#"kill -9 "$caller"; sleep 0.05; echo still talking >&2"#);
}

mod recovers_when_git_outlives_its_caller {
    use super::*;

    for_each_scenario!(kill_caller_inside_git);
}

pub fn kill_caller_and_git(scenario: fn(&Dir) -> Call) {
    // The runner gives Git a process group of its own, which is all that 0 names.
    kill_inside_git(scenario, r#"kill -9 "$caller" 0"#);
}

mod recovers_when_git_is_killed_too {
    use super::*;

    for_each_scenario!(kill_caller_and_git);
}

/// Kills caller and Git in the hook or filter with this number.
pub fn crash(repo: &Dir, scenario: fn(&Dir) -> Call, count: usize) -> Call {
    wire(repo, r#"kill -9 "$caller" 0"#);
    let call = scenario(repo);
    fs::write(repo.sandbox.path("fuse"), format!("{count}\n")).unwrap();
    assert!(is_killed(repo, &call, usize::MAX));
    call
}

/// Kills the caller of a removal just before Git starts.
fn crash_before_removal(repo: &Dir) -> Call {
    let call = scenarios::remove_dirty_worktree(repo);
    assert!(is_killed(repo, &call, 4));
    call
}

#[test]
fn edits_after_a_crash_are_not_taken_for_its_doing() {
    let repo = Dir::repo();
    crash_before_removal(&repo);
    let tree = repo.sandbox.dir("trees/fix");
    tree.write("README.md", "written after the crash\n");
    tree.ok("create_branch", json!({ "branchName": "next" }));
    assert_eq!(tree.read("README.md"), "written after the crash\n");
}

#[test]
fn files_put_in_a_half_made_worktree_are_saved_by_the_rollback() {
    let repo = Dir::repo();
    wire(&repo, r#"kill -9 "$caller" 0"#);
    let (tool, arguments) = scenarios::create_worktree(&repo);
    repo.hook("reference-transaction", "true");
    fs::write(repo.sandbox.path("fuse"), "1\n").unwrap();
    assert!(is_killed(&repo, &(tool, arguments.clone()), usize::MAX));
    let tree = repo.sandbox.dir("trees/fix");
    tree.write("mine.txt", "precious\n");

    let refused = repo.call(tool, arguments);
    refused.error("interrupted");
    let rolled_back = repo.undo(&refused);
    assert!(!tree.path.exists() && !repo.has_branch("fix"));
    repo.undo(&rolled_back);
    assert_eq!(tree.read("mine.txt"), "precious\n");
}

#[test]
fn a_commit_made_after_a_crash_is_never_rolled_back() {
    let repo = Dir::repo();
    let call = scenarios::merge_commit(&repo);
    assert!(is_killed(&repo, &call, 4));
    let commit = repo.commit("later.txt", "by hand\n");
    let id = repo.ok("branch_status", json!({}))["interrupted"][0]["operationId"].clone();
    repo.refuses("not_undoable", "undo_operation", json!({ "operationId": id }));
    repo.ok(call.0, call.1);
    assert_eq!(repo.rev("HEAD^"), commit);
}

#[test]
fn a_crash_in_one_worktree_stops_no_other() {
    let repo = Dir::repo();
    let other = repo.worktree("other");
    let (tool, arguments) = crash(&repo, scenarios::change_branch, 1);
    repo.call(tool, arguments).error("interrupted");
    other.ok("create_branch", json!({ "branchName": "fine" }));
}

#[test]
fn a_lock_file_from_before_the_crash_is_not_ours_to_delete() {
    let repo = Dir::repo();
    let (tool, arguments) = crash(&repo, scenarios::change_branch, 1);
    let foreign = repo.common_dir().join("packed-refs.lock");
    fs::File::create(&foreign).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    repo.undo(&repo.call(tool, arguments));
    assert!(foreign.exists() && !repo.has(".git/index.lock"));
}

#[test]
fn the_git_of_a_killed_caller_keeps_its_lock() {
    let repo = Dir::repo();
    let (go, done) = (repo.sandbox.path("go"), repo.sandbox.path("done"));
    let (tool, arguments) = scenarios::merge_commit(&repo);
    let wait = format!(
        r#"kill -9 "${{BRANCHME_PARENT_CALLS%%-*}}"; until [ -e {go} ] || [ ! -d {} ]; do sleep 0.02; done"#,
        repo.path
    );
    repo.hook("pre-merge-commit", &wait);
    repo.hook("post-merge", &format!("touch {done}"));
    repo.git(&["config", "branchme.lockWaitSeconds", "0"]);
    assert!(is_killed(&repo, &(tool, arguments.clone()), usize::MAX));

    assert_eq!(repo.call(tool, arguments.clone()).error("busy")["facts"]["holder"]["tool"], tool);
    assert!(!repo.session().context().contains("Interrupted"));
    fs::write(go, "").unwrap();
    wait_until("the merge is committed", || done.exists());
    repo.git(&["config", "--unset", "branchme.lockWaitSeconds"]);
    assert_eq!(repo.ok(tool, arguments)["status"], "already_integrated");
}
