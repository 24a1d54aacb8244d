//! Undo gets the files back, whatever has happened since.

use super::*;

fn landed() -> (Dir, Dir, Outcome) {
    let (repo, _) = project();
    let tree = merged_on_the_remote(&repo, "f");
    tree.write(".env", "SECRET=1\n");
    let done = repo.call("land_branch", landing("f"));
    (repo, tree, done)
}

#[test]
fn a_landing_is_undone_although_its_target_has_moved_on() {
    for work in
        ["echo 1 > c; git add c; git commit -qm More", "echo edit > f", "git switch -qc next"]
    {
        let (repo, tree, done) = landed();
        repo.sh(work);
        let (main, files) = (repo.rev("main"), repo.git(&["status", "--porcelain", "--branch"]));
        says(&repo.undo(&done).ok()["warnings"], "main has been worked on since");
        assert_eq!(
            [tree.read(".env"), tree.git(&["branch", "--show-current"])],
            ["SECRET=1\n", "f"]
        );
        assert_eq!(
            (repo.rev("main"), repo.git(&["status", "--porcelain", "--branch"])),
            (main, files)
        );
    }
}

#[test]
fn a_merge_that_was_built_upon_is_still_refused() {
    let (repo, origin) = project();
    origin.advance("main", "theirs", "1");
    let done = repo.call("pull_branch", json!({}));
    repo.commit("c", "more\n");
    let error = repo.refuses("undo_conflict", "undo_operation", undoing(&done));
    assert_eq!(error["facts"]["into"], Value::Null);
}

#[test]
fn a_refused_undo_names_a_call_that_copies_the_files_out() {
    let (repo, _) = project();
    let tree = repo.worktree("f");
    tree.sh("echo staged > a; git add a; echo edited > a; mkdir data; echo row > data/rows; ln -s a link");
    let done = repo.call("remove_worktree", forcing(&tree));
    repo.git(&["branch", "--quiet", "--delete", "f"]);
    let error = repo.refuses("undo_conflict", "undo_operation", undoing(&done));
    let (_, arguments) = error["hint"].as_str().unwrap().split_once("undo_operation ").unwrap();
    let copied = repo.ok("undo_operation", arguments.trim_end_matches('.').parse().unwrap());

    let into = repo.sandbox.dir(copied["into"].as_str().unwrap());
    assert_eq!(
        ["a", ".staged/a", "data/rows", "link"].map(|it| into.read(it)),
        ["edited\n", "staged\n", "row\n", "edited\n"]
    );
    assert_eq!((&copied["copied"], into.path.metadata().unwrap().mode() & 0o77), (&json!(4), 0));
    repo.git(&["branch", "f"]);
    repo.undo(&done);
    assert_eq!(tree.read("data/rows"), "row\n");
}

#[test]
fn copies_replace_nothing_and_stay_out_of_the_git_directory() {
    let (repo, _, done) = landed();
    for (into, code) in
        [("", "destination_exists"), ("a", "destination_exists"), (".git/x", "invalid_destination")]
    {
        let arguments = json!({ "operationId": done.operation_id(), "into": repo.path.join(into) });
        repo.refuses(code, "undo_operation", arguments);
    }
}

#[test]
fn an_undo_follows_a_repository_that_was_moved_or_copied() {
    for (script, new) in
        [("mv repo r2", "r2"), ("mkdir x; mv repo x", "x/repo"), ("cp -a repo r2", "r2")]
    {
        let (repo, _) = project();
        repo.sh("git worktree add -q data/inner; echo 1 > data/inner/.env; echo edit > a");
        let removed = repo.call("remove_worktree", forcing(&repo.sandbox.dir("repo/data/inner")));
        let (head, committed) = (
            repo.rev("HEAD"),
            repo.call("commit_changes", json!({ "action": "commit", "message": "feat: a" })),
        );
        repo.sandbox.dir("").sh(script);

        let moved = repo.sandbox.dir(new);
        moved.undo(&committed);
        moved.undo(&removed);
        assert_eq!((moved.rev("HEAD"), moved.read("data/inner/.env")), (head, "1\n".into()));
        assert_eq!(moved.git(&["-C", "data/inner", "branch", "--show-current"]), "inner");
        assert!(!repo.has("data/inner"));
    }
}

#[test]
fn a_new_worktree_survives_a_plain_git_that_is_half_way_through_adding_one() {
    let (repo, _) = project();
    // The other Git finishes once ours has tripped over its entry.
    repo.sh("mkdir -p .git/worktrees/other; cd .git/worktrees/other; echo /other/.git > gitdir; touch commondir");
    let other = repo.path.join(".git/worktrees/other");
    repo.sandbox.install("git", &format!(
        r#"PATH=${{PATH#*:}}; git "$@"; code=$?; case "$*" in *"worktree add"*) echo $code >> ~/codes; rm -rf {other}; esac; exit $code"#
    ));
    let tree = repo.sandbox.dir("trees/f");
    repo.ok(
        "create_worktree",
        json!({ "worktreePath": tree.path, "branchName": "f", "branchMode": "new" }),
    );
    assert_eq!(tree.git(&["branch", "--show-current"]), "f");
    assert!(repo.read("../home/codes").lines().count() == 2, "the first try is to fail");
}
