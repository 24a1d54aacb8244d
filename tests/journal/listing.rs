use branchme_tests::{Dir, Value, json};

fn summaries(repo: &Dir, page: &Value) -> Vec<String> {
    page["operations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| repo.sandbox.scrub(entry["summary"].as_str().unwrap()))
        .collect()
}

#[test]
fn the_journal_pages_filters_and_says_what_can_be_undone() {
    let repo = Dir::repo();
    repo.sandbox.set_env("BRANCHME_ACTOR", "agent-7");
    let tree = repo.sandbox.dir("tree");
    repo.ok(
        "create_worktree",
        json!({ "worktreePath": tree.path, "branchName": "a", "branchMode": "new" }),
    );
    repo.ok("create_branch", json!({ "branchName": "b" }));
    tree.ok("create_branch", json!({ "branchName": "c" }));
    repo.refuses("branch_exists", "create_branch", json!({ "branchName": "c" }));

    let first = repo.ok("list_operations", json!({ "limit": 2 }));
    assert_eq!(
        summaries(&repo, &first),
        [
            "create branch c and switch /sandbox/tree to it",
            "create branch b and switch /sandbox/repo to it"
        ]
    );
    let newest = &first["operations"][0];
    assert_eq!((&newest["actor"]["name"], &newest["undoable"]), (&json!("agent-7"), &json!(true)));

    let second = repo.ok("list_operations", json!({ "limit": 2, "after": first["next"] }));
    assert_eq!(summaries(&repo, &second), ["create worktree /sandbox/tree on new branch a"]);
    assert_eq!(
        (&second["next"], &second["operations"][0]["undoable"]),
        (&Value::Null, &json!(false))
    );
    insta::assert_snapshot!(repo.sandbox.scrub(second["operations"][0]["reason"].as_str().unwrap()), @"things have moved since the operation: /sandbox/tree is on branch c, at 30f47308, and was left on branch a, at 30f47308");

    assert_eq!(
        summaries(&repo, &repo.ok("list_operations", json!({ "worktreePath": tree.path }))).len(),
        2
    );
    assert_eq!(summaries(&repo, &repo.ok("list_operations", json!({ "branch": "b" }))).len(), 1);
}

#[test]
fn an_id_is_never_a_path() {
    let repo = Dir::repo();
    repo.refuses("invalid_arguments", "undo_operation", json!({ "operationId": "../../config" }));
    repo.refuses(
        "operation_not_found",
        "undo_operation",
        json!({ "operationId": "00000000000000" }),
    );
    repo.refuses("invalid_arguments", "list_operations", json!({ "limit": 0 }));
}
