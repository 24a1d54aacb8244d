//! The schema of a tool's `details`.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceConstValue};
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// The schema of `T` as it is serialised. Its only union is `anyOf`, and only a recursive type
/// leaves a `$ref`, which keeps it easy to generate code from.
pub(super) fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07()
        .for_serialize()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(ReplaceConstValue::default())
        .with_transform(RecursiveTransform(simplify));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| !matches!(key.as_str(), "title" | "format" | "default"));
    if !schema.contains_key("anyOf")
        && let Some(choices) = schema.shift_remove("oneOf")
    {
        schema.insert("anyOf".into(), choices);
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
