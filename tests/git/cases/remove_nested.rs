//! `remove_worktree` deletes no other repository that has work.

use branchme_tests::{Dir, json};

use super::support::*;

#[track_caller]
fn refuses(repo: &Dir, tree: &Dir, naming: &str) {
    assert_says(&repo.refuses("nested_repository", "remove_worktree", forcing(tree)), naming);
}

/// A repository, its worktree, and the submodule that is checked out there.
fn with_submodule() -> (Dir, Dir, Dir) {
    let repo = Dir::repo();
    repo.git(&["submodule", "add", repo.sandbox.repo("library", &[]).path.as_str(), "lib"]);
    repo.git(&["config", "--file", ".gitmodules", "submodule.lib.ignore", "all"]);
    repo.git(&["add", ".gitmodules"]);
    repo.git(&["commit", "--message=Add the library"]);
    let tree = repo.worktree("task");
    tree.git(&["submodule", "update", "--init"]);
    let lib = repo.sandbox.dir("trees/task/lib");
    (repo, tree, lib)
}

#[test]
fn a_repository_in_an_ignored_untracked_or_tracked_folder_is_refused() {
    for place in ["build/deep/clone", "untracked", "docs"] {
        let (repo, tree) = with_worktree();
        tree.commit("docs/page", "");
        repo.sandbox.repo(&format!("trees/task/{place}"), &[]);
        refuses(&repo, &tree, place);
    }
}

#[test]
fn a_bare_repository_is_refused() {
    let (repo, tree) = with_worktree();
    tree.git(&["clone", "--bare", repo.path.as_str(), "build/backup"]);
    refuses(&repo, &tree, "build/backup");
}

#[test]
fn a_worktree_inside_is_refused() {
    let (repo, tree) = with_worktree();
    tree.git(&["worktree", "add", "build/inner"]);
    refuses(&repo, &tree, "build/inner");
}

#[test]
fn an_empty_git_file_in_a_cache_is_no_repository() {
    let (repo, tree) = with_worktree();
    tree.write("build/cache/.git", "");
    repo.ok("remove_worktree", forcing(&tree));
    assert!(!tree.path.exists());
}

#[test]
fn a_submodule_without_work_goes_once_its_ignored_files_may() {
    let (repo, tree, lib) = with_submodule();
    lib.write(".env", "secret\n");
    assert_says(&repo.refuses("ignored_files", "remove_worktree", removing(&tree)), "lib/.env");
    let done = repo.ok("remove_worktree", with(removing(&tree), "deleteIgnored", true));
    assert_eq!(done["deletedIgnoredPaths"], json!(["lib"]));
    assert!(!tree.path.exists() && repo.has("lib/README.md"));
}

#[test]
fn a_submodule_with_an_edit_in_any_form_is_refused() {
    let (repo, tree, lib) = with_submodule();
    lib.write("README.md", "mine\n");
    refuses(&repo, &tree, "README.md");
    lib.git(&["update-index", "--assume-unchanged", "README.md"]);
    repo.refuses("hidden_edits", "remove_worktree", forcing(&tree));
    lib.git(&["update-index", "--no-assume-unchanged", "README.md"]);
    lib.git(&["stash"]);
    refuses(&repo, &tree, "lib");
}

#[test]
fn a_commit_in_a_submodule_is_refused_even_after_deinit() {
    let (repo, tree, lib) = with_submodule();
    lib.commit("work.txt", "work\n");
    refuses(&repo, &tree, "commits");
    tree.git(&["submodule", "deinit", "--force", "lib"]);
    refuses(&repo, &tree, "commits");
}

#[test]
fn a_file_in_the_folder_of_an_absent_submodule_is_refused() {
    let (repo, tree, lib) = with_submodule();
    tree.git(&["submodule", "deinit", "lib"]);
    lib.write("notes.txt", "mine\n");
    refuses(&repo, &tree, "lib");
}
