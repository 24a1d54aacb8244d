//! Work in submodules and nested repositories, which no checkpoint of the outer one holds.

use super::*;

/// A repository and its submodule at `libs/sub`.
fn with_submodule() -> (Dir, Dir) {
    let repo = pushed_repo();
    repo.git(&["submodule", "add", repo.sandbox.path("origin.git").as_str(), "libs/sub"]);
    repo.git(&["commit", "--message=Add the submodule"]);
    let submodule = repo.sandbox.dir("repo/libs/sub");
    (repo, submodule)
}

const OVERWRITING: &str = "
    git submodule update --force
    git submodule update --init -f --recursive libs
    git submodule foreach git reset --hard
    git submodule --quiet foreach --recursive 'git checkout -- . || true'
    git reset --hard --recurse-submodules
    git -c submodule.recurse=true reset --hard
    git checkout -f --recurse-submodules
    git restore --recurse-submodules .";

const DELETING: &str = "
    git submodule deinit -f libs/sub
    git submodule deinit --force --all
    git rm -rf libs
    rm -rf libs
    rm -rf libs/sub
    rm -rf *";

#[test]
fn a_submodules_edits_stay() {
    let (repo, submodule) = with_submodule();
    allows(&repo, OVERWRITING);
    allows(&repo, DELETING);
    submodule.write("new", "x");
    allows(&repo, OVERWRITING);
    denies(&repo, "new", DELETING);
    denies(&repo, "new", "git submodule foreach git clean -fd");

    submodule.write("README.md", "edited");
    denies(&repo, "stash first", OVERWRITING);
    denies(&repo, "git mv", "mv libs vendor");
    let table = "
        git submodule update --init
        git submodule update --force other
        git submodule foreach git status
        git reset --hard
        git -C libs/sub stash && git submodule update --force";
    allows(&repo, table);
    repo.git(&["config", "submodule.recurse", "true"]);
    denies(&repo, "README.md", "git reset --hard");
    allows(&repo, "git reset --hard --no-recurse-submodules");
}

#[test]
fn a_submodules_commits_and_stashes_stay() {
    let (repo, submodule) = with_submodule();
    submodule.commit("f", "x");
    denies(&repo, "no remote has", "rm -rf libs\nrm -rf .git/modules");
    submodule.write("f", "edited").git(&["stash"]);
    denies(&repo, "stashed work", "rm -rf libs\nrm -rf .git/modules/libs");
}

#[test]
fn a_nested_repository_stays_while_it_has_unsaved_work() {
    let repo = pushed_repo();
    let (untracked, ignored) = (clone_at(&repo, "repo/nested"), clone_at(&repo, "repo/data/a/b"));
    allows(&repo, "rm -rf nested data\ngit clean -ffd");
    untracked.write("README.md", "edited");
    ignored.commit("f", "x");
    denies(&repo, "README.md", "rm -rf nested\ngit clean -ffd");
    denies(&repo, "no remote has", "rm -rf data\ngit clean -ffdX");
}

#[test]
fn a_committed_bare_repository_is_just_files() {
    let repo = pushed_repo();
    repo.git(&["clone", "--quiet", "--bare", ".", "fixtures/a.git"]);
    denies(&repo, "no remote has", "rm -rf fixtures");
    repo.git(&["add", "fixtures"]);
    allows(&repo, "rm -rf fixtures");
}

#[test]
fn a_submodule_is_protected_with_its_checkout() {
    let (repo, _) = with_submodule();
    repo.git(&["config", "branchme.protected", "main"]);
    denies(&repo, "read-only", "touch libs/sub/f\ngit submodule foreach git pull");
    allows(&repo, "touch libs/sub/a.log\ngit submodule foreach git status");
}
