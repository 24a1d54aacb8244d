use std::time::{Duration, SystemTime};

use branchme_core::ops::Expire;
use branchme_core::{Cancel, Session};
use branchme_tests::{Dir, json};

use crate::scenarios;

fn days_later(repo: &Dir, days: u64) -> Session {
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

fn saved_folders(repo: &Dir) -> usize {
    repo.common_dir().join("branchme/saved").read_dir().unwrap().count()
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
    assert!(saved_folders(&repo) == 1 && !pins().is_empty());

    days_later(&repo, 15)
        .call("create_branch", json!({ "branchName": "next" }))
        .into_result()
        .unwrap();
    assert_eq!(tools_in_journal(&repo), ["create_branch"]);
    assert!(saved_folders(&repo) == 0 && pins().is_empty());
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
fn past_the_size_the_oldest_go_and_the_newest_stays() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.journalSize", "50k"]);
    let mut removals = Vec::new();
    for name in ["one", "two", "three"] {
        let tree = repo.worktree(name);
        tree.write("data", name.repeat(20_000 / name.len()));
        removals.push(
            repo.call(
                "remove_worktree",
                json!({ "worktreePath": tree.path, "discardChanges": true }),
            ),
        );
    }
    assert_eq!(saved_folders(&repo), 2);
    repo.refuses(
        "operation_not_found",
        "undo_operation",
        json!({ "operationId": removals[0].operation_id() }),
    );
    repo.undo(&removals[2]);
}
