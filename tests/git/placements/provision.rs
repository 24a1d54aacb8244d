use super::*;

fn provisioning(tree: &Dir, provision: bool) -> Value {
    json!({ "worktreePath": tree.path, "branchName": tree.path.file_name(), "branchMode": "new", "provision": provision })
}

#[test]
fn only_what_is_both_ignored_and_named_is_copied_and_only_on_request() {
    let repo = Dir::repo();
    repo.commit(
        ".worktreeinclude",
        "\u{feff}.env\r\n# build output\r\nbuild/\r\n!big\r\nuntracked\r\n",
    );
    repo.write(".env", "secret")
        .write("build/a/b", "x")
        .write("other.log", "x")
        .write("untracked", "x");
    repo.write(".shared-env/keys.log", "shared");
    link(&repo, "build/inside", "a/b");
    link(&repo, "build/outside", "../../home");
    link(&repo, "build/round-trip", "../../repo/README.md");
    let [plain, ready] = ["plain", "ready"].map(|name| repo.sandbox.dir(name));
    let files = |tree: &Dir| tree.git(&["ls-files", "--others"]).replace('\n', " ");

    repo.ok("create_worktree", provisioning(&plain, false));
    assert_eq!(files(&plain), "");
    undoable(&repo, "create_worktree", provisioning(&ready, true), |_| {
        assert_eq!(
            files(&ready),
            ".env build/a/b build/inside build/outside build/round-trip keys.log"
        );
        assert_eq!(ready.read("build/round-trip"), "hello\n");
    });
}

#[test]
fn what_was_given_stops_a_removal_only_once_it_is_edited() {
    let repo = Dir::repo();
    repo.commit(".worktreeinclude", ".env\n");
    repo.write(".env", "secret").write(".shared-env/not-ignored", "shared");
    let tree = repo.sandbox.dir("task");
    repo.ok("create_worktree", provisioning(&tree, true));
    tree.write(".env", "SECRET");
    repo.refuses("ignored_files", "remove_worktree", json!({ "worktreePath": tree.path }));
    tree.write(".env", "secret");
    repo.ok("remove_worktree", json!({ "worktreePath": tree.path }));
    assert_eq!(repo.read(".shared-env/not-ignored"), "shared");
}

#[test]
fn a_link_in_the_checkout_is_not_written_through() {
    let repo = Dir::repo();
    link(&repo, "build", "../home");
    repo.commit(".worktreeinclude", "build/\n");
    repo.git(&["branch", "trap"]);
    repo.git(&["rm", "build"]);
    repo.write("build/copied", "x").write(".shared-env/build/linked", "x");
    let tree = repo.sandbox.dir("task");
    repo.ok("create_worktree", with(provisioning(&tree, true), json!({ "baseRef": "trap" })));
    assert!(!repo.has("../home/copied") && !repo.has("../home/linked"));
}

/// Main ignores and includes some files, which the branch `old` doesn't ignore. Gives a provisioned
/// worktree that starts at `base`, and what its creation warned of.
fn provisioned_from(base: &str, prepare_old: impl FnOnce(&Dir)) -> (Dir, Value) {
    let repo = Dir::repo();
    prepare_old(&repo);
    repo.git(&["branch", "old"]);
    repo.write(".gitignore", "local*\ncache/\nlinked\n")
        .commit(".worktreeinclude", "local*\ncache/\n");
    repo.write("local", "of no known shape\n").write("local [1]", "x").write("cache/a/b", "x");
    repo.write(".shared-env/linked", "x");
    let tree = repo.sandbox.dir("task");
    let done =
        repo.call("create_worktree", with(provisioning(&tree, true), json!({ "baseRef": base })));
    assert!(["local", "local [1]", "cache/a/b", "linked"].iter().all(|file| tree.has(file)));
    (tree, done.ok()["warnings"].clone())
}

fn committing() -> Value {
    json!({ "action": "commit", "message": "feat: work" })
}

fn committed(tree: &Dir) -> String {
    tree.git(&["show", "--format=", "--name-status", "--no-renames"])
}

#[test]
fn a_branch_that_does_not_ignore_what_was_given_still_does_not_commit_it() {
    let (tree, warnings) =
        provisioned_from("old", |repo| _ = repo.write(".git/info/exclude", "mine"));
    says(&warnings, "keeps them out of commits: cache, local, local [1]");
    tree.write("work", "1")
        .write("mine", "1")
        .write("sub/local", "1")
        .ok("commit_changes", committing());
    assert_eq!(committed(&tree), "A\tsub/local\nA\twork");
    tree.git(&["add", "--all"]);
    assert_eq!(status(&tree), "");

    let (excluded, again) = (tree.read("../repo/.git/info/exclude"), tree.sandbox.dir("again"));
    tree.ok("create_worktree", with(provisioning(&again, true), json!({ "baseRef": "old" })));
    assert_eq!(tree.read("../repo/.git/info/exclude"), excluded);
}

#[test]
fn what_was_given_is_left_out_after_a_switch_even_if_it_is_staged() {
    let (tree, warnings) =
        provisioned_from("main", |repo| _ = repo.commit("twin", "of no known shape\n"));
    assert_eq!(warnings, json!([]));
    tree.git(&["switch", "--quiet", "old"]);
    says(&tree.refuses("nothing_to_commit", "commit_changes", committing()), "provisioned");
    tree.refuses(
        "unsafe_files",
        "commit_changes",
        with(committing(), json!({ "paths": ["local"] })),
    );
    let repo = tree.session().repo().unwrap();
    let staging = json!({ "paths": ["local"], "expectedHead": tree.rev("HEAD"), "expectedIndex": repo.index_fingerprint().unwrap() });
    tree.refuses("unsafe_files", "stage_changes", staging);

    // Git takes `local` for a rename of `twin`.
    tree.write("work", "1").sh("rm twin");
    for script in ["true", "git add --all"] {
        tree.sh(script);
        undoable(&tree, "commit_changes", committing(), |done| {
            assert_eq!(committed(&tree), "D\ttwin\nA\twork");
            says(&done.0["warnings"], "never committed: cache/a/b, linked, local, local [1]");
        });
    }
    tree.git(&["config", "branchme.allowSecret", "linked"]);
    tree.ok("commit_changes", committing());
    assert_eq!(committed(&tree), "A\tlinked\nD\ttwin\nA\twork");
}

#[test]
fn a_gitignore_that_takes_it_back_in_is_named_and_a_merge_does_not_commit_it() {
    let (tree, warnings) =
        provisioned_from("old", |repo| _ = repo.commit(".gitignore", "!local\n"));
    says(&warnings, "git add would: local");
    tree.git(&["merge", "--no-ff", "--no-commit", "main"]);
    tree.git(&["add", "--force", "local"]);
    let error = tree.refuses("unsafe_files", "conclude_merge", json!({ "action": "conclude" }));
    assert_eq!(error["facts"]["paths"], json!(["local"]));
}
