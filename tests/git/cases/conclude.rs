//! `conclude_merge`.

use branchme_tests::{Dir, json};

use super::support::*;

#[test]
fn concluding_commits_the_resolution_and_no_other_edit() {
    let repo = paused_merge();
    let (ours, theirs) = (repo.rev("main"), repo.rev("topic"));
    repo.write("README.md", "both\n").write(".gitignore", "mine\n");
    assert_has(
        &repo.ok("conclude_merge", ending("conclude")),
        json!({
            "action": "conclude_merge", "status": "concluded", "request": ending("conclude"), "repoRoot": repo.path,
            "branch": "main", "mergeHead": theirs, "heads": { "before": ours, "after": repo.rev("main") },
            "parents": { "first": ours, "second": theirs }, "resolvedPaths": [{ "path": "README.md" }],
        }),
    );
    assert_eq!([repo.git(&["show", "main:README.md"]), status(&repo)], ["both", " M .gitignore"]);
}

#[test]
fn markers_stop_it_whether_staged_or_not() {
    let repo = paused_merge();
    let refuses = || repo.refuses("conflict_markers", "conclude_merge", ending("conclude"));
    assert_says(&refuses(), "README.md");
    repo.write("README.md", "\0\r\n=======\r\n");
    refuses();
    repo.git(&["add", "README.md"]);
    repo.write("README.md", "resolved, but not staged\n");
    refuses();
}

#[test]
fn the_marker_size_attribute_is_honoured_within_a_limit() {
    let repo = paused_merge();
    repo.write("README.md", "<<< ours\n").write(".git/info/attributes", "* conflict-marker-size=3");
    repo.refuses("conflict_markers", "conclude_merge", ending("conclude"));
    repo.write(".git/info/attributes", "* conflict-marker-size=5000");
    repo.refuses("limit_exceeded", "conclude_merge", ending("conclude"));
}

#[test]
fn a_heading_that_one_side_had_is_no_marker() {
    let repo = with_topic(|repo| repo.commit("README.md", "Heading\n=======\n"));
    repo.commit("README.md", "ours\n");
    repo.ok("integrate_branch", keeping_conflicts());
    repo.write("README.md", "Heading\n=======\nours\n").ok("conclude_merge", ending("conclude"));
    assert_eq!(repo.rev("main^2"), repo.rev("topic"));
}

#[test]
fn deleting_a_file_resolves_it() {
    let repo = paused_merge();
    std::fs::remove_file(repo.path.join("README.md")).unwrap();
    repo.ok("conclude_merge", ending("conclude"));
    assert_eq!(repo.git(&["ls-tree", "--name-only", "main"]), ".gitignore\ntopic.txt");
}

#[test]
fn a_file_against_a_folder_is_concluded_or_aborted() {
    let repo = with_topic(|repo| repo.commit("thing/inner", "theirs\n"));
    repo.commit("thing", "ours\n");
    let before = repo.state();
    repo.ok("integrate_branch", keeping_conflicts());
    repo.ok("conclude_merge", ending("abort"));
    before.assert_same(&repo.state());
    repo.ok("integrate_branch", keeping_conflicts());
    std::fs::remove_file(repo.path.join("thing~HEAD")).unwrap();
    repo.ok("conclude_merge", ending("conclude"));
    assert_eq!([repo.git(&["show", "main:thing/inner"]), status(&repo)], ["theirs", ""]);
}

#[test]
fn aborting_resets_the_merged_files_even_if_edited() {
    let repo = paused_merge();
    repo.write("README.md", "half\n").write("topic.txt", "edited\n");
    assert_has(
        &repo.ok("conclude_merge", ending("abort")),
        json!({
            "status": "aborted", "head": repo.rev("main"),
            "restoration": {
                "cleanWorktree": true,
            },
        }),
    );
    assert_eq!([repo.read("README.md"), status(&repo)], ["ours\n", ""]);
}

#[test]
fn aborting_keeps_an_edit_outside_the_merge() {
    let repo = paused_merge();
    let done = repo.write(".gitignore", "mine\n").ok("conclude_merge", ending("abort"));
    assert_eq!(done["restoration"]["cleanWorktree"], false);
    assert_eq!(repo.read(".gitignore"), "mine\n");
}

#[test]
fn only_a_merge_of_one_commit_into_a_branch_is_ended() {
    let repo = conflicting();
    let both_refuse = |code| {
        repo.refuses(code, "conclude_merge", ending("conclude"));
        repo.refuses(code, "conclude_merge", ending("abort"));
    };
    both_refuse("no_merge_in_progress");
    repo.git(&["switch", "--detach"]);
    repo.try_git(&["merge", "topic"]).unwrap_err();
    both_refuse("detached_head");
    repo.write(".git/MERGE_HEAD", repo.git(&["rev-parse", "topic", "main~"]));
    both_refuse("operation_in_progress");
}

#[test]
fn aborting_keeps_a_file_that_is_only_announced() {
    let repo = paused_merge();
    repo.write("notes.txt", "mine\n").git(&["add", "--intent-to-add", "notes.txt"]);
    repo.ok("conclude_merge", ending("abort"));
    assert_eq!([repo.read("notes.txt"), repo.read("README.md")], ["mine\n", "ours\n"]);
}

#[test]
fn what_the_users_own_merge_stashed_comes_back() {
    for action in ["conclude", "abort"] {
        let repo = conflicting();
        repo.write(".gitignore", "mine\n").try_git(&["merge", "--autostash", "topic"]).unwrap_err();
        repo.write("README.md", "both\n").ok("conclude_merge", ending(action));
        assert_eq!(status(&repo), " M .gitignore");
    }
}

#[test]
fn a_conflict_that_a_sparse_checkout_lacks_is_not_taken_for_a_deletion() {
    let repo = Dir::repo();
    repo.write("in/a", "in\n").commit("out/a", "base\n");
    repo.sh("git switch -c other; echo other > out/a; git commit -am Other
        git switch main; echo main > out/a; git commit -am Main
        git sparse-checkout set in; git merge other || rm out/a");
    let refusal = repo.refuses("conflict", "conclude_merge", json!({ "action": "conclude" }));
    assert!(refusal["message"].as_str().unwrap().contains("git checkout --merge -- out/a"));
    repo.sh("git checkout --merge -- out/a; grep '<<<' out/a; echo both > out/a");
    repo.ok("conclude_merge", json!({ "action": "conclude" }));
    assert_eq!(repo.git(&["show", "HEAD:out/a"]), "both");
}
