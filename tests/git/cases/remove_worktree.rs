//! `remove_worktree` loses no file and no commit.

use branchme_tests::{Dir, json};

use super::support::*;

#[test]
fn the_branch_keeps_its_unmerged_commits() {
    let (repo, tree) = with_worktree();
    let head = tree.commit("work.txt", "work\n");
    assert_has(
        &repo.ok("remove_worktree", removing(&tree)),
        json!({
            "action": "remove_worktree", "deletedIgnoredPaths": [], "discardedPaths": [], "repoRoot": repo.path,
            "request": removing(&tree),
            "verified": {
                "before": { "worktree": { "path": tree.path }, "workingTree": { "state": "clean" } },
                "after": { "branch": "task", "head": head },
            },
            "handoff": { "cwd": null, "branch": "task", "head": head, "ready": false },
        }),
    );
    assert!(!tree.path.exists());
    assert_eq!(repo.rev("task"), head);
}

#[test]
fn neither_consent_implies_the_other_whatever_status_is_set_to_show() {
    let (repo, tree) = with_worktree();
    repo.git(&["config", "status.showUntrackedFiles", "no"]);
    tree.write("notes/todo", "mine\n").write(".env", "secret\n").write("build/out", "");
    let only = |consent| with(removing(&tree), consent, true);
    assert_says(
        &repo.refuses("dirty_worktree", "remove_worktree", only("deleteIgnored")),
        "notes/todo",
    );
    let error = repo.refuses("ignored_files", "remove_worktree", only("discardChanges"));
    assert_says(&error, ".env");
    let done = repo.ok("remove_worktree", forcing(&tree));
    assert_has(
        &done,
        json!({ "deletedIgnoredPaths": [".env", "build"], "discardedPaths": ["notes/todo"] }),
    );
    assert!(!tree.path.exists());
}

#[test]
fn content_that_is_only_staged_counts_as_a_change() {
    let (repo, tree) = with_worktree();
    tree.write("README.md", "staged\n").git(&["add", "."]);
    tree.write("README.md", "hello\n");
    repo.refuses("dirty_worktree", "remove_worktree", removing(&tree));
}

#[test]
fn a_hidden_edit_is_refused_and_the_flag_alone_is_not() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let (repo, tree) = with_worktree();
        tree.git(&["update-index", flag, "README.md"]);
        tree.write("README.md", "HELLO\n");
        assert_says(&repo.refuses("hidden_edits", "remove_worktree", forcing(&tree)), "README.md");
        tree.write("README.md", "hello\n");
        repo.ok("remove_worktree", removing(&tree));
    }
}

#[test]
fn an_edit_that_ignore_stat_hides_is_refused() {
    let repo = Dir::repo();
    repo.git(&["config", "core.ignoreStat", "true"]);
    let tree = repo.worktree("task");
    tree.write("README.md", "mine\n");
    repo.refuses("hidden_edits", "remove_worktree", forcing(&tree));
}

#[test]
fn a_symlink_goes_and_its_target_stays() {
    let (repo, tree) = with_worktree();
    let outside = repo.sandbox.repo("outside", &[]);
    link(&tree, ".env", &outside.path);
    link(&tree, "untracked", outside.path.join("README.md"));
    let before = outside.state();
    repo.ok("remove_worktree", forcing(&tree));
    assert!(!tree.path.exists());
    before.assert_same(&outside.state());
}

#[test]
fn a_detached_worktree_goes_once_a_ref_has_its_commit() {
    let (repo, tree) = with_worktree();
    tree.git(&["switch", "--detach"]);
    let head = tree.commit("work.txt", "work\n");
    let error = repo.refuses("unreachable_commits", "remove_worktree", forcing(&tree));
    assert_eq!(error["facts"]["head"], head);
    repo.git(&["tag", "kept", &head]);
    repo.ok("remove_worktree", removing(&tree));
    assert!(!tree.path.exists());
}

#[test]
fn a_commit_that_only_a_ref_of_the_worktree_has_is_refused() {
    for name in ["refs/worktree/mine", "refs/bisect/mine", "refs/rewritten/mine"] {
        let (repo, tree) = with_worktree();
        tree.git(&["update-ref", name, &tree.commit("work.txt", "work\n")]);
        tree.git(&["reset", "--hard", "main"]);
        repo.refuses("unreachable_commits", "remove_worktree", forcing(&tree));
    }
}

