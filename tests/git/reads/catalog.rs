use branchme_core::catalog;
use branchme_tests::Value;

pub(super) fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
}

fn assert_plain(schema: &Value) {
    // `expectedHead` is required, and null before the first commit.
    assert!(
        schema["type"].is_string() || schema["type"] == branchme_tests::json!(["string", "null"]),
        "{schema}"
    );
    assert!(
        ["$ref", "oneOf", "anyOf", "allOf"].iter().all(|key| schema[key].is_null()),
        "{schema}"
    );
    if schema["type"] == "object" {
        assert_eq!(schema["additionalProperties"], false, "{schema}");
        schema["properties"].as_object().unwrap().values().for_each(assert_plain);
    }
    schema.get("items").into_iter().for_each(assert_plain);
}

#[test]
fn schemas_are_closed_objects_without_references_or_unions() {
    for tool in catalog() {
        assert_eq!(tool.input_schema["type"], "object");
        assert_plain(&tool.input_schema);
    }
}

/// Callers rely on these. A tool may gain optional parameters, and nothing else.
#[test]
fn tools_keep_their_promised_parameters() {
    let tools = catalog();
    for promise in [
        "branch_status ancestry? worktreePath?",
        "list_branches kind? patterns?",
        "list_worktrees",
        "init_repository initialBranch?",
        "create_branch branchName baseRef? worktreePath?",
        "change_branch branchName worktreePath?",
        "integrate_branch sourceBranch targetBranch keepConflicts? worktreePath?",
        "conclude_merge action worktreePath?",
        "create_worktree worktreePath branchName branchMode baseRef?",
        "remove_worktree worktreePath deleteIgnored? discardChanges?",
        "retire_branch branchName expectedHead targetBranch force",
    ] {
        let words: Vec<_> = promise.split(' ').collect();
        let schema = &tools.iter().find(|tool| tool.name == words[0]).unwrap().input_schema;
        let properties = schema["properties"].as_object().unwrap();
        assert!(words[1..].iter().all(|word| properties.contains_key(word.trim_end_matches('?'))));
        for name in properties.keys() {
            assert_eq!(is_required(schema, name), words.contains(&&**name), "{promise}: {name}");
        }
    }
}
