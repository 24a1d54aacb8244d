//! The schema of a tool's arguments, and the parsing of them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::Tool;
use crate::{Error, Result};

/// The schema of `T`, in the small part of JSON Schema that every model provider passes on.
pub(super) fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    if let Value::Object(root) = &mut schema {
        root.shift_remove("description");
        root.entry("properties").or_insert_with(|| Map::new().into());
        simplify(root, true);
    }
    schema
}

fn simplify(schema: &mut Map<String, Value>, is_required: bool) {
    // An optional value is left out rather than null, which saves a union for each.
    if let Some(Value::Array(mut choices)) = schema.shift_remove("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        for (key, value) in choices.iter().filter_map(Value::as_object).flatten() {
            schema.entry(key).or_insert_with(|| value.clone());
        }
    }
    if let Some(Value::Array(variants)) = schema.shift_remove("oneOf") {
        let words = variants.iter().flat_map(|variant| {
            variant["enum"].as_array().cloned().unwrap_or_else(|| vec![variant["const"].clone()])
        });
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), words.collect());
    }
    if !is_required {
        if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema.insert("type".into(), first);
        }
        if let Some(Value::Array(words)) = schema.get_mut("enum") {
            words.retain(|word| !word.is_null());
        }
    }
    schema.retain(|key, value| match key.as_str() {
        "title" | "format" | "writeOnly" => false,
        "default" => !matches!(value, Value::Null | Value::Bool(false)),
        _ => true,
    });
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }

    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    for (name, property) in
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        if let Value::Object(property) = property {
            simplify(property, required.iter().any(|required| required == name));
        }
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        simplify(items, true);
    }
}

pub(super) fn parse<T: Tool>(arguments: Value) -> Result<T::Arguments> {
    let refuse = |why: &dyn std::fmt::Display| {
        Error::invalid(format_args!("{}: {why}", T::NAME)).with_hint(format_args!(
            "Call {} with {{{}}}.",
            T::NAME,
            signature::<T::Arguments>()
        ))
    };
    if !arguments.is_object() {
        return Err(refuse(&"the arguments must be one JSON object"));
    }
    if let Some((field, expected)) = wrong_shape(&schema::<T::Arguments>(), &arguments) {
        return Err(
            refuse(&format_args!("{field}: expected a JSON {expected}")).with_fact("field", field)
        );
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let field = error.path().to_string();
        if field == "." { refuse(error.inner()) } else { refuse(&error).with_fact("field", field) }
    })
}

/// The first field with a shape that serde would take and the schema forbids (an array for a
/// struct, an object for an enum), and the type that it should have.
fn wrong_shape(schema: &Value, arguments: &Value) -> Option<(String, String)> {
    arguments.as_object()?.iter().find_map(|(name, value)| {
        let property = &schema["properties"][name];
        match (property["type"].as_str()?, value) {
            (expected @ "object", Value::Array(_)) | (expected @ "string", Value::Object(_)) => {
                Some((name.clone(), expected.to_owned()))
            }
            _ => {
                wrong_shape(property, value).map(|(inner, kind)| (format!("{name}.{inner}"), kind))
            }
        }
    })
}

/// The parameters' names, the optional ones marked with `?`.
fn signature<T: JsonSchema>() -> String {
    let schema = schema::<T>();
    let is_required = |name: &String| {
        schema["required"].as_array().is_some_and(|required| required.iter().any(|r| r == name))
    };
    let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    names
        .map(|name| if is_required(name) { name.clone() } else { format!("{name}?") })
        .collect::<Vec<_>>()
        .join(", ")
}
