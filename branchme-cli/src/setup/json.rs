//! Changes a JSON file's values, and leaves the rest of its text as it is.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::edit::Flaw;

/// Whether the host takes comments in its settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Strict,
    WithComments,
}

/// `text` after `change`. It is empty if nothing is left in it.
pub(super) fn change(
    text: &str,
    dialect: Dialect,
    change: impl FnOnce(&mut Map<String, Value>) -> Result<(), Flaw>,
) -> Result<String, Flaw> {
    let refuse = |cause: &dyn std::fmt::Display| format!("it is no JSON object: {cause}");
    let is_blank = text.trim().is_empty();
    if dialect == Dialect::Strict && !is_blank {
        serde_json::from_str::<Map<String, Value>>(text).map_err(|cause| refuse(&cause))?;
    }
    let options = ParseOptions { allow_trailing_commas: false, ..ParseOptions::default() };
    let root = CstRootNode::parse(text, &options).map_err(|cause| refuse(&cause))?;
    let object = root.object_value_or_create().ok_or_else(|| refuse(&"it has another value"))?;
    let Some(Value::Object(before)) = object.to_serde_value() else {
        return Err(refuse(&"it has a value that JSON lacks"));
    };
    let mut after = before.clone();
    change(&mut after)?;
    if after == before {
        return Ok(text.to_owned());
    }
    update_object(&object, &before, &after);
    let changed = root.to_string();
    Ok(match String::from_iter(changed.split_whitespace()).as_str() {
        "{}" => String::new(),
        _ if is_blank => format!("{:#}\n", Value::Object(after)),
        _ => changed,
    })
}

fn update_object(object: &CstObject, before: &Map<String, Value>, after: &Map<String, Value>) {
    for property in object.properties() {
        let name = property.decoded_name().unwrap_or_default();
        match (before.get(&name), after.get(&name), property.value()) {
            (Some(old), Some(new), Some(node)) if update(&node, old, new) => {}
            (_, Some(new), _) => property.set_value(input(new)),
            (_, None, _) => property.remove(),
        }
    }
    for (name, value) in after.iter().filter(|(name, _)| !before.contains_key(*name)) {
        object.append(name, input(value));
    }
}

/// Elements are only ever changed, taken out, or added at the end.
fn update_array(array: &CstArray, before: &[Value], after: &[Value]) {
    let mut after = after.iter().peekable();
    for (position, (node, old)) in array.elements().into_iter().zip(before).enumerate() {
        let is_taken_out = |new: &&Value| *new != old && before[position + 1..].contains(new);
        match after.next_if(|new| !is_taken_out(new)) {
            Some(new) if update(&node, old, new) => {}
            Some(new) => {
                array.insert(node.element_index().unwrap_or(position), input(new));
                node.remove();
            }
            None => node.remove(),
        }
    }
    after.for_each(|new| drop(array.append(input(new))));
}

/// Makes `node` stand for `after`, unless it must be replaced for that.
fn update(node: &CstNode, before: &Value, after: &Value) -> bool {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(before), Value::Object(after)) if let Some(object) = node.as_object() => {
            update_object(&object, before, after);
        }
        (Value::Array(before), Value::Array(after)) if let Some(array) = node.as_array() => {
            update_array(&array, before, after);
        }
        _ => return false,
    }
    true
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(name, it)| (name.clone(), input(it))).collect(),
        ),
    }
}

/// Runs `change` on the object that `keys` lead to. The objects on the way are there afterwards
/// unless they are left empty.
pub(super) fn within(
    parent: &mut Map<String, Value>,
    keys: &[&str],
    change: impl FnOnce(&mut Map<String, Value>) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let [key, rest @ ..] = keys else { return change(parent) };
    let was_empty = parent.get(*key).and_then(Value::as_object).is_some_and(Map::is_empty);
    let object = parent.entry(*key).or_insert_with(|| Map::new().into());
    let object = object.as_object_mut().ok_or(format!("\"{key}\" is no object"))?;
    within(object, rest, change)?;
    if object.is_empty() && !was_empty {
        parent.shift_remove(*key);
    }
    Ok(())
}
