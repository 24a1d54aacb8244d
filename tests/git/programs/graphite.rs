//! The operations, and the cases in which `gt` exits with 0 but is not done.

use super::*;

fn with_message(operation: &str, subject: &str) -> Value {
    op(operation, json!({ "subject": subject, "body": "-- why\n# not a comment" }))
}

fn creating(name: &str) -> Value {
    op("create", json!({ "name": name, "subject": name, "body": "why" }))
}

fn moving(source: &str, onto: &str) -> Value {
    op("move", json!({ "source": source, "onto": onto }))
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn each_target_can_be_inspected_without_colour() {
    let repo = stack();
    repo.git(&["switch", "a"]);
    for (target, words) in [
        ("stack", "main"),
        ("stack_short", "main"),
        ("state", "needs_restack"),
        ("parent", "main"),
        ("children", "b"),
        ("trunk", "main"),
        ("info", "Parent: main"),
    ] {
        let output = &repo.ok(GRAPHITE, op("inspect", json!({ "target": target })))["output"];
        says(output, words);
        assert!(!output.to_string().contains("u001b"), "{output}");
    }
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn commits_take_only_what_is_staged_whatever_the_users_aliases_say() {
    let repo = stack();
    repo.write("../home/.config/graphite/aliases", "modify modify --all\n");
    repo.write(
        "../home/.config/graphite/user_config",
        r#"{"updateAutomatically": false, "branchPrefix": "me-"}"#,
    );
    for empty in [creating("c"), bare("modify_amend"), with_message("modify_commit", "x")] {
        repo.refuses("nothing_to_commit", GRAPHITE, empty);
    }
    repo.write("untracked", "x").write("README.md", "edited\n");
    stage(&repo, "c", "1");
    let made = repo.call(GRAPHITE, creating("c+d"));
    assert_eq!(made.ok()["details"]["branch"], "me-c_d");
    stage(&repo, "c", "2");
    repo.ok(GRAPHITE, with_message("modify_commit", r#""a" and "b""#));
    stage(&repo, "c", "3");
    repo.ok(GRAPHITE, bare("modify_amend"));
    assert_eq!(
        repo.git(&["log", "-1", "--format=%B"]),
        "\"a\" and \"b\"\n\n-- why\n# not a comment"
    );
    assert_eq!(repo.ok(GRAPHITE, op("rename", json!({ "name": "e" })))["branch"], "me-e");
    assert_eq!(repo.git(&["status", "--porcelain"]), " M README.md\n?? untracked");
    assert_eq!([repo.rev("HEAD~2"), repo.git(&["show", "HEAD:c"])], [&repo.rev("b"), "3"]);
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn an_undo_puts_the_branches_and_what_was_staged_back() {
    let repo = stack();
    repo.ok(GRAPHITE, on("checkout", "a"));
    stage(repo.write("README.md", "edited\n"), "a", "amended");
    let before = repo.state();
    for request in [bare("modify_amend"), creating("c")] {
        let done = repo.call(GRAPHITE, request);
        assert_eq!(done.ok()["undo"], "partial");
        repo.git(&["reflog", "expire", "--expire=now", "HEAD", "refs/heads/a", "refs/heads/b"]);
        repo.git(&["gc", "--quiet", "--prune=now"]);
        repo.undo(&done);
        before.assert_same(&repo.state());
    }
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_fold_never_drops_the_parents_newer_commits() {
    let repo = stack();
    repo.refuses("unsuitable_stack", GRAPHITE, with_message("squash", "one"));
    repo.commit("b2", "x");
    commit_on(&repo, "a", "newer");
    says(&repo.refuses("unsuitable_stack", GRAPHITE, bare("fold"))["hint"], "restack");
    repo.ok(GRAPHITE, on("restack", "b"));
    repo.ok(GRAPHITE, with_message("squash", "one"));
    assert_eq!(repo.ok(GRAPHITE, bare("fold"))["branch"], "a");
    assert_eq!(repo.git(&["log", "--format=%s", "main.."]), "one\nWrite newer\na");
    says(&repo.refuses("unsuitable_stack", GRAPHITE, bare("fold")), "trunk");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_delete_says_which_children_lose_its_commits() {
    let repo = stack();
    repo.refuses("branch_occupied", GRAPHITE, on("delete", "b"));
    says(&declined(&repo, GRAPHITE, on("delete", "a")), "take its commits out of b");
    let before = repo.state();
    let done = repo.call(GRAPHITE, on("delete", "a"));
    assert!(done.is_ok() && !repo.has_branch("a") && !repo.has("a"), "{done:?}");
    repo.undo(&done);
    before.assert_same(&repo.state());
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn no_ignored_file_is_overwritten_and_no_protected_branch_moved() {
    let repo = stack();
    commit_on(&repo, "main", ".env");
    repo.write(".env", "mine\n");
    for request in [on("restack", "b"), moving("b", "main"), on("checkout", "main")] {
        repo.refuses("file_collision", GRAPHITE, request);
    }
    std::fs::remove_file(repo.path.join(".env")).unwrap();
    repo.git(&["config", "branchme.protected", "a"]);
    repo.refuses("protected_branch", GRAPHITE, on("restack", "b"));
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_move_is_refused_where_gt_would_only_pretend() {
    let repo = stack();
    repo.refuses("unsuitable_stack", GRAPHITE, moving("a", "b"));
    repo.git(&["switch", "--create", "plain", "main"]);
    repo.refuses("untracked_branch", GRAPHITE, moving("plain", "a"));
    let other = repo.sandbox.dir("other");
    repo.git(&["worktree", "add", other.path.as_str(), "b"]);
    repo.refuses("branch_occupied", GRAPHITE, moving("b", "main"));
    repo.refuses("branch_occupied", GRAPHITE, on("restack", "b"));
    other.ok(GRAPHITE, moving("b", "main"));
    assert_eq!(repo.rev("b~"), repo.rev("main"));
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn a_child_that_is_left_behind_is_named() {
    for is_elsewhere in [false, true] {
        let repo = stack();
        repo.commit("a", "changed above\n");
        repo.git(&["switch", "a"]);
        if is_elsewhere {
            repo.git(&["worktree", "add", "../other", "b"]);
        }
        let child = repo.rev("b");
        stage(&repo, if is_elsewhere { "unrelated" } else { "a" }, "changed below");
        let done = repo.call(GRAPHITE, bare("modify_amend"));
        says(&done.ok()["warnings"], "not restacked");
        repo.git(&["switch", "main"]);
        assert_eq!(repo.ok(GRAPHITE, on("delete", "a"))["needsRestack"], json!(["b"]));
        assert_eq!(repo.rev("b"), child);
    }
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn an_empty_branch_starts_no_editor_and_a_hook_can_refuse() {
    let repo = stack();
    gt(&repo, &["create", "empty"]);
    stage(&repo, "c", "c");
    repo.refuses("unsuitable_stack", GRAPHITE, bare("modify_amend"));
    repo.hook("pre-commit", "echo not today >&2; exit 1");
    says(&repo.refuses("graphite_failed", GRAPHITE, creating("c")), "not today");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn an_undo_gives_the_commands_that_put_graphites_record_right() {
    let repo = stack();
    commit_on(&repo, "main", "newer");
    let undone = repo.undo(&repo.call(GRAPHITE, on("restack", "b")));
    let (_, cure) = undone.0["warnings"][0].as_str().unwrap().rsplit_once(": ").unwrap();
    assert!(repo.command("sh").args(["-ec", cure]).output().unwrap().status.success());
    assert_eq!(repo.ok(GRAPHITE, op("inspect", json!({ "target": "parent" })))["output"], "a");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn gt_is_told_to_send_no_traces() {
    let repo = Dir::repo();
    repo.init_graphite();
    repo.sandbox.set_env("GRAPHITE_DISABLE_TELEMETRY", "");
    repo.sandbox.install("gt", "echo $GRAPHITE_DISABLE_TELEMETRY >> ~/told; echo 1.8.6");
    repo.ok(GRAPHITE, json!({ "operation": "inspect", "target": "stack" }));
    assert_eq!(repo.read("../home/told"), "1\n1\n");
}
