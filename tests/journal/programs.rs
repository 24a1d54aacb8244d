//! Undo and crash recovery of the tools that work through another program: Herdr and Graphite.
//!
//! No undo reaches Herdr's workspaces or Graphite's record of parents, so theirs is partial.

use branchme_tests::{Dir, json};

use crate::crash::{is_killed, kill_at_each_step, kill_caller_and_git, kill_caller_inside_git};
use crate::scenarios::{Call, graphite};

/// Makes a module of tests, each of which hands the scenario of its name to `$check`.
macro_rules! cases {
    ($module:ident, $check:ident, herdr: $($name:ident),*) => {
        mod $module {
            $(#[test]
            fn $name() {
                super::$check(crate::scenarios::herdr::$name);
            })*
        }
    };
    ($module:ident, $check:ident, graphite: $($name:ident),*) => {
        mod $module {
            $(#[test]
            #[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
            fn $name() {
                super::$check(crate::scenarios::graphite::$name);
            })*
        }
    };
}

fn undo_and_redo(scenario: fn(&Dir) -> Call) {
    let repo = Dir::repo();
    // Here each operation leaves a process of `gt` behind, as it does for a user.
    repo.sandbox.set_env("KEEP_GT_LOG_CLEANER", 1);
    // Only our own pins may keep a commit.
    repo.git(&["config", "core.logAllRefUpdates", "false"]);
    let (tool, arguments) = scenario(&repo);
    let before = repo.state();
    let is_checkout = arguments["operation"] == "checkout";
    let done = repo.call(tool, arguments);
    assert_eq!(done.ok()["undo"], if is_checkout { "full" } else { "partial" });
    let after = repo.state();
    assert_ne!(before, after);

    repo.git(&["gc", "--quiet", "--prune=now"]);
    let undone = repo.undo(&done);
    before.assert_same(&repo.state());
    repo.git(&["gc", "--quiet", "--prune=now"]);
    repo.undo(&undone);
    after.assert_same(&repo.state());
    repo.git(&["fsck", "--strict"]);
}

cases!(herdr_is_undone_and_redone_after_gc, undo_and_redo,
    herdr: create, create_at_a_path, remove, remove_dirty);
cases!(herdr_recovers_from_a_kill_at_each_step, kill_at_each_step,
    herdr: create, create_at_a_path, remove, remove_dirty);
// A removal runs no hook or filter.
cases!(herdr_recovers_when_it_outlives_its_caller, kill_caller_inside_git,
    herdr: create, create_at_a_path);
cases!(herdr_recovers_when_it_is_killed_too, kill_caller_and_git,
    herdr: create, create_at_a_path);

cases!(graphite_is_undone_and_redone_after_gc, undo_and_redo,
    graphite: checkout, create, modify_commit, modify_amend, squash, fold, rename, move_onto,
    restack, delete, delete_the_top);
// Each call starts `gt` three times, so only one operation of each kind is killed.
cases!(graphite_recovers_from_a_kill_at_each_step, kill_at_each_step,
    graphite: create, restack, delete);
cases!(graphite_recovers_when_it_outlives_its_caller, kill_caller_inside_git,
    graphite: amend_the_top, modify_amend, delete_the_top);
cases!(graphite_recovers_when_it_is_killed_too, kill_caller_and_git,
    graphite: checkout, create, restack);
cases!(graphite_can_abort_after_a_kill_at_each_step, kill_and_abort, graphite: halting_restack);

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn graphite_leaves_no_entry_for_a_restack_or_move_with_nothing_to_do() {
    let repo = Dir::repo();
    graphite::stack(&repo, "b");
    for arguments in [
        json!({ "operation": "restack", "branch": "b" }),
        json!({ "operation": "move", "source": "b", "onto": "a" }),
    ] {
        repo.ok(graphite::TOOL, arguments);
    }
    assert_eq!(repo.ok("list_operations", json!({}))["operations"], json!([]));
}

/// A halt is taken back with `abort`, which a kill must not put out of reach.
fn kill_and_abort(scenario: fn(&Dir) -> Call) {
    let repo = Dir::repo();
    let call = scenario(&repo);
    let (before, mut halts) = (repo.state(), 0);
    for step in 1.. {
        let was_killed = is_killed(&repo, &call, step);
        if repo.state().is_paused_in(&repo) {
            repo.ok(call.0, json!({ "operation": "abort" }));
            halts += 1;
        }
        before.assert_same(&repo.state());
        if !was_killed {
            break;
        }
    }
    assert!(halts > 1, "no kill came after the halt");
}
