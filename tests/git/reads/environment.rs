//! What surrounds a read: variables, display settings, other processes.

use std::os::unix::fs::symlink;

use branchme_tests::{Dir, Value, json};

use super::oracle::assert_agrees;

fn reads(dir: &Dir) -> [Value; 3] {
    ["branch_status", "list_branches", "list_worktrees"].map(|tool| dir.ok(tool, json!({})))
}

/// One repository that gix reads, and one with an extension that leaves everything to Git.
fn dirty_repos() -> [Dir; 2] {
    let repos = [Dir::repo(), Dir::repo()];
    repos[1].sh("git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true");
    for repo in &repos {
        repo.worktree("fix");
        repo.write("README.md", "edited\n").write("sub/new", "x");
    }
    repos
}

#[test]
fn language_and_display_settings_change_nothing() {
    for repo in dirty_repos() {
        let plain = reads(&repo);
        let settings = "[color]\nui=always\n[status]\nshort\nbranch\n[column]\nui=always\n\
                        [branch]\nsort=-refname\n[log]\nshowSignature\n";
        repo.write(".git/config", repo.read(".git/config") + settings);
        repo.sandbox.set_env("LANGUAGE", "de");
        repo.sandbox.set_env("LC_ALL", "de_DE.UTF-8");
        assert_eq!(reads(&repo), plain);
    }
}

#[test]
fn git_is_asked_to_speak_english() {
    let [_, repo] = dirty_repos();
    let path = repo.sandbox.variables()["PATH"].clone();
    let script = format!("echo \"$LC_ALL\" >> \"$HOME/seen\"; PATH='{path}' exec git \"$@\"");
    let shim = repo.write_script("../bin/git", &script);
    repo.sandbox.set_env("PATH", shim.parent().unwrap());
    repo.sandbox.set_env("LC_ALL", "de_DE.UTF-8");
    reads(&repo);
    assert!(!repo.read("../home/seen").contains("de_DE"));
}

#[test]
fn inherited_variables_do_not_redirect_a_call() {
    for repo in dirty_repos() {
        let (plain, other) = (reads(&repo), repo.sandbox.repo("other", &[]));
        other.commit("foreign", "x");
        repo.sandbox.set_env("GIT_DIR", other.path.join(".git"));
        repo.sandbox.set_env("GIT_WORK_TREE", &other.path);
        repo.sandbox.set_env("GIT_INDEX_FILE", other.path.join(".git/index"));
        assert_eq!(reads(&repo), plain);
        repo.ok("create_branch", json!({ "branchName": "here" }));
        assert!(repo.has(".git/refs/heads/here") && !other.has(".git/refs/heads/here"));
    }
}

#[test]
fn a_symlink_or_a_subfolder_leads_to_the_same_answers() {
    for repo in dirty_repos() {
        symlink(&repo.path, repo.sandbox.path("link")).unwrap();
        assert_agrees(&repo);
        assert_eq!(reads(&repo.sandbox.dir("link/sub")), reads(&repo));
    }
}

#[test]
fn reads_pass_a_writers_lock_and_leftovers_of_a_finished_rebase() {
    for repo in dirty_repos() {
        let (plain, head) = (reads(&repo), repo.rev("HEAD"));
        repo.write(".git/index.lock", "theirs");
        repo.write(".git/AUTO_MERGE", &head).write(".git/REBASE_HEAD", &head);
        assert_eq!(reads(&repo), plain);
        assert_eq!(repo.read(".git/index.lock"), "theirs");
    }
}

#[test]
fn a_half_written_worktree_entry_is_passed_over() {
    for repo in dirty_repos() {
        let plain = reads(&repo);
        repo.write(".git/worktrees/a/locked", "initializing").write(".git/worktrees/b/gitdir", "");
        assert_eq!(reads(&repo), plain);
    }
}

#[test]
fn status_names_a_paused_operation() {
    for (operation, script) in [
        ("merge", "git merge --no-commit -s ours side"),
        ("rebase", "! git rebase side"),
        ("cherry-pick", "! git cherry-pick side"),
        ("revert", "git revert --no-commit HEAD"),
    ] {
        let repo = Dir::repo();
        repo.worktree("side").commit("README.md", "theirs\n");
        repo.commit("README.md", "ours\n");
        repo.sh(script);
        assert_eq!(repo.ok("branch_status", json!({}))["operations"], json!([operation]));
        assert!(repo.session().context().contains(&format!("in progress: {operation}")));
        assert_agrees(&repo);
    }
}