#[test]
fn a_worktree_on_an_unborn_branch_goes() {
    let (repo, tree) = with_worktree();
    tree.git(&["switch", "--orphan", "empty"]);
    repo.ok("remove_worktree", removing(&tree));
    assert!(!tree.path.exists());
}

#[test]
fn a_paused_operation_is_refused_though_the_files_are_clean_or_gone() {
    let repo = ahead();
    let trees = ["merging", "rebasing", "bisecting"].map(|name| repo.worktree(name));
    trees[0].git(&["merge", "--no-ff", "--no-commit", "--strategy=ours", "topic"]);
    trees[1].commit("work.txt", "");
    pause_rebase(&trees[1]);
    trees[2].git(&["bisect", "start"]);
    for tree in &trees {
        repo.refuses("operation_in_progress", "remove_worktree", forcing(tree));
        std::fs::remove_dir_all(&tree.path).unwrap();
        repo.refuses("operation_in_progress", "remove_worktree", forcing(tree));
    }
}

#[test]
fn only_another_unlocked_linked_worktree_goes() {
    let (repo, tree) = with_worktree();
    tree.write("sub/file", "");
    let inside = repo.sandbox.dir("trees/task/sub");
    tree.refuses("main_worktree", "remove_worktree", forcing(&repo));
    inside.refuses("current_worktree", "remove_worktree", forcing(&tree));
    repo.refuses("worktree_not_found", "remove_worktree", forcing(&inside));
    repo.git(&["worktree", "lock", "--reason", "on a stick", tree.path.as_str()]);
    let error = repo.refuses("worktree_locked", "remove_worktree", forcing(&tree));
    let message = repo.sandbox.scrub(error["message"].as_str().unwrap());
    insta::assert_snapshot!(message, @r#"worktree /sandbox/trees/task is locked: "on a stick""#);
}

#[test]
fn dropping_one_missing_entry_keeps_the_others() {
    let (repo, gone) = with_worktree();
    let (away, aside) = (repo.worktree("away"), repo.sandbox.path("aside"));
    std::fs::remove_dir_all(&gone.path).unwrap();
    std::fs::rename(&away.path, &aside).unwrap();
    repo.refuses("worktree_missing", "remove_worktree", removing(&gone));
    repo.ok("remove_worktree", forcing(&gone));
    std::fs::rename(&aside, &away.path).unwrap();
    assert!(!repo.has(".git/worktrees/task"));
    assert_eq!(branch(&away), "away");
}

#[test]
fn what_a_missing_worktree_had_staged_is_kept() {
    let (repo, gone) = with_worktree();
    gone.write("staged.txt", "mine\n").git(&["add", "."]);
    std::fs::remove_dir_all(&gone.path).unwrap();
    let done = repo.call("remove_worktree", forcing(&gone));
    assert_has(
        &done.ok()["details"],
        json!({ "discardedPaths": ["staged.txt"], "kept": { "paths": ["staged.txt"] } }),
    );
    repo.git(&["gc", "--quiet", "--prune=now"]);
    repo.undo(&done);
    assert_eq!([status(&gone), gone.read("staged.txt")], ["A  staged.txt", "mine\n"]);
}

#[test]
fn a_folder_that_is_no_longer_the_worktree_stays() {
    let (repo, tree) = with_worktree();
    std::fs::remove_file(tree.path.join(".git")).unwrap();
    assert!(!repo.call("remove_worktree", forcing(&tree)).is_ok());
    tree.git(&["init"]);
    let head = tree.commit("work.txt", "work\n");
    assert!(!repo.call("remove_worktree", forcing(&tree)).is_ok());
    assert_eq!(tree.rev("HEAD"), head);
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_at_work_there_is_named() {
    let (repo, tree) = with_worktree();
    let mut resident = tree.command("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    let done = repo.call("remove_worktree", removing(&tree));
    resident.wait().unwrap();
    assert_says(&done.ok()["warnings"], &format!("process {}", resident.id()));
}

#[test]
fn fifty_thousand_ignored_files_go_with_consent_and_a_short_answer() {
    let (repo, tree) = with_worktree();
    for n in 0..50_000 {
        std::fs::File::create(tree.path.join(format!("{n}.log"))).unwrap();
    }
    let done = repo.call("remove_worktree", with(removing(&tree), "deleteIgnored", true));
    assert_eq!(done.ok()["details"]["deletedIgnoredCount"], 50_000);
    assert!(done.0.to_string().len() < 16_000 && !tree.path.exists());
}
