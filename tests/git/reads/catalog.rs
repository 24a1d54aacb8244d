use branchme_core::catalog;
use branchme_tests::{Value, assert_details_conform, json};

pub(super) fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
}

fn assert_plain(schema: &Value) {
    // `expectedHead` is required, and null before the first commit.
    assert!(schema["type"].is_string() || schema["type"] == json!(["string", "null"]), "{schema}");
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

#[test]
fn the_schema_of_details_is_not_sent_to_models() {
    let tools = catalog();
    let keys = Vec::from_iter(json!(tools[0]).as_object().unwrap().keys().cloned());
    assert_eq!(keys, ["name", "description", "inputSchema", "toolset", "effects"]);
    assert!(tools[0].details_schema()["properties"]["currentBranch"].is_object());
}

#[test]
fn details_that_stray_from_their_schema_are_caught() {
    let conforms = |details: Value| {
        std::panic::catch_unwind(|| assert_details_conform("add_remote", &details)).is_ok()
    };
    assert!(conforms(json!({ "action": "", "name": "", "configuration": "" })));
    assert!(!conforms(json!({ "action": "", "name": "" })));
    assert!(!conforms(json!({ "action": "", "name": 1, "configuration": "" })));
    assert!(!conforms(json!({ "action": "", "name": "", "configuration": "", "fetched": false })));
}
