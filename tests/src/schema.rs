//! Holds every reply of every test to its tool's schema.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

static SCHEMAS: LazyLock<HashMap<&str, Value>> = LazyLock::new(|| {
    branchme_core::catalog().iter().map(|tool| (tool.name, tool.details_schema())).collect()
});

/// Panics unless `details` has exactly a shape that the schema of `tool` promises.
#[track_caller]
pub fn assert_details_conform(tool: &str, details: &Value) {
    if let Err(flaw) = check(&SCHEMAS[tool], details) {
        panic!("{tool}: details{flaw}\n{details:#}");
    }
}

/// Stricter than JSON Schema, as the TypeScript types are: a key must be declared, and an optional
/// one is left out rather than null.
fn check(schema: &Value, value: &Value) -> Result<(), String> {
    if let Some(choices) = schema["anyOf"].as_array() {
        let flaws = Vec::from_iter(choices.iter().filter_map(|it| check(it, value).err()));
        return require(flaws.len() < choices.len(), || format!(" fits no form: {flaws:?}"));
    }
    let is_listed =
        |list: &Value, item: &Value| list.as_array().is_some_and(|it| it.contains(item));
    let kind = Value::from(match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    });
    let (kinds, words) = (&schema["type"], &schema["enum"]);
    require(*kinds == kind || is_listed(kinds, &kind), || format!(" is not {kinds}"))?;
    require(words.is_null() || is_listed(words, value), || format!(" is not in {words}"))?;
    for item in value.as_array().into_iter().flatten() {
        check(&schema["items"], item).map_err(|flaw| format!("[]{flaw}"))?;
    }
    let (Some(members), Some(declared)) = (value.as_object(), schema.get("properties")) else {
        return Ok(());
    };
    for key in schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str) {
        require(members.contains_key(key), || format!(".{key} is missing"))?;
    }
    members.iter().try_for_each(|(key, member)| {
        let declared = declared.get(key).ok_or_else(|| format!(".{key} is not declared"))?;
        let is_required = is_listed(&schema["required"], &key.as_str().into());
        require(is_required || !member.is_null(), || format!(".{key} is null"))?;
        check(declared, member).map_err(|flaw| format!(".{key}{flaw}"))
    })
}

fn require(holds: bool, flaw: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(flaw()) }
}
