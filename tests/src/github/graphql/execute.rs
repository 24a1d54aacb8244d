//! Runs a GraphQL document over JSON objects, with GitHub's rules for connections and errors.
//!
//! There is no schema: a field is undefined if an object that the query reaches doesn't have it.

use graphql_parser::query::{
    self as ast, Definition, OperationDefinition, Selection, TypeCondition, parse_query,
};
use serde_json::{Map, Value, json};

pub(super) trait Resolver {
    /// The value of `field`. An object's `__typename` and `_interfaces` decide on fragments, and
    /// its `_asked` has all the fields that the query wants of it.
    fn resolve(&mut self, parent: &Value, field: &str, arguments: &Value)
    -> Result<Value, Failure>;
}

pub(super) enum Failure {
    /// Fails the whole query.
    Undefined,
    /// Makes the field null, and leaves the rest of the data.
    Field { kind: &'static str, message: String },
}

/// A list that a query must ask for by the page.
pub(super) fn connection(nodes: impl IntoIterator<Item = Value>) -> Value {
    json!({ "_connection": Value::from_iter(nodes) })
}

/// The body of the reply.
pub(super) fn run(query: &str, variables: &Value, resolver: &mut dyn Resolver) -> Value {
    let rejected = |error| json!({ "errors": [error] });
    let definitions = match parse_query::<&str>(query) {
        Ok(document) => document.definitions,
        Err(cause) => return rejected(json!({ "message": cause.to_string() })),
    };
    let operation = definitions.iter().find_map(|definition| match definition {
        Definition::Operation(OperationDefinition::SelectionSet(set)) => {
            Some(("Query", set, &[][..]))
        }
        Definition::Operation(OperationDefinition::Query(it)) => {
            Some(("Query", &it.selection_set, &it.variable_definitions))
        }
        Definition::Operation(OperationDefinition::Mutation(it)) => {
            Some(("Mutation", &it.selection_set, &it.variable_definitions))
        }
        _ => None,
    });
    let Some((root, selections, declared)) = operation else {
        return rejected(json!({ "message": "No operation was given" }));
    };

    let mut execution =
        Execution { definitions: &definitions, variables: json!({}), resolver, errors: Vec::new() };
    for variable in declared {
        let default = || variable.default_value.as_ref().map(|value| execution.evaluate(value));
        let value = variables.get(variable.name).cloned().or_else(default).unwrap_or_default();
        if value.is_null() && matches!(variable.var_type, ast::Type::NonNullType(_)) {
            let message = format!("Variable ${} was provided invalid value", variable.name);
            return rejected(json!({ "message": message }));
        }
        execution.variables[variable.name] = value;
    }
    match execution.complete(json!({ "__typename": root }), &[selections], &[]) {
        Ok(data) if execution.errors.is_empty() => json!({ "data": data }),
        Ok(data) => json!({ "data": data, "errors": execution.errors }),
        Err(error) => rejected(error),
    }
}

type Selections<'a, 'q> = &'a ast::SelectionSet<'q, &'q str>;
type Field<'a, 'q> = &'a ast::Field<'q, &'q str>;

struct Execution<'a, 'q> {
    definitions: &'a [Definition<'q, &'q str>],
    variables: Value,
    resolver: &'a mut dyn Resolver,
    errors: Vec<Value>,
}

impl<'a, 'q> Execution<'a, 'q> {
    /// The part of `value` that `sets` select. `Err` is an error that fails the whole query.
    fn complete(
        &mut self,
        mut value: Value,
        sets: &[Selections<'a, 'q>],
        path: &[Value],
    ) -> Result<Value, Value> {
        let below = |step: Value| [path, &[step]].concat();
        match value {
            Value::Array(items) => (items.into_iter().enumerate())
                .map(|(index, item)| self.complete(item, sets, &below(json!(index))))
                .collect(),
            Value::Object(_) => {
                let mut fields = Vec::new();
                sets.iter().try_for_each(|set| self.collect(&value, set, &mut fields))?;
                value["_asked"] = fields.iter().map(|field| field.name).collect();
                let mut selected = Map::new();
                for field in &fields {
                    let name = key(field);
                    if !selected.contains_key(name) {
                        let path = below(json!(name));
                        let same = fields.iter().filter(|other| key(other) == name);
                        let sets: Vec<_> = same.map(|same| &same.selection_set).collect();
                        let resolved = self.field(&value, field, &path)?;
                        selected.insert(name.into(), self.complete(resolved, &sets, &path)?);
                    }
                }
                Ok(selected.into())
            }
            scalar => Ok(scalar),
        }
    }

