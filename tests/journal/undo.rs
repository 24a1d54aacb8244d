use std::fs;
use std::os::unix::fs::PermissionsExt;

use branchme_tests::{Dir, Outcome, Sandbox, Value, json};

use crate::scenarios::{self, Call, for_each_scenario};

fn run(repo: &Dir, scenario: fn(&Dir) -> Call) -> Outcome {
    let (tool, arguments) = scenario(repo);
    let done = repo.call(tool, arguments);
    done.ok();
    done
}

#[track_caller]
fn refuses_undo(repo: &Dir, code: &str, done: &Outcome) -> Value {
    repo.refuses(code, "undo_operation", json!({ "operationId": done.operation_id() }))
}

fn collect_garbage(repo: &Dir) {
    repo.git(&["gc", "--quiet", "--prune=now"]);
}

mod is_undone_and_redone_after_gc {
    use super::*;

    fn check(scenario: fn(&Dir) -> Call) {
        let repo = Dir::repo();
        // Only our own pins may keep a commit.
        repo.git(&["config", "core.logAllRefUpdates", "false"]);
        let (tool, arguments) = scenario(&repo);
        let before = repo.state();
        let done = repo.call(tool, arguments);
        assert_eq!(done.ok()["undo"], "full");
        let after = repo.state();
        assert_ne!(before, after);

        collect_garbage(&repo);
        let undone = repo.undo(&done);
        before.assert_same(&repo.state());
        collect_garbage(&repo);
        repo.undo(&undone);
        after.assert_same(&repo.state());
        repo.git(&["fsck", "--strict"]);
    }

    for_each_scenario!(check);
}

#[test]
fn a_pinned_commit_is_in_no_log_or_mirror() {
    let repo = Dir::repo();
    run(&repo, scenarios::retire_branch);
    assert!(!repo.git(&["log", "--all", "--format=%s", "--", "src"]).contains("Write"));
    let mirror = repo.sandbox.dir("mirror");
    repo.git(&["clone", "--quiet", "--mirror", "--no-local", ".", mirror.path.as_str()]);
    assert!(!mirror.git(&["cat-file", "--batch-all-objects", "--batch"]).contains("new.txt"));
}

#[test]
fn a_merge_is_kept_once_the_branch_has_moved_on() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::merge_commit);
    repo.commit("later.txt", "another agent's work\n");
    let error = refuses_undo(&repo, "undo_conflict", &done);
    assert!(error["message"].as_str().unwrap().contains("refs/heads/main is at"), "{error}");
}

#[test]
fn a_merge_is_kept_once_one_of_its_files_is_edited_or_replaced() {
    for file in ["a.txt", "old.txt", "old.txt/inside"] {
        let repo = Dir::repo();
        let done = run(&repo, scenarios::merge_commit);
        repo.write(file, "mine\n");
        let before = repo.state();
        let refused = repo.call("undo_operation", json!({ "operationId": done.operation_id() }));
        assert!(refused.0["error"]["message"].as_str().unwrap().contains(file), "{refused:?}");
        before.assert_same(&repo.state());
    }
}

#[test]
fn edits_of_other_files_survive_an_undo() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::merge_commit);
    repo.write("README.md", "edited\n").write("b.txt", "staged\n").git(&["add", "b.txt"]);
    repo.undo(&done);
    assert_eq!(repo.git(&["status", "--porcelain"]), " M README.md\nM  b.txt\n?? notes.txt");
    assert_eq!(repo.read("a.txt"), "base\n");
}

#[test]
fn a_resolution_in_progress_is_not_undone() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::kept_conflict);
    repo.write("a.txt", "half resolved\n");
    refuses_undo(&repo, "undo_conflict", &done);
}

#[test]
fn a_new_worktree_with_any_work_in_it_stays() {
    for file in ["README.md", "untracked.txt", ".env"] {
        let repo = Dir::repo();
        let done = run(&repo, scenarios::create_worktree);
        repo.sandbox.dir("trees/fix").write(file, "work\n");
        assert!(
            refuses_undo(&repo, "undo_conflict", &done)["message"].as_str().unwrap().contains(file)
        );
    }
}

#[test]
fn a_branch_that_another_worktree_has_taken_is_left_alone() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::change_branch);
    repo.git(&["worktree", "add", "--quiet", repo.sandbox.path("other").as_str(), "main"]);
    refuses_undo(&repo, "undo_conflict", &done);
}

#[test]
fn a_worktree_does_not_return_over_a_new_folder() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::remove_dirty_worktree);
    let folder = repo.sandbox.dir("trees/fix");
    folder.write(".env", "new\n");
    refuses_undo(&repo, "undo_conflict", &done);
    assert_eq!(folder.read(".env"), "new\n");
}

#[test]
fn a_retired_name_that_is_in_use_again_stays_as_it_is() {
    for name in ["topic", "topic/two"] {
        let repo = Dir::repo();
        let done = run(&repo, scenarios::retire_branch);
        repo.git(&["branch", name]);
        refuses_undo(&repo, "undo_conflict", &done);
    }
}

#[test]
fn an_operation_is_not_undone_twice() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::fast_forward);
    repo.undo(&done);
    refuses_undo(&repo, "undo_conflict", &done);
}

