use branchme_tests::Dir;
use insta::assert_snapshot;

use crate::support::Cli;

#[test]
fn undo_takes_the_last_change_made_from_this_worktree() {
    let repo = Dir::repo();
    let fix = repo.worktree("fix");
    fix.commit("fix.txt", "");
    repo.branchme(&["new", "other"]).exits(0);
    fix.branchme(&["merge"]).exits(0);

    let before = repo.state();
    assert_snapshot!(fix.branchme(&["undo", "--dry-run"]), @r"
    out| Would undo <id> (integrate_branch): move branch main from 4a745f6f to 30f47308, update the files in /sandbox/repo
    exit 0
    ");
    before.assert_same(&repo.state());

    // The merge is newer and touched this worktree, but it is another agent's.
    assert_snapshot!(repo.branchme(&["undo"]), @r"
    err| About to undo <id> (create_worktree): delete branch other, remove worktree /sandbox/repo.worktrees/other
    err| Undid <id>
    exit 0
    ");
    assert!(!repo.has_branch("other") && repo.has("fix.txt"));
    repo.branchme(&["undo", "--yes", "--json"]).exits(0).envelope().ok();
    before.assert_same(&repo.state());
}

#[test]
fn log_and_undo_say_what_has_moved() {
    let repo = Dir::repo();
    assert_snapshot!(repo.branchme(&["undo"]), @r"
    err| error: no change made from /sandbox/repo is recorded
    err| hint: to see what can be undone, run:
    err|   branchme log
    exit 1
    ");
    repo.worktree("fix").commit("fix.txt", "");
    let merged = repo.branchme(&["merge", "fix", "--json"]).exits(0).envelope();
    repo.commit("later.txt", "");

    let log = repo.branchme(&["log"]).exits(0).stdout;
    assert!(log.starts_with(merged.operation_id()), "{log}");
    assert!(log.ends_with("  main  fast-forward main to fix (no undo)\n"), "{log}");
    assert_snapshot!(repo.branchme(&["undo", merged.operation_id()]), @r"
    err| error: things have moved since the operation: refs/heads/main is at 4dc2d205 and was left at 4a745f6f, /sandbox/repo is on branch main, at 4dc2d205, and was left on branch main, at 4a745f6f
    err| hint: to see what can be undone, run:
    err|   branchme log
    exit 1
    ");
}

#[test]
fn log_pages_and_gc_expires() {
    let repo = Dir::repo();
    for branch in ["first", "second"] {
        repo.branchme(&["new", branch]).exits(0);
    }
    let newest = repo.branchme(&["log", "-n", "1"]).exits(0);
    assert!(newest.stdout.contains("second") && !newest.stdout.contains("first"));
    let older = repo.follow(&newest).exits(0);
    assert!(older.stdout.contains("first") && !older.stdout.contains("second"));

    assert_eq!(repo.branchme(&["gc", "--json"]).exits(0).envelope().ok()["details"]["kept"], 2);
    repo.git(&["config", "branchme.journalDays", "0"]);
    assert!(repo.branchme(&["gc"]).exits(0).stderr.starts_with("Expired 2 operations"));
    assert_eq!(repo.branchme(&["log"]).exits(0).stdout, "");
}

#[test]
fn a_damaged_entry_is_not_passed_over_for_an_older_one() {
    let repo = Dir::repo();
    repo.branchme(&["new", "one"]).exits(0);
    let newest = repo.branchme(&["--json", "new", "two"]).envelope();
    repo.write(&format!(".git/branchme/journal/{}.json", newest.operation_id()), "{");
    assert!(repo.branchme(&["undo"]).exits(1).stderr.contains("damaged"));
    assert!(repo.has_branch("one"));
}

#[test]
fn a_refused_undo_ends_in_a_command_that_copies_the_files_out() {
    let repo = Dir::repo();
    repo.worktree("fix").write(".env", "SECRET=1\n");
    repo.branchme(&["remove", "fix", "--delete-ignored", "--keep-branch"]).exits(0);
    repo.git(&["switch", "--quiet", "fix"]);
    let refused = repo.branchme(&["undo"]).exits(1);
    repo.follow(&refused).exits(0);
    let folder = refused.stderr.split_whitespace().last().unwrap();
    assert_eq!(repo.sandbox.dir(folder).read(".env"), "SECRET=1\n");
}

#[test]
fn doctor_says_what_is_held_and_gc_frees_it_once_told_to() {
    let repo = Dir::repo();
    repo.worktree("fix").sh("truncate -s 40M big.log");
    repo.branchme(&["remove", "fix", "--delete-ignored", "--keep-branch"]).exits(0);
    assert!(repo.branchme(&["doctor"]).stdout.contains("1 operation (40.0 MiB)"));
    let refused = repo.branchme(&["gc", "--all"]).exits(1);
    assert!(repo.branchme(&["gc"]).exits(0).stderr.contains("kept 1 (40.0"));
    assert!(repo.follow(&refused).exits(0).stderr.contains("kept 0 (0 B)"));
    assert_eq!(repo.path.join(".git/branchme/kept").read_dir().unwrap().count(), 0);
}

#[test]
fn a_shell_that_is_left_among_the_kept_files_is_told_where_to_go() {
    let repo = Dir::repo();
    let tree = repo.worktree("fix");
    tree.write(".env", "SECRET=1\n");
    let script = r#""$0" -C ../../repo remove fix --delete-ignored 2> /dev/null; "$0" status"#;
    let output = tree.command("sh").args(["-c", script, crate::support::BRANCHME]).output();
    insta::assert_snapshot!(crate::support::Run::new(&repo, output.unwrap()), @r"
    err| error: this worktree was removed, and branchme undo <id> brings it back
    err| hint: to go on, run:
    err|   cd /sandbox/repo
    exit 1
    ");
}