    /// Adds the fields of `set` that apply to `object`, through all fragments.
    fn collect(
        &self,
        object: &Value,
        set: Selections<'a, 'q>,
        fields: &mut Vec<Field<'a, 'q>>,
    ) -> Result<(), Value> {
        for selection in &set.items {
            let (condition, inner) = match selection {
                Selection::Field(field) => {
                    fields.extend(self.is_included(&field.directives).then_some(field));
                    continue;
                }
                Selection::InlineFragment(it) if self.is_included(&it.directives) => {
                    (it.type_condition.as_ref(), &it.selection_set)
                }
                Selection::FragmentSpread(it) if self.is_included(&it.directives) => {
                    let fragment = self.fragment(it.fragment_name)?;
                    (Some(&fragment.type_condition), &fragment.selection_set)
                }
                _ => continue,
            };
            let is_a = |TypeCondition::On(name): &TypeCondition<'q, &'q str>| {
                object["__typename"] == *name
                    || object["_interfaces"]
                        .as_array()
                        .is_some_and(|all| all.contains(&json!(name)))
            };
            if condition.is_none_or(is_a) {
                self.collect(object, inner, fields)?;
            }
        }
        Ok(())
    }

    fn fragment(&self, name: &str) -> Result<&'a ast::FragmentDefinition<'q, &'q str>, Value> {
        let found = self.definitions.iter().find_map(|definition| match definition {
            Definition::Fragment(fragment) if fragment.name == name => Some(fragment),
            _ => None,
        });
        found.ok_or_else(|| json!({ "message": format!("Fragment {name} is not defined") }))
    }

    fn is_included(&self, directives: &[ast::Directive<'q, &'q str>]) -> bool {
        directives.iter().all(|it| self.arguments(&it.arguments)["if"] == (it.name == "include"))
    }

    fn field(&mut self, parent: &Value, field: Field, path: &[Value]) -> Result<Value, Value> {
        let (name, arguments) = (field.name, self.arguments(&field.arguments));
        let resolved =
            self.resolver.resolve(parent, name, &arguments).and_then(|value| {
                match value["_connection"].as_array() {
                    Some(nodes) => page(name, nodes, &arguments),
                    None => Ok(value),
                }
            });
        match resolved {
            Ok(value) => Ok(value),
            Err(Failure::Field { kind, message }) => {
                self.errors.push(json!({ "type": kind, "path": path, "message": message }));
                Ok(Value::Null)
            }
            Err(Failure::Undefined) => {
                let on = parent["__typename"].as_str().unwrap_or("Object");
                Err(json!({
                    "path": path,
                    "extensions": { "code": "undefinedField", "typeName": on, "fieldName": name },
                    "message": format!("Field '{name}' doesn't exist on type '{on}'"),
                }))
            }
        }
    }

    fn arguments<'v>(&self, arguments: &[(&'v str, ast::Value<'v, &'v str>)]) -> Value {
        arguments.iter().map(|(name, value)| (*name, self.evaluate(value))).collect()
    }

    fn evaluate<'v>(&self, value: &ast::Value<'v, &'v str>) -> Value {
        match value {
            ast::Value::Variable(name) => self.variables[name].clone(),
            ast::Value::Int(number) => json!(number.as_i64()),
            ast::Value::Float(number) => json!(number),
            ast::Value::String(text) => json!(text),
            ast::Value::Boolean(flag) => json!(flag),
            ast::Value::Null => Value::Null,
            ast::Value::Enum(name) => json!(name),
            ast::Value::List(items) => items.iter().map(|item| self.evaluate(item)).collect(),
            ast::Value::Object(fields) => {
                fields.iter().map(|(name, value)| (*name, self.evaluate(value))).collect()
            }
        }
    }
}

fn key<'q>(field: Field<'_, 'q>) -> &'q str {
    field.alias.unwrap_or(field.name)
}

/// The page of a connection that `arguments` ask for. A cursor is a node's index.
fn page(name: &str, nodes: &[Value], arguments: &Value) -> Result<Value, Failure> {
    let fail = |kind, problem| Failure::Field {
        kind,
        message: format!("The `{name}` connection {problem}."),
    };
    let cursor = |which: &str| {
        let Some(cursor) = arguments[which].as_str() else { return Ok(None) };
        let index = cursor.strip_prefix("cursor:").and_then(|index| index.parse::<usize>().ok());
        index.map(Some).ok_or_else(|| fail("INVALID_CURSOR_ARGUMENTS", "has no such cursor"))
    };
    let mut end = cursor("before")?.unwrap_or(usize::MAX).min(nodes.len());
    let mut start = cursor("after")?.map_or(0, |index| index + 1).min(end);
    match ["first", "last"].map(|name| arguments[name].as_u64().map(|count| count as usize)) {
        [Some(first @ 1..=100), None] => end = end.min(start + first),
        [None, Some(last @ 1..=100)] => start = start.max(end.saturating_sub(last)),
        [None, None] => {
            return Err(fail("MISSING_PAGINATION_BOUNDARIES", "needs `first` or `last`"));
        }
        _ => return Err(fail("EXCESSIVE_PAGINATION", "takes `first` or `last`, from 1 to 100")),
    }
    let cursor = |index| format!("cursor:{index}");
    Ok(json!({
        "totalCount": nodes.len(),
        "nodes": nodes[start..end],
        "pageInfo": {
            "__typename": "PageInfo",
            "hasPreviousPage": start > 0,
            "hasNextPage": end < nodes.len(),
            "startCursor": (start..end).next().map(cursor),
            "endCursor": (start..end).next_back().map(cursor),
        },
    }))
}
