//! `init_repository`.

use branchme_tests::{Dir, json};

use super::support::*;

fn folder() -> Dir {
    let folder = branchme_tests::Sandbox::new().dir("project");
    folder.write("notes.txt", "mine\n");
    folder
}

#[test]
fn a_new_repository_has_no_commit_and_no_template() {
    let dir = folder();
    dir.write_script("../template/hooks/pre-commit", "exit 1");
    dir.git(&["config", "--global", "init.templateDir", dir.sandbox.path("template").as_str()]);
    dir.git(&["config", "--global", "init.defaultBranch", "other"]);
    assert_has(
        &dir.ok("init_repository", json!({})),
        json!({
            "action": "init_repository", "request": { "initialBranch": "main" }, "repoRoot": dir.path,
            "gitDirectory": dir.path.join(".git"), "initialBranch": "main",
        }),
    );
    assert_eq!([branch(&dir), status(&dir)], ["main", "?? notes.txt"]);
    assert!(!dir.has(".git/hooks/pre-commit"));
}

#[test]
fn an_inherited_git_dir_does_not_redirect_it() {
    let dir = folder();
    let other = dir.sandbox.path("other.git");
    dir.sandbox.set_env("GIT_DIR", &other);
    dir.ok("init_repository", json!({ "initialBranch": "trunk" }));
    assert_eq!(dir.read(".git/HEAD"), "ref: refs/heads/trunk\n");
    assert!(!other.exists());
}

#[test]
fn no_repository_is_made_in_another() {
    let repo = Dir::repo();
    repo.write("build/deep/file", "").write("../broken/.git", "nonsense");
    repo.git(&["init", "--bare", "../bare.git"]);
    for place in ["repo", "repo/build/deep", "repo/.git/objects", "bare.git", "broken"] {
        repo.sandbox.dir(place).refuses("already_a_repository", "init_repository", json!({}));
    }
    assert!(!repo.has("build/deep/.git") && !repo.has("../bare.git/.git"));
}
