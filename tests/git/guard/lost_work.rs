//! Commands that destroy are denied exactly when there is something to lose.

use insta::assert_snapshot;

use super::*;

#[test]
fn force_pushes_are_denied() {
    let table = "git push -f\ngit push -uf origin x\ngit push --force-with-lease=x\ngit push o +x";
    let repo = Dir::repo();
    denies(&repo, "push_branch", table);
    allows(&repo, "git push\ngit push --force --dry-run");
}

#[test]
fn edits_are_not_overwritten() {
    let table = "
        git reset --hard
        git checkout -- README.md
        git checkout .
        git checkout HEAD README.md
        git checkout -f
        git switch --discard-changes main
        git restore '*.md'
        git restore -SW .
        git rm -f README.md
        git checkout-index -af
        git wipe";
    let repo = Dir::repo();
    repo.git(&["config", "alias.wipe", "!git checkout -f"]);
    allows(repo.write("untracked", "x"), table);
    denies(repo.write("README.md", "edited"), "uncommitted changes", table);
    allows(&repo, "git restore .gitignore\ngit restore --staged .\ngit reset\ngit stash");
    assert_snapshot!(reason(&repo, "git restore .", Rules::All).unwrap(), @r#"This would lose uncommitted changes to "README.md". To keep them, call commit_changes. If they may go, call git_status {"paths":["README.md"],"worktreePath":"/sandbox/repo"} and then restore_paths, which saves them for undo."#);
    repo.git(&["add", "README.md"]);
    allows(&repo, "git restore .\ngit restore --staged .");
    denies(&repo, "restore_paths", "git reset --hard\ngit checkout HEAD -- .");
    denies(repo.write("README.md", "again"), "unstage_changes", "git restore --staged .");
}

#[test]
fn untracked_files_are_not_cleaned() {
    let repo = Dir::repo();
    allows(&repo, "git clean -fdx");
    allows(repo.write(".env", "x"), "git clean -fd\ngit clean -nx\ngit clean -fx -e .env");
    denies(&repo, ".env", "git clean -fx\ngit clean -fX");
    repo.sandbox.repo("repo/nested", &[]);
    allows(&repo, "git clean -fd");
    denies(&repo, "nested", "git clean -ffd");
}

#[test]
fn the_only_branch_of_a_commit_stays() {
    let repo = Dir::repo();
    let task = repo.worktree("task");
    task.commit("f", "x");
    let table = "
        git branch -D task
        git branch -df task
        git branch -f task main
        git checkout -B task main
        git update-ref -d refs/heads/task
        git reset --hard HEAD~1";
    denies(&task, "is only on", table);
    repo.git(&["branch", "copy", "task"]);
    allows(&task, table);
}

#[test]
fn stashes_and_dirty_worktrees_stay() {
    let repo = Dir::repo();
    let (task, stash) = (repo.worktree("task"), "git stash drop\ngit stash clear");
    let removal = "git worktree remove --force ../trees/task\nrm -rf ../trees/task";
    allows(&repo, stash);
    allows(&repo, removal);
    task.write("README.md", "edited");
    denies(&repo, "remove_worktree", removal);
    assert_snapshot!(reason(&repo, "git worktree remove -f task", Rules::All).unwrap(), @r#"This would lose "README.md". If they may go, call remove_worktree {"worktreePath":"/sandbox/trees/task","discardChanges":true,"deleteIgnored":false}, which saves them for undo."#);
    task.git(&["stash"]);
    denies(&repo, "The stash holds work", stash);
}

#[test]
fn configured_rules_guard_work_unless_the_setting_is_false() {
    let repo = Dir::repo();
    let outside = repo.write("README.md", "edited").sandbox.dir("");
    let denied = |rules| {
        let cases = [
            (&repo, "git reset --hard"),
            (&repo, "git push -f"),
            (&repo, "rm -rf ~"),
            (&outside, "rm -rf ~"),
            (&outside, "git push -f"),
        ];
        cases.map(|(dir, command)| reason(dir, command, rules).is_some())
    };
    assert_eq!([Rules::Configured, Rules::WithoutLayout].map(denied), [[true; 5]; 2]);
    repo.git(&["config", "--global", "branchme.guard", "false"]);
    assert_eq!([Rules::Configured, Rules::WithoutLayout].map(denied), [[false; 5]; 2]);
    assert_eq!(denied(Rules::All), [true; 5]);
}

#[test]
fn a_clone_and_a_folder_of_worktrees_count_too() {
    let repo = Dir::repo();
    denies(&repo, "no remote has", "rm -rf ../repo\nrm -rf .git\nrm -rf .git/objects");
    branchme_tests::Origin::of(&repo);
    let task = repo.worktree("task");
    allows(&repo, "rm -rf ../repo\nrm -rf ../trees\nrm -rf ../colleague");
    task.write("new", "x");
    denies(&repo, "remove_worktree", "rm -rf ../trees");
    denies(&task, "from another worktree", "git worktree remove --force .");
    denies(repo.write("new", "x"), "commit_changes", "rm -rf ../repo");
}

#[test]
fn earlier_commands_of_the_script_count() {
    let repo = Dir::repo();
    repo.worktree("task").commit("f", "x");
    denies(&repo, "is only on", "git worktree add -B task ../x\ngit fetch . +main:task");
    repo.git(&["branch", "copy", "task"]);
    denies(&repo, "is only on", "git branch -D task copy\ngit branch -D task; git branch -D copy");
    denies(&repo, "no telling", "git branch | xargs git branch -D\ngit branch -D $(git branch)");
    denies(repo.write("new", "x"), "uncommitted", "git add . && git reset --hard");
    denies(&repo, "stash holds work", "git stash -u && git stash drop");
    allows(&repo, "git stash -u; git stash apply; git stash drop");
    denies(repo.write("README.md", "x"), "alone first", "git commit -am x && git reset --hard");
}

#[test]
fn what_the_script_has_stashed_is_safe() {
    let repo = pushed_repo();
    repo.write("README.md", "edited").write("new", "x");
    let table = "
        git stash && git reset --hard origin/main && git stash pop
        git stash push -m x; git checkout -f; git stash pop
        git stash save 'my work' && git checkout -- .
        git stash -u && git clean -fd";
    allows(&repo, table);
    let table = "
        git stash && git stash pop && git reset --hard
        git stash push new && git reset --hard
        git stash -- new && git reset --hard
        git stash --staged && git reset --hard
        git stash list && git reset --hard
        git stash && git add . && git reset --hard
        git stash && git reset --hard && git stash drop
        git stash && git clean -fd";
    denies(&repo, "", table);
    repo.commit("f", "x");
    denies(&repo, "is only on", "git stash && git reset --hard origin/main && git stash pop");
}

#[test]
fn edits_that_the_script_has_unstaged_are_not_overwritten() {
    let repo = Dir::repo();
    repo.write("README.md", "edited").git(&["add", "."]);
    denies(&repo, "README.md", "git reset HEAD && git checkout -- .\ngit reset; git restore .");
    allows(&repo, "git reset --soft HEAD && git checkout -- .");
}

#[test]
fn what_a_checkpoint_holds_is_allowed() {
    let repo = Dir::repo();
    repo.commit("src/a", "x");
    repo.write("src/a", "edited").write(".env", "x").write("sample", "y");
    allows(&repo, "rm -rf src\nrm -rf *\ncp sample .env\nmv sample .env\nsed -n -i p src/a");
}

#[test]
fn disposable_files_may_be_cleaned() {
    let repo = pushed_repo();
    repo.write("node_modules/é/index.js", "x").write("build/__pycache__/a.pyc", "x");
    let table = "git clean -fdX\ngit clean -ffdx\ncd build && git clean -fdx";
    allows(&repo, table);
    denies(repo.write("build/notes", "x"), "build", table);
    denies(repo.write("data/db", "x"), "data", "git clean -fdX");
    allows(&repo, "git clean -fdX node_modules");
}

#[test]
fn a_squashed_or_rebased_branch_may_go() {
    let repo = pushed_repo();
    for branch in ["squashed", "rebased", "open"] {
        repo.git(&["switch", "--create", branch, "main"]);
        repo.commit(branch, "one");
        repo.commit(branch, "two");
    }
    repo.git(&["switch", "main"]);
    repo.git(&["merge", "--squash", "squashed"]);
    repo.git(&["commit", "--message=Squash"]);
    repo.git(&["cherry-pick", "rebased~", "rebased"]);
    allows(&repo, "git branch -D squashed rebased\ngit branch -f squashed main");
    denies(&repo, "is only on", "git branch -D open\ngit branch -D squashed main");

    repo.git(&["push", "origin", "main", "squashed", "open"]);
    repo.git(&["branch", "-D", "squashed", "open"]);
    allows(&repo, "git push origin --delete squashed");
    denies(&repo, "on no other branch", "git push origin --delete open");
}
