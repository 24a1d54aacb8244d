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
    undoable(&repo, "create_worktree", provisioning(&ready, true), |done| {
        assert_eq!(files(&ready), ".env build/a/b build/inside keys.log");
        says(&done.0["warnings"], "build/outside");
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
