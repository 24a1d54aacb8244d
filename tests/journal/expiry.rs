use std::time::{Duration, SystemTime};

use branchme_core::ops::Expire;
use branchme_core::{Cancel, Session};
use branchme_tests::{Dir, json};

use crate::scenarios;

pub fn days_later(repo: &Dir, days: u64) -> Session {
    let clock = move || SystemTime::now() + Duration::from_secs(days * 24 * 60 * 60);
    repo.toolbox()
        .with_environment(repo.sandbox.environment().with_clock(clock))
        .blocking(&Cancel::default())
}

fn tools_in_journal(repo: &Dir) -> Vec<String> {
    let listed = repo.ok("list_operations", json!({}));
    listed["operations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["tool"].as_str().unwrap().to_owned())
        .collect()
}

/// How many stored files and kept worktrees there are.
fn held(repo: &Dir) -> [usize; 2] {
    ["store", "kept"].map(|folder| {
        let walk = walkdir::WalkDir::new(repo.common_dir().join("branchme").join(folder));
        walk.min_depth(2).max_depth(2).into_iter().flatten().count()
    })
}

/// Discards `content` as an edit of the README.
fn discard(repo: &Dir, content: &str) -> branchme_tests::Outcome {
    repo.write("README.md", content);
    let mut arguments =
        scenarios::expecting(repo, json!({ "paths": ["README.md"], "preview": true }));
    arguments["expectedFiles"] =
        repo.ok("restore_paths", arguments.clone())["expectedFiles"].clone();
    (arguments["preview"], arguments["discardChanges"]) = (json!(false), json!(true));
    let done = repo.call("restore_paths", arguments);
    done.ok();
    done
}

#[test]
fn old_entries_go_in_passing_with_their_files_and_pins() {
    let repo = Dir::repo();
    for (tool, arguments) in
        [scenarios::remove_dirty_worktree(&repo), scenarios::retire_branch(&repo)]
    {
        repo.ok(tool, arguments);
    }
    let pins = || repo.read(".git/logs/refs/branchme/keep");
    assert_eq!(days_later(&repo, 13).run(&Expire::default()).unwrap().outcome.kept, 2);
    assert!(held(&repo).iter().all(|count| *count > 0) && !pins().is_empty());

    days_later(&repo, 15)
        .call("create_branch", json!({ "branchName": "next" }))
        .into_result()
        .unwrap();
    assert_eq!(tools_in_journal(&repo), ["create_branch"]);
    assert!(held(&repo) == [0, 0] && pins().is_empty());
}

#[test]
fn expiry_keeps_the_pins_of_the_entries_that_stay() {
    let repo = Dir::repo();
    repo.sandbox.set_env("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z");
    repo.git(&["config", "core.logAllRefUpdates", "false"]);
    let long_ago = || SystemTime::now() - Duration::from_secs(20 * 24 * 60 * 60);
    let toolbox = repo.toolbox().with_environment(repo.sandbox.environment().with_clock(long_ago));
    let (tool, arguments) = scenarios::retire_branch(&repo);
    toolbox
        .blocking(&Cancel::default())
        .call("create_branch", json!({ "branchName": "old" }))
        .into_result()
        .unwrap();
    std::fs::remove_dir_all(repo.common_dir().join("logs")).unwrap();

    let done = repo.call(tool, arguments);
    assert_eq!(tools_in_journal(&repo), [tool]);
    repo.git(&["gc", "--quiet", "--prune=now"]);
    repo.undo(&done);
}

#[test]
fn the_age_is_settable_and_gc_applies_it_now() {
    let repo = Dir::repo();
    repo.ok("create_branch", json!({ "branchName": "one" }));
    repo.git(&["config", "branchme.journalDays", "0"]);
    assert_eq!(repo.session().run(&Expire::default()).unwrap().outcome.removed, 1);
    assert!(tools_in_journal(&repo).is_empty());
}

#[test]
fn past_the_size_the_oldest_go_once_they_are_a_day_old() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.journalSize", "50k"]);
    let done = ["1", "2", "3"].map(|digit| discard(&repo, &digit.repeat(20_000)));
    assert_eq!(days_later(&repo, 0).run(&Expire::default()).unwrap().outcome.kept, 3);
    assert_eq!(days_later(&repo, 1).run(&Expire::default()).unwrap().outcome.kept, 2);
    assert_eq!(held(&repo), [2, 0]);
    let oldest = json!({ "operationId": done[0].operation_id() });
    repo.refuses("operation_not_found", "undo_operation", oldest);
    repo.undo(&done[2]);
}

#[test]
fn equal_content_is_stored_once_and_stays_while_any_entry_needs_it() {
    let repo = Dir::repo();
    let [first, second] = [(); 2].map(|()| discard(&repo, "the same\n"));
    assert_eq!(held(&repo), [1, 0]);
    repo.sh(&format!("rm .git/branchme/journal/{}.json", first.operation_id()));
    repo.session().run(&Expire::default()).unwrap();
    repo.undo(&second);
    assert_eq!(repo.read("README.md"), "the same\n");
}

#[test]
fn everything_is_freed_only_with_a_yes() {
    let repo = Dir::repo();
    let (tool, arguments) = scenarios::remove_dirty_worktree(&repo);
    repo.ok(tool, arguments);
    let refused = repo.session().run(&Expire::all(false)).unwrap_err();
    assert_eq!((refused.code().to_string(), held(&repo)[1]), ("not_confirmed".into(), 1));
    assert_eq!(repo.session().run(&Expire::all(true)).unwrap().outcome.kept_bytes, 0);
    assert!(held(&repo) == [0, 0] && tools_in_journal(&repo).is_empty());
}