#[test]
fn an_undone_branch_takes_its_later_upstream_with_it() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::create_branch);
    repo.git(&["branch", "--quiet", "--set-upstream-to=main"]);
    repo.undo(&done);
    assert!(!repo.git(&["config", "--local", "--list"]).contains("branch.fix"));
}

#[test]
fn a_detached_commit_is_kept_for_the_way_back() {
    let repo = Dir::repo();
    repo.git(&["config", "core.logAllRefUpdates", "false"]);
    repo.git(&["switch", "--quiet", "--detach"]);
    fs::remove_dir_all(repo.common_dir().join("logs")).unwrap();
    let commit = repo.commit("loose.txt", "on no branch\n");
    let done = repo.call("change_branch", json!({ "branchName": "main" }));
    collect_garbage(&repo);
    repo.undo(&done);
    assert_eq!(
        (repo.rev("HEAD"), repo.git(&["branch", "--show-current"])),
        (commit, String::new())
    );
}

#[test]
fn a_sparse_worktree_returns_with_its_own_patterns() {
    let repo = Dir::repo();
    repo.write("a/file", "a").commit("b/file", "b");
    let tree = repo.worktree("fix");
    tree.git(&["sparse-checkout", "set", "a"]);
    let before = repo.state();
    repo.undo(&repo.call("remove_worktree", json!({ "worktreePath": tree.path })));
    before.assert_same(&repo.state());
    assert_eq!(tree.git(&["sparse-checkout", "list"]), "a");
}

#[test]
fn saved_files_are_private_and_never_git_objects() {
    let repo = Dir::repo();
    run(&repo, scenarios::remove_dirty_worktree);
    let masked = b"staged only\n".map(|byte| byte ^ 0x80);
    for (folder, content) in [("kept", &b"SECRET=1\n"[..]), ("store", &masked)] {
        let folder = repo.common_dir().join("branchme").join(folder);
        let mut files = walkdir::WalkDir::new(&folder).into_iter().flatten();
        let file = files.find(|file| fs::read(file.path()).is_ok_and(|it| it == content));
        let private = file
            .unwrap()
            .path()
            .ancestors()
            .find(|it| it.parent() == Some(folder.as_ref()))
            .unwrap()
            .metadata();
        assert_eq!(private.unwrap().permissions().mode() & 0o077, 0);
    }
    assert!(!repo.git(&["cat-file", "--batch-all-objects", "--batch"]).contains("SECRET"));
}

#[test]
fn a_new_repository_is_undone_only_while_unused() {
    let folder = Sandbox::new().dir("project");
    folder.write("file.txt", "mine\n");
    folder.undo(&folder.call("init_repository", json!({})));
    assert!(!folder.has(".git") && folder.has("file.txt"));

    let done = folder.call("init_repository", json!({}));
    folder.git(&["add", "file.txt"]);
    refuses_undo(&folder, "undo_conflict", &done);
}

#[test]
fn a_dry_run_says_what_would_be_taken_back() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::merge_commit);
    let before = repo.state();
    let plan =
        repo.session().dry_run("undo_operation", json!({ "operationId": done.operation_id() }));
    before.assert_same(&repo.state());
    insta::assert_snapshot!(repo.sandbox.scrub(&plan.model_text()).replace(done.operation_id(), "ID"), @"Dry run, nothing changed. Would undo ID (integrate_branch): move branch main from ab9b8ecb to 7fc7bddd, update the files in /sandbox/repo.");
}

#[test]
fn a_new_worktree_goes_with_what_its_hook_made_and_not_with_later_work() {
    let repo = Dir::repo();
    repo.hook("post-checkout", "mkdir build; truncate -s 1G build/db");
    let (done, tree) = (run(&repo, scenarios::create_worktree), repo.sandbox.dir("trees/fix"));
    tree.write(".env", "precious\n");
    repo.call("undo_operation", json!({ "operationId": done.operation_id() }))
        .error("undo_conflict");
    fs::remove_file(tree.path.join(".env")).unwrap();
    let undone = repo.undo(&done);
    assert!(!tree.path.exists());
    repo.undo(&undone);
    assert_eq!(tree.path.join("build/db").metadata().unwrap().len(), 1 << 30);
}

#[test]
fn what_a_clean_filter_keeps_out_of_git_returns_with_its_worktree() {
    let repo = Dir::repo();
    repo.write(".git/info/attributes", "README.md filter=strip\n").git(&[
        "config",
        "filter.strip.clean",
        "grep -v ^OUT",
    ]);
    let tree = repo.worktree("fix");
    tree.write("README.md", "hello\nOUT result\n").git(&["add", "README.md"]);
    repo.undo(&repo.call("remove_worktree", json!({ "worktreePath": tree.path })));
    assert_eq!(tree.read("README.md"), "hello\nOUT result\n");
}

#[test]
fn undoing_the_merge_of_a_deleted_branch_names_what_loses_its_last_ref() {
    let repo = Dir::repo();
    let done = run(&repo, scenarios::merge_commit);
    let topic = repo.rev("topic");
    repo.git(&["branch", "--delete", "topic"]);
    assert!(repo.undo(&done).ok()["warnings"][0].as_str().unwrap().contains(&topic));
}
