//! Which checkpoints go, and when.

use std::time::{Duration, SystemTime};

use branchme_core::Cancel;

use super::*;

/// A checkpoint that is taken `days` from now.
fn on_day(repo: &Dir, days: u64, cause: Cause) -> String {
    let later = move || SystemTime::now() + Duration::from_secs(days * 24 * 60 * 60);
    let toolbox = repo.toolbox().with_environment(repo.sandbox.environment().with_clock(later));
    let event = Event::new(cause, Agent::default());
    toolbox.blocking(&Cancel::default()).observe(&event, Rules::All).checkpoints[0].to_string()
}

#[test]
fn past_the_total_the_old_ones_go_first_and_those_at_prompts_last() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointTotalSize", "100k"]);
    let mut taken = Vec::new();
    for round in 0..30 {
        repo.write("work", format!("{round:10000}"));
        taken.push((checkpoint(&repo), files(&repo)));
        if round == 2 {
            observe(&repo, Cause::Prompt);
        }
        assert!(stored(&repo, "store") + log_of(&repo).metadata().unwrap().len() <= 100 << 10);
    }
    let left = ids(&repo);
    let rounds = Vec::from_iter((0..30).filter(|round| left.contains(&taken[*round].0)));
    assert_eq!(rounds, Vec::from_iter([2].into_iter().chain(31 - rounds.len()..30)));
    assert!(rounds.len() >= 7, "{rounds:?}");
    for round in rounds {
        restore(&repo, &taken[round].0);
        assert_eq!(files(&repo), taken[round].1);
    }
}

#[test]
fn a_checkpoint_ages_only_once_its_worktree_has_changed() {
    let repo = project();
    let (then, first) = (files(&repo), on_day(&repo, 0, Cause::Stop));
    assert_eq!(on_day(&repo, 30, before("rm -r src")), first);
    repo.sh("rm -r src");
    on_day(&repo, 30, Cause::Stop);
    repo.write("more", "1");
    on_day(&repo, 36, Cause::Stop);
    restore(&repo, &first);
    assert_eq!(files(&repo), then);

    repo.sh("rm -r src");
    on_day(&repo, 38, Cause::Stop);
    repo.refuses("checkpoint_not_found", "restore_checkpoint", json!({ "checkpointId": first }));
    assert_eq!(ids(&repo).len(), 3);
}

#[test]
fn a_removed_worktrees_checkpoints_expire_with_their_content() {
    let repo = Dir::repo();
    let tree = repo.worktree("task");
    checkpoint(tree.write("work", "unsaved\n"));
    repo.git(&["worktree", "remove", "--force", tree.path.as_str()]);
    on_day(&repo, 6, Cause::Stop);
    assert_ne!(stored(&repo, "store"), 0);
    repo.sh("rm README.md");
    on_day(&repo, 8, Cause::Stop);
    assert_eq!(stored(&repo, "store"), 0);
    assert_eq!(repo.ok("list_checkpoints", json!({}))["removedWorktrees"], json!([]));
}

#[test]
fn the_journal_and_the_checkpoints_keep_each_others_content() {
    let repo = project();
    let (then, id) = (files(&repo), checkpoint(&repo));
    repo.write("src/new.rs", "only in the journal\n");
    let done = restore(&repo, &id);
    repo.git(&["config", "branchme.checkpointDays", "0"]);
    repo.branchme(&["gc"]).exits(0);
    assert!(ids(&repo).is_empty());
    repo.undo(&done);
    assert_eq!(repo.read("src/new.rs"), "only in the journal\n");

    repo.sh("git config --unset branchme.checkpointDays; git config branchme.journalDays 0; echo new > src/new.rs");
    let (id, _) = act(&repo, "rm -r src");
    repo.branchme(&["gc"]).exits(0);
    restore(&repo, &id);
    assert_eq!(files(&repo), then);
    repo.branchme(&["gc", "--all", "--yes"]).exits(0);
    assert!(ids(&repo).is_empty() && stored(&repo, "store") == 0);
}
